#include "export/report.h"

#include "export/json.h"
#include "export/table.h"
#include "export/text.h"
#include "model/filter.h"
#include "model/findings/findings.h"
#include "model/format.h"
#include "model/schema.h"

#include <string.h>

#define MAX_THREADS 10
#define UNATTRIBUTED "(unattributed)"

/* The blocks of one process, costliest first, and then what is left of its CPU. */
typedef struct {
  const PtProcess *process; /* NULL for blocks whose process has no row */
  GPtrArray *blocks;
  GHashTable *names; /* of its blocks: the bin and the name, for those whose name is not enough */
  double total_cpu_pct;
  PtBlock rest; /* not in the snapshot; its CPU is unknown if it has no place in the report */
} Costs;

static int
blocks_by_cpu (gconstpointer a, gconstpointer b)
{
  return pt_compare_falling ((*(PtBlock *const *) a)->v[PT_BLOCK_CPU_PCT],
                             (*(PtBlock *const *) b)->v[PT_BLOCK_CPU_PCT]);
}

static void
clear_costs (gpointer costs)
{
  g_ptr_array_unref (((Costs *) costs)->blocks);
  g_hash_table_unref (((Costs *) costs)->names);
}

static void
find_rest (Costs *costs, gboolean filtered)
{
  const double *process = costs->process->v;
  double *rest = costs->rest.v, blocks_pct = 0, blocks_ns = 0;

  for (guint i = 0; i < costs->blocks->len; i++) {
    const PtBlock *block = costs->blocks->pdata[i];

    blocks_pct += fmax (block->v[PT_BLOCK_CPU_PCT], 0);
    blocks_ns += fmax (block->v[PT_BLOCK_CPU_NS], 0);
  }

  /* After a late attach, the blocks were measured for less time than the process. */
  double rest_pct = costs->blocks->len > 0 ? process[PT_PROCESS_UNATTRIBUTED_CPU_PCT]
                                           : process[PT_PROCESS_CPU_PCT];

  costs->total_cpu_pct = pt_known (rest_pct) ? blocks_pct + rest_pct : process[PT_PROCESS_CPU_PCT];
  if (!filtered && pt_known (rest_pct)) {
    rest[PT_BLOCK_CPU_PCT] = rest_pct;
    rest[PT_BLOCK_CPU_NS] = blocks_pct > 0 && blocks_ns > 0 ? blocks_ns * rest_pct / blocks_pct
                                                            : process[PT_PROCESS_CPU_NS];
  }
}

static void
name_namesakes (Costs *costs, const PtSnapshot *whole)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal),
                         repeated = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < costs->blocks->len; i++) {
    gpointer name = (gpointer) ((PtBlock *) costs->blocks->pdata[i])->name;

    if (!g_hash_table_add (seen, name))
      g_hash_table_add (repeated, name);
  }
  for (guint i = 0; i < costs->blocks->len; i++) {
    PtBlock *block = costs->blocks->pdata[i];
    const PtBlock *bin = pt_snapshot_find_block (whole, block->parent);

    if (bin && g_hash_table_contains (repeated, block->name))
      g_hash_table_insert (costs->names, block, g_strconcat (bin->name, "/", block->name, NULL));
  }
}

static const char *
name_of (const Costs *costs, const PtBlock *block)
{
  const char *name = g_hash_table_lookup (costs->names, block);

  return name ? name : block->name;
}

