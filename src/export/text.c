#include "export/text.h"

#include "export/output.h"
#include "export/table.h"
#include "model/filter.h"
#include "model/flow.h"
#include "model/format.h"

typedef struct {
  PtWriter writer;
  int fd;
  const GRegex *filter;
  GString *out;
} TextWriter;

static const PtProcessMetric process_columns[] = { PT_PROCESS_CPU_PCT, PT_PROCESS_CPU_NS,
                                                   PT_PROCESS_RSS_BYTES };
static const PtBlockMetric block_columns[] = {
  PT_BLOCK_CPU_PCT,     PT_BLOCK_WAIT_PCT,        PT_BLOCK_BLOCKED_PCT,    PT_BLOCK_IN_PER_S,
  PT_BLOCK_OUT_PER_S,   PT_BLOCK_OUT_BYTES_PER_S, PT_BLOCK_QUEUE_FILL_PCT, PT_BLOCK_DROPPED,
  PT_BLOCK_LATENCY_P50, PT_BLOCK_END_TO_END_P50,
};
static const PtThreadMetric thread_columns[] = { PT_THREAD_CPU_PCT, PT_THREAD_RUNQUEUE_PCT,
                                                 PT_THREAD_WAKEUPS_PER_S };

static void
print_table (const PtTable *table, GString *out)
{
  if (pt_table_n_rows (table) > 0) {
    pt_table_print (table, out);
    g_string_append_c (out, '\n');
  }
}

void
pt_text_append_remarks (GString *out, const PtSnapshot *snapshot)
{
  PT_EACH (PtFinding, finding, snapshot->findings) {
    g_string_append_printf (out, "! %s: %s\n", pt_finding_kind_names[finding->kind], finding->text);
    if (finding->cure)
      g_string_append_printf (out, "  %s\n", finding->cure);
  }
  PT_EACH (PtEvent, event, snapshot->events) {
    g_autofree char *text = pt_snapshot_describe_event (snapshot, event);

    g_string_append_printf (out, "* %s\n", text);
  }
  PT_EACH (PtProcess, process, snapshot->processes) {
    if (process->note)
      g_string_append_printf (out, "# %s (%d): %s\n", process->name, process->pid, process->note);
  }
}

static void
print_processes (const PtSnapshot *snapshot, GString *out)
{
  g_autoptr (PtTable) table = pt_table_new ();

  pt_table_add_text_column (table, "PROCESS");
  pt_table_add_number_column (table, "PID");
  pt_table_add_text_column (table, "KIND");
  pt_table_add_text_column (table, "STATE");
  for (guint i = 0; i < G_N_ELEMENTS (process_columns); i++)
    pt_table_add_number_column (table, pt_process_metrics[process_columns[i]].title);
  PT_EACH (PtProcess, process, snapshot->processes) {
    pt_table_add_text (table, process->name);
    pt_table_add_integer (table, process->pid);
    pt_table_add_text (table, pt_process_kind_names[process->kind]);
    pt_table_add_text (table, process->state);
    for (guint i = 0; i < G_N_ELEMENTS (process_columns); i++)
      pt_table_add_value (table, pt_process_metrics[process_columns[i]].unit,
                          process->v[process_columns[i]], FALSE);
  }
  print_table (table, out);
}

static void
add_block_name (PtTable *table, const PtFlowRow *row, gboolean with_branches)
{
  g_autoptr (GString) name = g_string_new (NULL);

  for (const char *letter = row->branch; with_branches && *letter; letter++)
    g_string_append (name, *letter == '+'   ? "|-"
                           : *letter == 'L' ? "`-"
                           : *letter == '|' ? "| "
                                            : "  ");
  g_string_append (name, row->block->name);
  pt_table_add_text (table, name->str);
}

static void
add_unattributed (PtTable *table, const PtProcess *process)
{
  if (!process || !pt_known (process->v[PT_PROCESS_UNATTRIBUTED_CPU_PCT]))
    return;
  pt_table_add_text (table, "(unattributed)");
  pt_table_add_text (table, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (block_columns); i++)
    pt_table_add_value (table, PT_UNIT_PERCENT,
                        block_columns[i] == PT_BLOCK_CPU_PCT
                            ? process->v[PT_PROCESS_UNATTRIBUTED_CPU_PCT]
                            : PT_UNKNOWN,
                        FALSE);
}

