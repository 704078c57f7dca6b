/* The Raspberry Pi's GPU: a table of queue, timestamp, jobs and runtime, in running totals. */
#include "collectors/board/formats.h"

#include <string.h>

void
pt_v3d_read (PtProbe *probe, const char *path)
{
  for (char **line = pt_probe_lines (probe, pt_probe_text (probe, path, NULL)); *line; line++) {
    int length = (int) strcspn (*line, " \t");
    const char *rest = *line + length;
    double clock_ns = pt_board_number (rest, &rest);

    if (!pt_known (clock_ns) || !pt_known (pt_board_number (rest, &rest)))
      continue;

    const char *name = pt_probe_printf (probe, "v3d %.*s", length, *line);
    double busy_ns = pt_probe_growth (probe, name, pt_board_number (rest, NULL), 0);
    double total_ns =
        pt_probe_growth (probe, pt_probe_printf (probe, "%s clock", name), clock_ns, 0);

    pt_probe_add_load (probe, name, pt_board_percent (busy_ns, total_ns));
  }
}
