/* Qualcomm's kgsl driver. */
#include "collectors/board/formats.h"

/* Busy and total time of the last window. Both are 0 while the GPU is off. */
static double
load_pct (const char *text)
{
  double busy = pt_board_number (text, &text);
  double total = pt_board_number (text, NULL);

  return busy == 0 && total == 0 ? 0 : pt_board_percent (busy, total);
}

void
pt_adreno_read (PtProbe *probe, const char *path)
{
  PtDevice *row = pt_probe_add_load (probe, "adreno", PT_UNKNOWN);

  row->v[PT_DEVICE_FREQ_MHZ] = pt_board_number (pt_probe_text (probe, path, "gpuclk"), NULL) / 1e6;
  if (probe->intrusive)
    row->v[PT_DEVICE_LOAD_PCT] = load_pct (pt_probe_text (probe, path, "gpubusy"));
  else
    row->note = PT_ASK_INTRUSIVE " for load; reading it can clear the driver's last sample";
}
