/* Whether the kernel or the firmware is slowing a core or an accelerator down. */
#include "collectors/board/formats.h"

#include <string.h>

#define POLICIES "/sys/devices/system/cpu/cpufreq/policy*"
/* The firmware's flags for "frequency capped", "throttled" and "soft temperature limit", now. */
#define PI_SLOWED_NOW 0xe

static gboolean
is_capped (PtProbe *probe, const char *policy)
{
  return pt_board_number (pt_probe_text (probe, policy, "scaling_max_freq"), NULL) <
         pt_board_number (pt_probe_constant (probe, policy, "cpuinfo_max_freq"), NULL);
}

static void
throttle_cores (PtProbe *probe, double step, gboolean only_capped)
{
  g_auto (GStrv) policies = pt_board_glob (probe->root, POLICIES);

  for (char **policy = policies; *policy; policy++)
    if (!only_capped || is_capped (probe, *policy))
      pt_cpufreq_set (probe, *policy, PT_DEVICE_THROTTLE_STEP, step);
}

static double
read_step (PtProbe *probe, const char *path)
{
  double step = pt_board_number (pt_probe_text (probe, path, "cur_state"), NULL);

  return step >= 0 ? step : PT_UNKNOWN;
}

/* Fans are cooling devices too, and slow nothing down. */
void
pt_throttle_read_cooling (PtProbe *probe, const char *path)
{
  const char *type = pt_probe_constant (probe, path, "type");
  double step;

  if (g_str_has_prefix (type, "cpufreq-cpu")) {
    pt_cpufreq_set (probe,
                    pt_probe_printf (probe, "%s/sys/devices/system/cpu/%s/cpufreq", probe->root,
                                     type + strlen ("cpufreq-")),
                    PT_DEVICE_THROTTLE_STEP, read_step (probe, path));
  } else if (strstr (type, "cpufreq") || strcmp (type, "Processor") == 0 ||
             strcmp (type, "cpu-balanced") == 0) {
    /* These do not name their cores: they are the ones whose limit has been lowered. */
    if ((step = read_step (probe, path)) > 0)
      throttle_cores (probe, step, TRUE);
  } else if (g_str_has_prefix (type, "devfreq-")) {
    pt_probe_add (probe, PT_DEVICE_ACCELERATOR, 0, type + strlen ("devfreq-"))
        ->v[PT_DEVICE_THROTTLE_STEP] = read_step (probe, path);
  } else if (strstr (type, "devfreq") || strstr (type, "gpu") || strstr (type, "galcore")) {
    if ((step = read_step (probe, path)) > 0)
      pt_probe_add (probe, PT_DEVICE_ACCELERATOR, 0, type)->v[PT_DEVICE_THROTTLE_STEP] = step;
  }
}

/* Reading get_throttled makes the kernel log a warning and mark itself tainted. The voltage alarm
 * is harmless, and the firmware always throttles while it is on; it does not tell of heat. */
void
pt_throttle_read_pi (PtProbe *probe, const char *path)
{
  const char *alarm = pt_probe_printf (probe, "%s/raspberrypi-hwmon/hwmon", path);
  g_auto (GStrv) alarms = pt_board_glob (alarm, "/hwmon*/in0_lcrit_alarm");
  const char *flags = probe->intrusive ? pt_probe_text (probe, path, "get_throttled") : "";
  gboolean low_voltage = alarms[0] && strcmp (pt_probe_text (probe, alarms[0], NULL), "1") == 0;

  if (!low_voltage && !(g_ascii_strtoull (flags, NULL, 16) & PI_SLOWED_NOW))
    return;
  throttle_cores (probe, 1, FALSE);
  if (low_voltage)
    PT_EACH (PtDevice, row, probe->rows->devices)
      row->note = "under-voltage; use a stronger power supply";
}
