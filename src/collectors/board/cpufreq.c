/* The clocks of the cores. A policy governs the cores that share one. */
#include "collectors/board/formats.h"

void
pt_cpufreq_set (PtProbe *probe, const char *path, PtDeviceMetric metric, double value)
{
  const char *rest = pt_probe_constant (probe, path, "related_cpus");
  double id;

  while ((id = pt_board_number (rest, &rest)) >= 0 && id <= G_MAXINT) {
    const char *name = pt_probe_printf (probe, PT_CORE_NAME_FORMAT, (int) id);
    PtDevice *row = pt_board_find_row (probe->rows, PT_DEVICE_CORE, 0, name);

    if (!row)
      row = pt_probe_add (probe, PT_DEVICE_CORE, 0, name);
    row->v[metric] = fmax (row->v[metric], value);
  }
}

void
pt_cpufreq_read (PtProbe *probe, const char *path)
{
  double khz = pt_board_number (pt_probe_text (probe, path, "scaling_cur_freq"), NULL);
  double max_khz = pt_board_number (pt_probe_constant (probe, path, "cpuinfo_max_freq"), NULL);

  if (khz > 0)
    pt_cpufreq_set (probe, path, PT_DEVICE_FREQ_MHZ, khz / 1e3);
  if (max_khz > 0)
    pt_cpufreq_set (probe, path, PT_DEVICE_MAX_FREQ_MHZ, max_khz / 1e3);
}
