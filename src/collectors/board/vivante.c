/* Vivante's galcore driver, as on i.MX. Its true load costs a read that stops power management, so
 * the default is the share of time that the first core is powered. */
#include "collectors/board/vivante.h"

#include "collectors/board/formats.h"

#include <string.h>

static double
parameter (PtProbe *probe, const char *name)
{
  const char *folder = pt_probe_printf (probe, "%s/sys/module/galcore/parameters", probe->root);

  return pt_board_number (pt_probe_constant (probe, folder, name), NULL);
}

/* "6.4.11.p2.745085 built at ..." */
static const char *
version (PtProbe *probe)
{
  const char *text = pt_probe_constant (probe, probe->root, "sys/kernel/debug/gc/version");

  return g_ascii_isdigit (*text)
             ? pt_probe_printf (probe, "%.*s", (int) strcspn (text, " \n"), text)
             : "";
}

/* One variant prints hundredths without padding, so that "63.5%" is 63.05. */
static double
parse_load_pct (const char *line)
{
  const char *point = strchr (line, '.');
  double whole = floor (pt_board_number_after (line, "load"));

  return pt_board_percent (whole + (point ? pt_board_number (point + 1, NULL) / 100 : 0), 100);
}

static gboolean
read_load (PtProbe *probe, const char *path)
{
  double device = 0, core = 0;
  gboolean found = FALSE;

  for (char **line = pt_probe_lines (probe, pt_probe_text (probe, path, "load")); *line; line++) {
    if (g_str_has_prefix (*line, "device")) {
      device = pt_board_number_after (*line, "device");
    } else if (g_str_has_prefix (*line, "core")) {
      core = pt_board_number_after (*line, "core");
    } else if (g_str_has_prefix (*line, "load") && pt_known (parse_load_pct (*line))) {
      pt_probe_add_load (probe,
                         device > 0 ? pt_probe_printf (probe, "vivante%.0f core%.0f", device, core)
                                    : pt_probe_printf (probe, "vivante core%.0f", core),
                         parse_load_pct (*line));
      found = TRUE;
    }
  }
  return found;
}

/* Since 6.4 these are running totals with commas. Before, each read starts them again. */
static double
powered_pct (PtProbe *probe, const char *path)
{
  static const char *const states[] = { "On:", "Off:", "Idle:", "Suspend:" };
  g_auto (GStrv) pieces = g_strsplit (pt_probe_text (probe, path, "idle"), ",", -1);
  g_autofree char *text = g_strjoinv ("", pieces);
  double ns[G_N_ELEMENTS (states)], total_ns = 0;

  for (guint i = 0; i < G_N_ELEMENTS (states); i++) {
    ns[i] = pt_board_number_after (text, states[i]);
    if (!strstr (text, "Start:"))
      ns[i] = pt_probe_growth (probe, states[i], ns[i], 0);
    total_ns += ns[i];
  }
  return pt_known (probe->elapsed_ns) ? pt_board_percent (ns[0], total_ns) : PT_UNKNOWN;
}

static void
read_powered (PtProbe *probe, const char *path)
{
  PtDevice *row = pt_probe_add_load (probe, "vivante powered", PT_UNKNOWN);

  if (parameter (probe, "powerManagement") == 0) {
    row->note = "always on, as powerManagement is 0; " PT_ASK_INTRUSIVE " for load (from 6.4.11)";
  } else if (!probe->intrusive && strverscmp (version (probe), "6.4") < 0) {
    row->note = PT_ASK_INTRUSIVE "; reading this driver's counters resets them for other tools";
  } else {
    row->v[PT_DEVICE_LOAD_PCT] = powered_pct (probe, path);
    row->note = probe->intrusive ? "time powered on, which is at least the load"
                                 : "time powered on; " PT_ASK_INTRUSIVE " for load (from 6.4.11)";
  }
}

static void
read_memory (PtProbe *probe, const char *path)
{
  const char *pool = strstr (pt_probe_text (probe, path, "meminfo"), "POOL SYSTEM");

  if (!pool)
    return;

  PtDevice *row = pt_probe_add_load (probe, "vivante", PT_UNKNOWN);

  row->v[PT_DEVICE_USED_BYTES] = pt_board_number_after (pool, " Used");
  row->v[PT_DEVICE_TOTAL_BYTES] = pt_board_number_after (pool, " Total");
}

void
pt_vivante_read (PtProbe *probe, const char *path)
{
  if (!probe->intrusive || !read_load (probe, path))
    read_powered (probe, path);
  read_memory (probe, path);
}

gboolean
pt_vivante_describe (PtVivanteDriver *driver)
{
  g_autoptr (PtProbe) probe = pt_probe_new (NULL);

  g_strlcpy (driver->version, version (probe), sizeof driver->version);
  driver->gpu_profiler = parameter (probe, "gpuProfiler");
  driver->power_management = parameter (probe, "powerManagement");
  return g_file_test (pt_probe_printf (probe, "%s/sys/module/galcore", probe->root),
                      G_FILE_TEST_IS_DIR);
}
