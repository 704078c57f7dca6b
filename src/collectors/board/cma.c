/* The contiguous memory from which cameras and codecs take their buffers. */
#include "collectors/board/formats.h"

void
pt_cma_read (PtProbe *probe, const char *path)
{
  if (!(pt_board_number_after (pt_probe_constant (probe, path, NULL), "CmaTotal") > 0))
    return;

  const char *text = pt_probe_text (probe, path, NULL);
  double total_kb = pt_board_number_after (text, "CmaTotal");
  double used_kb = total_kb - pt_board_number_after (text, "CmaFree");
  PtDevice *row = pt_probe_add (probe, PT_DEVICE_MEMORY, 0, "cma");

  row->v[PT_DEVICE_TOTAL_BYTES] = total_kb * 1024;
  row->v[PT_DEVICE_USED_BYTES] = used_kb >= 0 ? used_kb * 1024 : PT_UNKNOWN;
}