/* The @n_rows from @rows on are of one process. */
static void
print_process_blocks (const PtSnapshot *snapshot, const PtFlowRow *rows, guint n_rows,
                      const GRegex *filter, GString *out)
{
  g_autoptr (PtTable) table = pt_table_new ();
  g_autofree char *title = snapshot->processes->len > 1
                               ? g_strdup_printf ("BLOCK (%d)", rows->block->pid)
                               : g_strdup ("BLOCK");

  pt_table_add_text_column (table, title);
  pt_table_add_text_column (table, "TYPE");
  for (guint i = 0; i < G_N_ELEMENTS (block_columns); i++)
    pt_table_add_number_column (table, pt_block_metrics[block_columns[i]].title);
  for (const PtFlowRow *row = rows; row < rows + n_rows; row++) {
    const PtBlock *block = row->block;

    if (!pt_filter_matches (filter, block->name))
      continue;
    add_block_name (table, row, filter == NULL);
    pt_table_add_text (table, block->type);
    for (guint i = 0; i < G_N_ELEMENTS (block_columns); i++)
      pt_table_add_value (
          table, pt_block_metrics[block_columns[i]].unit, block->v[block_columns[i]],
          ((block->estimated | block->stale) & PT_METRIC_BIT (block_columns[i])) != 0);
  }
  if (!filter)
    add_unattributed (table, pt_snapshot_find_process (snapshot, rows->block->pid));
  print_table (table, out);
}

static void
print_blocks (const PtSnapshot *snapshot, const GRegex *filter, GString *out)
{
  g_autoptr (GArray) order = pt_flow_order (snapshot);
  const PtFlowRow *rows = (const PtFlowRow *) (gpointer) order->data;

  for (guint first = 0, end = 1; end <= order->len; end++) {
    if (end == order->len || rows[end].block->pid != rows[first].block->pid) {
      print_process_blocks (snapshot, rows + first, end - first, filter, out);
      first = end;
    }
  }
}

static void
print_threads (const PtSnapshot *snapshot, const GRegex *filter, GString *out)
{
  g_autoptr (PtTable) table = pt_table_new ();
  gboolean with_pid = snapshot->processes->len > 1, with_block = snapshot->blocks->len > 0;

  pt_table_add_text_column (table, "THREAD");
  pt_table_add_number_column (table, "TID");
  if (with_pid)
    pt_table_add_number_column (table, "PID");
  for (guint i = 0; i < G_N_ELEMENTS (thread_columns); i++)
    pt_table_add_number_column (table, pt_thread_metrics[thread_columns[i]].title);
  if (with_block)
    pt_table_add_text_column (table, "BLOCK");
  PT_EACH (PtThread, thread, snapshot->threads) {
    const PtBlock *block = with_block ? pt_snapshot_find_block (snapshot, thread->block) : NULL;

    if (!pt_filter_matches (filter, thread->name))
      continue;
    pt_table_add_text (table, thread->name);
    pt_table_add_integer (table, thread->tid);
    if (with_pid)
      pt_table_add_integer (table, thread->pid);
    for (guint i = 0; i < G_N_ELEMENTS (thread_columns); i++)
      pt_table_add_value (table, pt_thread_metrics[thread_columns[i]].unit,
                          thread->v[thread_columns[i]], FALSE);
    if (with_block)
      pt_table_add_text (table, block ? block->name : NULL);
  }
  print_table (table, out);
}

static gboolean
write_text (PtWriter *writer, const PtSnapshot *snapshot, GError **error)
{
  TextWriter *self = (TextWriter *) writer;

  g_string_printf (self->out, "== %.2f s, over %s%s\n", snapshot->time_s,
                   pt_format (PT_UNIT_NS, snapshot->interval_s * 1e9).text,
                   snapshot->partial ? " (partial)" : "");
  pt_text_append_remarks (self->out, snapshot);
  print_processes (snapshot, self->out);
  print_blocks (snapshot, self->filter, self->out);
  print_threads (snapshot, self->filter, self->out);
  return pt_output_write (self->fd, self->out->str, self->out->len, "the output", error);
}

static gboolean
close_text (PtWriter *writer, GError **error)
{
  g_string_free (((TextWriter *) writer)->out, TRUE);
  g_free (writer);
  return TRUE;
}

PtWriter *
pt_text_writer_new (int fd, const GRegex *filter)
{
  TextWriter *self = g_new (TextWriter, 1);

  *self = (TextWriter){ { write_text, close_text }, fd, filter, g_string_new (NULL) };
  return &self->writer;
}
