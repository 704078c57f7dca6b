/* The NPU, the 2D engine (RGA) and the codecs (MPP) of Rockchip's kernels. */
#include "collectors/board/formats.h"

#include <string.h>

static double
percent_after (const char *text, const char *key)
{
  return pt_board_percent (pt_board_number_after (text, key), 100);
}

/* "NPU load:  Core0: 34%, Core1:  8%," or, with one core, "NPU load: 34%". */
void
pt_rockchip_read_npu (PtProbe *probe, const char *path)
{
  const char *text = pt_probe_text (probe, path, NULL);
  double load_pct = percent_after (text, "NPU load");

  if (pt_known (load_pct))
    pt_probe_add_load (probe, "rknpu", load_pct);
  for (int core = 0;; core++) {
    load_pct = percent_after (text, pt_probe_printf (probe, "Core%d:", core));
    if (!pt_known (load_pct))
      return;
    pt_probe_add_load (probe, pt_probe_printf (probe, "rknpu core%d", core), load_pct);
  }
}

/* "scheduler[0]: rga3_core0", then "load = 18%". */
void
pt_rockchip_read_rga (PtProbe *probe, const char *path)
{
  const char *name = NULL;

  for (char **line = pt_probe_lines (probe, pt_probe_text (probe, path, NULL)); *line; line++) {
    const char *label = strstr (*line, "]: ");

    if (g_str_has_prefix (*line, "scheduler[") && label)
      name = label + strlen ("]: ");
    else if (name && g_str_has_prefix (*line, "load"))
      pt_probe_add_load (probe, g_steal_pointer (&name), percent_after (*line, "load"));
  }
}

/* "fdbd0000.rkvenc-core   load:  22.40% utilization:  21.05%". */
void
pt_rockchip_read_mpp (PtProbe *probe, const char *path)
{
  for (char **line = pt_probe_lines (probe, pt_probe_text (probe, path, NULL)); *line; line++) {
    double load_pct = percent_after (*line, " load:");

    (*line)[strcspn (*line, " \t")] = '\0';
    if (pt_known (load_pct))
      pt_probe_add_load (probe, *line, load_pct);
  }
}
