/* What `pipetop diff` prints. */
#include "export/json.h"
#include "export/report.h"
#include "export/table.h"
#include "model/schema.h"

static void
add_row (PtTable *table, const PtChange *change)
{
  g_autofree char *name = g_strconcat (change->name, change->of_process ? " (process)" : "", NULL);
  PtUnit unit = change->metric ? change->metric->unit : PT_UNIT_COUNT;
  double pct = pt_change_pct (change);
  char relative[32];

  g_snprintf (relative, sizeof relative, fabs (pct) < 1e6 ? "%+.0f%%" : "%+.0e%%", pct);
  pt_table_add_text (table, name);
  pt_table_add_text (table, change->metric ? pt_metric_path (change->metric) : NULL);
  pt_table_add_value (table, unit, change->before, FALSE);
  pt_table_add_value (table, unit, change->after, FALSE);
  pt_table_add_text (table, isfinite (pct) ? relative : NULL);
  pt_table_add_text (table, pt_change_kind_names[change->kind]);
}

void
pt_comparison_append_text (GString *out, const PtComparison *comparison)
{
  g_autoptr (PtTable) table = pt_table_new ();
  guint counts[PT_N_CHANGE_KINDS] = { 0 };

  pt_table_add_text_column (table, "BLOCK");
  pt_table_add_text_column (table, "METRIC");
  pt_table_add_number_column (table, "BEFORE");
  pt_table_add_number_column (table, "AFTER");
  pt_table_add_number_column (table, "CHANGE");
  pt_table_add_text_column (table, "VERDICT");
  PT_EACH (PtChange, change, comparison->changes) {
    add_row (table, change);
    counts[change->kind]++;
  }
  if (comparison->changes->len > 0) {
    pt_table_print (table, out);
    g_string_append_c (out, '\n');
  }
  g_string_append_printf (out,
                          "%u %s and %u %s compared, %.1f s against %.1f s:", comparison->n_blocks,
                          comparison->n_blocks == 1 ? "block" : "blocks", comparison->n_processes,
                          comparison->n_processes == 1 ? "process" : "processes",
                          comparison->length_s[0], comparison->length_s[1]);
  for (guint kind = 0; kind < PT_N_CHANGE_KINDS; kind++) {
    if (counts[kind] > 0)
      g_string_append_printf (out, " %u %s,", counts[kind], pt_change_kind_names[kind]);
  }
  if (comparison->changes->len > 0)
    g_string_truncate (out, out->len - 1);
  g_string_append (out, comparison->changes->len > 0 ? "\n" : " no change beyond noise\n");
}

static json_t *
change_object (const PtChange *change)
{
  json_t *object = json_pack ("{ss ss}", change->of_process ? "process" : "block", change->name,
                              "verdict", pt_change_kind_names[change->kind]);

  if (change->metric) {
    json_object_set_new (object, "metric", json_string (pt_metric_path (change->metric)));
    pt_json_put_number (object, "before", change->metric->unit, change->before);
    pt_json_put_number (object, "after", change->metric->unit, change->after);
    pt_json_put_number (object, "change_pct", PT_UNIT_PERCENT, pt_change_pct (change));
  }
  return object;
}

void
pt_comparison_append_json (GString *out, const PtComparison *comparison)
{
  json_t *changes = json_array ();
  json_t *root =
      json_pack ("{si si si}", "format", PT_FORMAT, "processes_compared",
                 (int) comparison->n_processes, "blocks_compared", (int) comparison->n_blocks);

  pt_json_put_number (root, "before_s", PT_UNIT_S, comparison->length_s[0]);
  pt_json_put_number (root, "after_s", PT_UNIT_S, comparison->length_s[1]);
  PT_EACH (PtChange, change, comparison->changes)
    json_array_append_new (changes, change_object (change));
  json_object_set_new (root, "changes", changes);
  pt_json_append_line (out, root);
}
