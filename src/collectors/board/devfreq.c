/* The clocks of GPUs, NPUs and memory controllers, and the load that Jetson and Rockchip kernels
 * publish beside them. */
#include "collectors/board/formats.h"

#include <string.h>

static double
highest_hz (const char *list)
{
  double highest = PT_UNKNOWN, hz;

  while ((hz = pt_board_number (list, &list)) >= 0)
    highest = fmax (highest, hz);
  return highest;
}

/* In tenths of a percent. */
static double
jetson_load_pct (PtProbe *probe, const char *path)
{
  static const char *const gpus[] = { "gv11b", "gp10b", "ga10b", "gb10b", "gpu", NULL };

  if (!g_strv_contains (gpus, pt_probe_constant (probe, path, "device/of_node/name")))
    return PT_UNKNOWN;
  return pt_board_percent (pt_board_number (pt_probe_text (probe, path, "device/load"), NULL),
                           1000);
}

/* "27@600000000Hz". Reading it may take a sample from the governor, and the NPU's is always 100. */
static double
rockchip_load_pct (PtProbe *probe, const char *path, const char *name)
{
  const char *rest;

  if (!probe->intrusive || strstr (name, "npu"))
    return PT_UNKNOWN;

  double load_pct = pt_board_number (pt_probe_text (probe, path, "load"), &rest);

  return *rest == '@' ? pt_board_percent (load_pct, 100) : PT_UNKNOWN;
}

void
pt_devfreq_read (PtProbe *probe, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  double hz = pt_board_number (pt_probe_text (probe, path, "cur_freq"), NULL);
  double load_pct = fmax (jetson_load_pct (probe, path), rockchip_load_pct (probe, path, name));

  if (!(hz > 0) && !pt_known (load_pct))
    return;

  PtDevice *row = pt_probe_add_load (probe, name, load_pct);

  row->v[PT_DEVICE_FREQ_MHZ] = hz > 0 ? hz / 1e6 : PT_UNKNOWN;
  row->v[PT_DEVICE_MAX_FREQ_MHZ] =
      highest_hz (pt_probe_constant (probe, path, "available_frequencies")) / 1e6;
}
