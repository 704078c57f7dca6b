#include "export/report.h"

#include "export/costs.h"
#include "export/table.h"
#include "export/text.h"
#include "model/filter.h"
#include "model/findings/findings.h"
#include "model/format.h"
#include "model/schema.h"

#include <string.h>

#define MAX_THREADS 10

static void
add_metric (PtTable *table, const PtBlock *block, PtBlockMetric metric)
{
  gboolean estimated = ((block->estimated | block->stale) & PT_METRIC_BIT (metric)) != 0;
  PtUnit unit = pt_block_metrics[metric].unit;
  char digits[32];

  /* Counts are given in full. */
  if (unit == PT_UNIT_COUNT && isfinite (block->v[metric])) {
    g_snprintf (digits, sizeof digits, "%s%.0f", estimated ? "~" : "", block->v[metric]);
    pt_table_add_text (table, digits);
  } else {
    pt_table_add_value (table, unit, block->v[metric], estimated);
  }
}

static void
print_table (const PtTable *table, GString *out)
{
  if (pt_table_n_rows (table) > 0)
    pt_table_print (table, g_string_append_c (out, '\n'));
}

static void
add_cost_row (PtTable *table, const PtCosts *costs, const PtBlock *block)
{
  pt_table_add_text (table, pt_costs_name (costs, block));
  pt_table_add_text (table, block->type);
  add_metric (table, block, PT_BLOCK_CPU_PCT);
  pt_table_add_value (table, PT_UNIT_PERCENT, pt_costs_share_pct (costs, block),
                      (block->estimated & PT_METRIC_BIT (PT_BLOCK_CPU_PCT)) != 0);
  add_metric (table, block, PT_BLOCK_CPU_NS);
  add_metric (table, block, PT_BLOCK_BUFFERS);
  add_metric (table, block, pt_block_rate_metric (block));
  add_metric (table, block, PT_BLOCK_DROPPED);
}

static void
print_costs (const PtCosts *costs, GString *out)
{
  static const char *const titles[] = { "CPU%", "SHARE%", "TIME", "BUFFERS", "RATE/s", "DROPS" };
  g_autoptr (PtTable) table = pt_table_new ();

  pt_table_add_text_column (table, "BLOCK");
  pt_table_add_text_column (table, "TYPE");
  for (guint i = 0; i < G_N_ELEMENTS (titles); i++)
    pt_table_add_number_column (table, titles[i]);
  for (guint i = 0; i < costs->blocks->len; i++) {
    const PtBlock *block = costs->blocks->pdata[i];

    if (!(block->roles & PT_ROLE_BIN) || block->v[PT_BLOCK_CPU_PCT] >= 0.05)
      add_cost_row (table, costs, block);
  }
  if (costs->blocks->len > 0 && pt_known (costs->rest.v[PT_BLOCK_CPU_PCT]))
    add_cost_row (table, costs, &costs->rest);
  print_table (table, out);
}

/* A row for each block with these @roles that knows any of the metrics, and a column for each that
 * any block knows. */
static void
print_metrics (const PtCosts *costs, guint roles, const PtBlockMetric *metrics, guint n_metrics,
               GString *out)
{
  g_autoptr (PtTable) table = pt_table_new ();
  g_autoptr (GPtrArray) rows = g_ptr_array_new ();
  PtMetricSet columns = 0;

  for (guint i = 0; i < costs->blocks->len; i++) {
    PtBlock *block = costs->blocks->pdata[i];
    PtMetricSet known = 0;

    for (guint m = 0; m < n_metrics && (block->roles & (PT_ROLE_BIN | roles)) == roles; m++)
      known |= pt_known (block->v[metrics[m]]) ? PT_METRIC_BIT (m) : 0;
    if (known)
      g_ptr_array_add (rows, block);
    columns |= known;
  }
  pt_table_add_text_column (table, "BLOCK");
  for (guint m = 0; m < n_metrics; m++) {
    if (columns & PT_METRIC_BIT (m))
      pt_table_add_number_column (table, pt_block_metrics[metrics[m]].title);
  }
  for (guint i = 0; i < rows->len; i++) {
    pt_table_add_text (table, pt_costs_name (costs, rows->pdata[i]));
    for (guint m = 0; m < n_metrics; m++) {
      if (columns & PT_METRIC_BIT (m))
        add_metric (table, rows->pdata[i], metrics[m]);
    }
  }
  print_table (table, out);
}

static int
threads_by_cpu (gconstpointer a, gconstpointer b)
{
  return pt_compare_falling ((*(PtThread *const *) a)->v[PT_THREAD_CPU_PCT],
                             (*(PtThread *const *) b)->v[PT_THREAD_CPU_PCT]);
}