/* A GArray of Costs: one for each process, and a last one for blocks of none. */
static GArray *
list_costs (const PtSnapshot *whole, const GRegex *filter)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (Costs));
  const PtProcess *first = (const PtProcess *) (gpointer) whole->processes->data;
  guint n_processes = whole->processes->len;

  g_array_set_clear_func (list, clear_costs);
  for (guint i = 0; i <= n_processes; i++) {
    Costs costs = { i < n_processes ? first + i : NULL,
                    g_ptr_array_new (),
                    g_hash_table_new_full (NULL, NULL, NULL, g_free),
                    PT_UNKNOWN,
                    { .name = UNATTRIBUTED, .type = "" } };

    for (guint m = 0; m < PT_N_BLOCK_METRICS; m++)
      costs.rest.v[m] = PT_UNKNOWN;
    g_array_append_val (list, costs);
  }
  PT_EACH (PtBlock, block, whole->blocks) {
    const PtProcess *process = pt_snapshot_find_process (whole, block->pid);

    g_ptr_array_add (
        g_array_index (list, Costs, process ? (guint) (process - first) : n_processes).blocks,
        block);
  }
  PT_EACH (Costs, costs, list) {
    guint kept = 0;

    name_namesakes (costs, whole);
    if (costs->process)
      find_rest (costs, filter != NULL);
    for (guint i = 0; i < costs->blocks->len; i++) {
      if (pt_filter_matches (filter, ((PtBlock *) costs->blocks->pdata[i])->name))
        costs->blocks->pdata[kept++] = costs->blocks->pdata[i];
    }
    g_ptr_array_set_size (costs->blocks, (int) kept);
    g_ptr_array_sort (costs->blocks, blocks_by_cpu);
  }
  return list;
}

static double
share_pct (const Costs *costs, const PtBlock *block)
{
  return 100 * block->v[PT_BLOCK_CPU_PCT] / costs->total_cpu_pct;
}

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
add_cost_row (PtTable *table, const Costs *costs, const PtBlock *block)
{
  pt_table_add_text (table, name_of (costs, block));
  pt_table_add_text (table, block->type);
  add_metric (table, block, PT_BLOCK_CPU_PCT);
  pt_table_add_value (table, PT_UNIT_PERCENT, share_pct (costs, block),
                      (block->estimated & PT_METRIC_BIT (PT_BLOCK_CPU_PCT)) != 0);
  add_metric (table, block, PT_BLOCK_CPU_NS);
  add_metric (table, block, PT_BLOCK_BUFFERS);
  add_metric (table, block, pt_block_rate_metric (block));
  add_metric (table, block, PT_BLOCK_DROPPED);
}

static void
print_costs (const Costs *costs, GString *out)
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
print_metrics (const Costs *costs, guint roles, const PtBlockMetric *metrics, guint n_metrics,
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
    pt_table_add_text (table, name_of (costs, rows->pdata[i]));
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
  g_autoptr (GArray) list = list_costs (whole, filter);

  g_string_append_printf (out, "== Report over %.*f s\n", whole->interval_s < 10 ? 3 : 1,
                          whole->interval_s);
  print_all_clear (whole, out);
  pt_text_append_remarks (out, whole);
  PT_EACH (Costs, costs, list) {
    if (costs->process)
      print_process (costs->process, out);
    print_costs (costs, out);
    print_metrics (costs, 0, waits, G_N_ELEMENTS (waits), out);
    print_metrics (costs, PT_ROLE_SINK, ends, G_N_ELEMENTS (ends), out);
    if (costs->process)
      print_threads (whole, costs->process->pid, filter, out);
  }
}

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
append_csv_row (GString *out, const PtSnapshot *whole, const Costs *costs, const PtBlock *block)
{
  g_autofree char *bins = pt_block_bins (whole, block);
  const char *space = "";

  append_cell (out, block->name);
  append_cell (out, block->type);
  append_cell (out, bins);
  append_cell (out, costs->process ? costs->process->name : "");
  append_number (out, PT_UNIT_COUNT,
                 costs->process && costs->process->pid ? costs->process->pid : PT_UNKNOWN);
  append_number (out, PT_UNIT_PERCENT, share_pct (costs, block));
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
  g_autoptr (GArray) list = list_costs (whole, filter);

  g_string_append (out, "name,type,bin,process,pid,share_pct,");
  for (guint m = 0; m < PT_N_BLOCK_METRICS; m++)
    g_string_append_printf (out, "%s,", pt_metric_path (&pt_block_metrics[m]));
  g_string_append (out, "estimated\n");
  PT_EACH (Costs, costs, list) {
    for (guint i = 0; i < costs->blocks->len; i++)
      append_csv_row (out, whole, costs, costs->blocks->pdata[i]);
    if (pt_known (costs->rest.v[PT_BLOCK_CPU_PCT]))
      append_csv_row (out, whole, costs, &costs->rest);
  }
}
