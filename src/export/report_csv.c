/* The report as a row for each block, for a spreadsheet. */
#include "export/report.h"

#include "export/costs.h"
#include "export/json.h"
#include "model/schema.h"

#include <string.h>

/* A spreadsheet runs a cell that starts like a formula, quoted or not, and may take a semicolon for
 * the start of a cell. An apostrophe makes it text. */
static void
append_cell (GString *out, const char *text)
{
  gboolean at_start = TRUE;

  g_string_append_c (out, '"');
  for (; text && *text; text++) {
    if (at_start && strchr ("=+-@", *text))
      g_string_append_c (out, '\'');
    if (*text == '"')
      g_string_append_c (out, '"');
    g_string_append_c (out, *text);
    at_start = *text == ';' || (at_start && (*text == ' ' || *text == '"'));
  }
  g_string_append (out, "\",");
}

static void
append_number (GString *out, PtUnit unit, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (isfinite (value))
    g_string_append (out,
                     g_ascii_formatd (digits, sizeof digits, "%.15g", pt_json_round (unit, value)));
  g_string_append_c (out, ',');
}

static void
append_csv_row (GString *out, const PtSnapshot *whole, const PtCosts *costs, const PtBlock *block)
{
  g_autofree char *bins = pt_block_bins (whole, block);
  const char *space = "";

  append_cell (out, block->name);
  append_cell (out, block->type);
  append_cell (out, bins);
  append_cell (out, costs->process ? costs->process->name : "");
  append_number (out, PT_UNIT_COUNT,
                 costs->process && costs->process->pid ? costs->process->pid : PT_UNKNOWN);
  append_number (out, PT_UNIT_PERCENT, pt_costs_share_pct (costs, block));
  for (guint m = 0; m < PT_N_BLOCK_METRICS; m++)
    append_number (out, pt_block_metrics[m].unit, block->v[m]);
  for (guint m = 0; m < PT_N_BLOCK_METRICS; m++) {
    if (((block->estimated | block->stale) & PT_METRIC_BIT (m)) && pt_known (block->v[m])) {
      g_string_append_printf (out, "%s%s", space, pt_metric_path (&pt_block_metrics[m]));
      space = " ";
    }
  }
  g_string_append_c (out, '\n');
}

void
pt_report_append_csv (GString *out, const PtSnapshot *whole, const GRegex *filter)
{
  g_autoptr (GArray) list = pt_costs_list (whole, filter);

  g_string_append (out, "name,type,bin,process,pid,share_pct,");
  for (guint m = 0; m < PT_N_BLOCK_METRICS; m++)
    g_string_append_printf (out, "%s,", pt_metric_path (&pt_block_metrics[m]));
  g_string_append (out, "estimated\n");
  PT_EACH (PtCosts, costs, list) {
    for (guint i = 0; i < costs->blocks->len; i++)
      append_csv_row (out, whole, costs, costs->blocks->pdata[i]);
    if (pt_known (costs->rest.v[PT_BLOCK_CPU_PCT]))
      append_csv_row (out, whole, costs, &costs->rest);
  }
}
