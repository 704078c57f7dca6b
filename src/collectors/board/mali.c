/* Arm's kbase driver: running totals of busy and idle time, in 32 bits. */
#include "collectors/board/formats.h"

#define MODULUS 4294967296.0

static double
growth (PtProbe *probe, const char *name, const char *text, const char *key)
{
  double value = pt_probe_growth (probe, pt_probe_printf (probe, "%s %s", name, key),
                                  pt_board_number_after (text, key), MODULUS);

  /* So long a step is a reset, not a wrap. */
  return value < MODULUS / 2 ? value : PT_UNKNOWN;
}

void
pt_mali_read (PtProbe *probe, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (folder);
  const char *text = pt_probe_text (probe, path, NULL);
  double busy = growth (probe, name, text, "busy_time");
  double idle = growth (probe, name, text, "idle_time");

  if (*text)
    pt_probe_add_load (probe, name, pt_board_percent (busy, busy + idle));
}