static void
print_threads (const PtSnapshot *whole, int pid, const GRegex *filter, GString *out)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();

  PT_EACH (PtThread, thread, whole->threads) {
    if (thread->pid == pid && pt_filter_matches (filter, thread->name))
      g_ptr_array_add (threads, thread);
  }
  g_ptr_array_sort (threads, threads_by_cpu);

  g_autoptr (PtTable) table = pt_table_new ();

  pt_table_add_text_column (table, "THREAD");
  pt_table_add_number_column (table, "TID");
  pt_table_add_number_column (table, pt_thread_metrics[PT_THREAD_CPU_PCT].title);
  pt_table_add_number_column (table, pt_thread_metrics[PT_THREAD_RUNQUEUE_PCT].title);
  pt_table_add_text_column (table, "BLOCK");
  for (guint i = 0; i < MIN (threads->len, MAX_THREADS); i++) {
    const PtThread *thread = threads->pdata[i];
    const PtBlock *block = pt_snapshot_find_block (whole, thread->block);

    pt_table_add_text (table, thread->name);
    pt_table_add_integer (table, thread->tid);
    pt_table_add_value (table, PT_UNIT_PERCENT, thread->v[PT_THREAD_CPU_PCT], FALSE);
    pt_table_add_value (table, PT_UNIT_PERCENT, thread->v[PT_THREAD_RUNQUEUE_PCT], FALSE);
    pt_table_add_text (table, block ? block->name : NULL);
  }
  print_table (table, out);
  if (threads->len > MAX_THREADS)
    g_string_append_printf (out, "and %u less busy, which --json lists\n",
                            threads->len - MAX_THREADS);
}

static void
print_process (const PtProcess *process, GString *out)
{
  const double *v = process->v;

  g_string_append_printf (out, "\n%s", process->name);
  if (process->pid)
    g_string_append_printf (out, " (%d)", process->pid);
  if (pt_known (v[PT_PROCESS_CPU_PCT]))
    g_string_append_printf (out, ", %s%% of one core",
                            pt_format (PT_UNIT_PERCENT, v[PT_PROCESS_CPU_PCT]).text);
  if (pt_known (v[PT_PROCESS_CPU_NS]))
    g_string_append_printf (out, ", %s of CPU", pt_format (PT_UNIT_NS, v[PT_PROCESS_CPU_NS]).text);
  if (pt_known (v[PT_PROCESS_RSS_BYTES]))
    g_string_append_printf (out, ", %s resident",
                            pt_format (PT_UNIT_BYTES, v[PT_PROCESS_RSS_BYTES]).text);
  g_string_append_c (out, '\n');
}

/* Only if the rules had all the figures, and the time to judge them. */
static void
print_all_clear (const PtSnapshot *whole, GString *out)
{
  PT_EACH (PtProcess, process, whole->processes) {
    if (process->note)
      return;
  }
  if (whole->findings->len > 0 || whole->blocks->len == 0 ||
      whole->interval_s < PT_SHORTEST_JUDGED_S)
    return;

  g_autofree char *text = pt_findings_all_clear (whole);

  g_string_append_printf (out, "%s\n", text);
}

void
pt_report_append_text (GString *out, const PtSnapshot *whole, const GRegex *filter)
{
  static const PtBlockMetric waits[] = { PT_BLOCK_WAIT_PCT,       PT_BLOCK_BLOCKED_PCT,
                                         PT_BLOCK_QUEUE_FILL_PCT, PT_BLOCK_PROC_MS,
                                         PT_BLOCK_LATENCY_P50,    PT_BLOCK_LATENCY_P99,
                                         PT_BLOCK_LATENCY_MAX };
  static const PtBlockMetric ends[] = { PT_BLOCK_END_TO_END_P50, PT_BLOCK_END_TO_END_P99,
                                        PT_BLOCK_END_TO_END_MAX };
  g_autoptr (GArray) list = pt_costs_list (whole, filter);

  g_string_append_printf (out, "== Report over %.*f s\n", whole->interval_s < 10 ? 3 : 1,
                          whole->interval_s);
  print_all_clear (whole, out);
  pt_text_append_remarks (out, whole);
  PT_EACH (PtCosts, costs, list) {
    if (costs->process)
      print_process (costs->process, out);
    print_costs (costs, out);
    print_metrics (costs, 0, waits, G_N_ELEMENTS (waits), out);
    print_metrics (costs, PT_ROLE_SINK, ends, G_N_ELEMENTS (ends), out);
    if (costs->process)
      print_threads (whole, costs->process->pid, filter, out);
  }
}
