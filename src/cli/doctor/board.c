#include "cli/doctor/checkup.h"

#include "collectors/board/formats.h"
#include "collectors/board/source.h"
#include "collectors/board/vivante.h"

#define WAIT_US (3 * G_USEC_PER_SEC)
#define MAX_NAMES 6

/* Returns whether there is such a device. */
static gboolean
take_reading (const PtBoardFormat *format, PtSnapshot *snapshot)
{
  g_autoptr (PtBoardSource) source = pt_board_source_new (format);
  g_autoptr (GArray) no_pids = g_array_new (FALSE, FALSE, sizeof (int));

  if (!pt_board_source_discover (source))
    return FALSE;
  pt_board_source_start (source, no_pids);
  pt_board_source_finish (source, g_get_monotonic_time () + WAIT_US, snapshot);
  return TRUE;
}

static void
tell_rows (PtCheckup *checkup, const char *feature, const GArray *rows)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  PT_EACH (PtDevice, row, rows) {
    if (row->note) {
      pt_checkup_tell (checkup, feature, PT_HEALTH_LIMITED, "%s", row->note);
      return;
    }
    if (++count <= MAX_NAMES)
      g_string_append_printf (names, "%s%s", count > 1 ? ", " : "", row->name);
  }
  if (count > MAX_NAMES)
    g_string_append_printf (names, " and %u more", count - MAX_NAMES);
  pt_checkup_tell (checkup, feature, PT_HEALTH_WORKS, "%s", names->str);
}

/* Vivante's own profiler fails without a word when these are wrong. */
static void
check_vprofiler (PtCheckup *checkup)
{
  PtVivanteDriver driver;

  if (!pt_vivante_describe (&driver))
    return;

  const char *version = *driver.version ? driver.version : "(run as root for its version)";
  /* Drivers since 6.4.3.p2 have no gpuProfiler, and need none. */
  const char *profiler = driver.gpu_profiler == 0 ? " galcore.gpuProfiler=1" : "";
  const char *power = driver.power_management == 0 ? "" : " galcore.powerManagement=0";

  if (*profiler || *power)
    pt_checkup_tell (checkup, "vprofiler", PT_HEALTH_FAILS,
                     "galcore %s: add to the kernel's command line:%s%s", version, profiler, power);
  else
    pt_checkup_tell (checkup, "vprofiler", PT_HEALTH_WORKS,
                     "galcore %s is set as vProfiler needs; run the application with VIV_PROFILE=1",
                     version);
}

void
pt_checkup_board (PtCheckup *checkup)
{
  g_autoptr (PtSnapshot) sensors = pt_snapshot_new ();
  gboolean has_accelerator = FALSE;

  for (const PtBoardFormat *format = pt_board_formats; format->name; format++)
    if (format->kind == PT_DEVICE_THERMAL)
      take_reading (format, sensors);
  if (sensors->devices->len > 0)
    tell_rows (checkup, "temperature", sensors->devices);
  else
    pt_checkup_tell (checkup, "temperature", PT_HEALTH_ABSENT, "the kernel lists no sensor");

  for (const PtBoardFormat *format = pt_board_formats; format->name; format++) {
    g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

    if (format->kind != PT_DEVICE_ACCELERATOR || !take_reading (format, snapshot))
      continue;
    if (snapshot->devices->len > 0)
      tell_rows (checkup, format->name, snapshot->devices);
    else if (format->per_process)
      pt_checkup_tell (checkup, format->name, PT_HEALTH_WORKS,
                       "read for each watched process, if its driver tells");
    else
      continue;
    has_accelerator = TRUE;
  }
  if (!has_accelerator)
    pt_checkup_tell (checkup, "accelerators", PT_HEALTH_ABSENT, "no known driver is loaded");
  check_vprofiler (checkup);
}
