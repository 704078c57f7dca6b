#include "ui/rows.h"

#include "ui/sums.h"

static const PtMetric function_metrics[PT_N_FUNCTION_METRICS] = {
  [PT_FUNCTION_SELF_PCT] = { NULL, "self_pct", "SELF%", PT_UNIT_PERCENT, PT_MERGE_LAST,
                             "Share of the samples that fell in the function itself" },
  [PT_FUNCTION_TOTAL_PCT] = { NULL, "total_pct", "TOTAL%", PT_UNIT_PERCENT, PT_MERGE_LAST,
                              "The same with all that it calls; for a caller or a callee, the "
                              "share of that call" },
  [PT_FUNCTION_SELF_NS] = { NULL, "self_ns", "TIME", PT_UNIT_NS, PT_MERGE_LAST,
                            "CPU time in the function itself" },
};

const PtMetricTable pt_subjects[PT_N_SUBJECTS] = {
  [PT_OF_BLOCK] = { pt_block_metrics, PT_N_BLOCK_METRICS },
  [PT_OF_THREAD] = { pt_thread_metrics, PT_N_THREAD_METRICS },
  [PT_OF_INPUT] = { pt_input_metrics, PT_N_INPUT_METRICS },
  [PT_OF_DEVICE] = { pt_device_metrics, PT_N_DEVICE_METRICS },
  [PT_OF_FUNCTION] = { function_metrics, PT_N_FUNCTION_METRICS },
};

/* Inputs and links are shown in the blocks' columns. */
static const int input_as_block[][2] = {
  { PT_INPUT_PER_S, PT_BLOCK_IN_PER_S },          { PT_INPUT_BYTES_PER_S, PT_BLOCK_IN_BYTES_PER_S },
  { PT_INPUT_LATENCY_P50, PT_BLOCK_LATENCY_P50 }, { PT_INPUT_LATENCY_P99, PT_BLOCK_LATENCY_P99 },
  { PT_INPUT_LATENCY_MAX, PT_BLOCK_LATENCY_MAX },
};
static const int link_as_block[][2] = {
  { PT_LINK_PER_S, PT_BLOCK_OUT_PER_S },
  { PT_LINK_BYTES_PER_S, PT_BLOCK_OUT_BYTES_PER_S },
  { PT_LINK_FILL_PCT, PT_BLOCK_QUEUE_FILL_PCT },
  { PT_LINK_ITEMS, PT_BLOCK_QUEUE_BUFFERS },
  { PT_LINK_MAX_ITEMS, PT_BLOCK_QUEUE_MAX_BUFFERS },
  { PT_LINK_DELAY_MS, PT_BLOCK_QUEUE_TIME_MS },
};

guint64
pt_row_key (PtRowKind kind, guint32 id, guint32 part)
{
  return (guint64) (kind + 1) << 60 | (guint64) (part & 0xfffffff) << 32 | id;
}

double *
pt_row_new_values (GPtrArray *owned, int count)
{
  double *values = g_new (double, count);

  for (int i = 0; i < count; i++)
    values[i] = PT_UNKNOWN;
  g_ptr_array_add (owned, values);
  return values;
}

static PtRow *
add_row (GArray *rows, PtRowKind kind, guint32 id, guint32 part, int pid, const char *name)
{
  PtRow row = { .key = pt_row_key (kind, id, part), .kind = kind, .pid = pid, .name = name };

  g_array_append_val (rows, row);
  return &g_array_index (rows, PtRow, rows->len - 1);
}

static const char *
own (PtRows *rows, char *text)
{
  g_ptr_array_add (rows->owned, text);
  return text;
}

static void
translate_values (PtRows *rows, PtRow *row, const double *from, PtMetricSet estimated,
                  const int (*pairs)[2], gsize count)
{
  double *values = pt_row_new_values (rows->owned, PT_N_BLOCK_METRICS);

  for (gsize i = 0; i < count; i++) {
    values[pairs[i][1]] = from[pairs[i][0]];
    if (estimated & PT_METRIC_BIT (pairs[i][0]))
      row->estimated |= PT_METRIC_BIT (pairs[i][1]);
  }
  row->v[PT_OF_BLOCK] = values;
}

static void
add_process_cpu (PtRows *rows, PtRowKind kind, const PtProcess *process)
{
  gboolean whole = kind == PT_ROW_PROCESS;
  double *values = pt_row_new_values (rows->owned, PT_N_BLOCK_METRICS);
  const char *name =
      whole ? own (rows, g_strdup_printf ("%s (%d)", process->name, process->pid)) : "unattributed";

  values[PT_BLOCK_CPU_PCT] =
      process->v[whole ? PT_PROCESS_CPU_PCT : PT_PROCESS_UNATTRIBUTED_CPU_PCT];
  add_row (rows->blocks, kind, process->pid, 0, process->pid, name)->v[PT_OF_BLOCK] = values;
}

static void
add_block (PtRows *rows, const PtFlowRow *place)
{
  const PtBlock *block = place->block;
  PtRow *row = add_row (rows->blocks, PT_ROW_BLOCK, block->id, 0, block->pid, block->name);
  guint n_inputs = block->inputs ? block->inputs->len : 0;

  row->type = block->type;
  row->block = block;
  row->branch = place->branch;
  row->v[PT_OF_BLOCK] = block->v;
  row->estimated = block->estimated;
  row->stale = block->stale;
  if (n_inputs == 1)
    row->v[PT_OF_INPUT] = g_array_index (block->inputs, PtInput, 0).v;
  for (guint i = 0; n_inputs > 1 && i < n_inputs; i++) {
    const PtInput *input = &g_array_index (block->inputs, PtInput, i);
    const char *pad = input->pad ? input->pad : "";

    row = add_row (rows->blocks, PT_ROW_INPUT, block->id, g_str_hash (pad), block->pid, pad);
    row->block = block;
    row->branch = place->branch;
    row->v[PT_OF_INPUT] = input->v;
    translate_values (rows, row, input->v, input->estimated, input_as_block,
                      G_N_ELEMENTS (input_as_block));
  }
}

/* Adds the blocks from @place on that lie @depth bins deep or deeper, and returns the next. */
static const PtFlowRow *
add_nested (PtRows *rows, const PtFlowRow *place, const PtFlowRow *end, guint depth)
{
  while (place < end && place->depth >= depth) {
    guint first = rows->blocks->len;
    gboolean holds_next = place + 1 < end && place[1].depth > place->depth;

    add_block (rows, place++);
    if (holds_next) {
      place = add_nested (rows, place, end, place->depth);
      g_array_index (rows->blocks, PtRow, first).n_inside = rows->blocks->len - first - 1;
    }
  }
  return place;
}

static void
add_blocks (PtRows *rows)
{
  if (rows->flow->len == 0)
    return;

  const PtFlowRow *first = &g_array_index (rows->flow, PtFlowRow, 0);
  const PtFlowRow *last = first + rows->flow->len - 1;
  gboolean several = first->block->pid != last->block->pid;

  for (const PtFlowRow *end = first; first <= last; first = end) {
    const PtProcess *process = pt_snapshot_find_process (rows->snapshot, first->block->pid);
    guint n_outermost = 0;

    for (; end <= last && (end->depth > 0 || end->block->pid == first->block->pid); end++)
      n_outermost += end->depth == 0;
    if (process && several)
      add_process_cpu (rows, PT_ROW_PROCESS, process);
    /* The only pipeline of a process needs no row. */
    add_nested (rows, first + (n_outermost == 1 && end - first > 1), end, 0);
    if (process && pt_known (process->v[PT_PROCESS_UNATTRIBUTED_CPU_PCT]))
      add_process_cpu (rows, PT_ROW_UNATTRIBUTED, process);
  }
}

static int
by_place (gconstpointer a, gconstpointer b, gpointer by_id)
{
  const PtRow *x = g_hash_table_lookup (by_id, GUINT_TO_POINTER (((const PtRow *) a)->block->id));
  const PtRow *y = g_hash_table_lookup (by_id, GUINT_TO_POINTER (((const PtRow *) b)->block->id));

  return (x > y) - (x < y);
}

static void
add_links (PtRows *rows, GHashTable *by_id)
{
  PT_EACH (PtLink, link, rows->snapshot->links) {
    const PtBlock *from = pt_snapshot_find_block (rows->snapshot, link->from);
    const PtBlock *to = pt_snapshot_find_block (rows->snapshot, link->to);

    if (!from || !to ||
        !(pt_known (link->v[PT_LINK_FILL_PCT]) || pt_known (link->v[PT_LINK_ITEMS])))
      continue;

    gboolean names_pad = link->to_pad && (link->message || (to->inputs && to->inputs->len > 1));
    const char *name = own (rows, g_strconcat (from->name, " → ", to->name, names_pad ? ":" : NULL,
                                               link->to_pad, NULL));
    guint32 part = link->from * 31 + g_str_hash (link->to_pad ? link->to_pad : "");
    PtRow *row = add_row (rows->links, PT_ROW_LINK, link->to, part, to->pid, name);

    row->type = link->message ? "messages" : "stream";
    row->block = to;
    translate_values (rows, row, link->v, PT_METRIC_BIT (PT_LINK_DELAY_MS), link_as_block,
                      G_N_ELEMENTS (link_as_block));
  }
  g_array_sort_with_data (rows->links, by_place, by_id);
}

static void
add_threads (PtRows *rows, GHashTable *by_id)
{
  PT_EACH (PtThread, thread, rows->snapshot->threads) {
    PtRow *row = add_row (rows->threads, PT_ROW_THREAD, thread->tid, thread->serial, thread->pid,
                          thread->name);

    row->thread = thread;
    row->type = thread->role == PT_THREAD_OTHER ? NULL : pt_thread_role_names[thread->role];
    row->v[PT_OF_THREAD] = thread->v;
    if (thread->block == PT_NO_BLOCK)
      continue;
    row->block = pt_snapshot_find_block (rows->snapshot, thread->block);

    PtRow *driver = g_hash_table_lookup (by_id, GUINT_TO_POINTER (thread->block));
    const PtProcess *process = pt_snapshot_find_process (rows->snapshot, thread->pid);

    /* Only in GNU Radio is a thread one block's alone. */
    if (driver && process && process->kind == PT_KIND_GNURADIO &&
        thread->role == PT_THREAD_STREAMING)
      driver->v[PT_OF_THREAD] = thread->v;
  }
}

static void
add_devices (PtRows *rows)
{
  PT_EACH (PtDevice, device, rows->snapshot->devices) {
    const char *name = device->pid
                           ? own (rows, g_strdup_printf ("%s (pid %d)", device->name, device->pid))
                           : device->name;
    PtRow *row = add_row (rows->devices, PT_ROW_DEVICE, g_str_hash (name), device->kind, 0, name);

    row->type = pt_device_kind_names[device->kind];
    row->device = device;
    row->v[PT_OF_DEVICE] = device->v;
    row->stale = device->stale;
  }
}

static GArray *
new_rows (guint count)
{
  return g_array_sized_new (FALSE, FALSE, sizeof (PtRow), count);
}

PtRows *
pt_rows_new (const PtSnapshot *snapshot)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new (NULL, NULL);
  PtRows *rows = g_new (PtRows, 1);

  *rows = (PtRows){ .snapshot = pt_snapshot_ref (snapshot),
                    .blocks = new_rows (snapshot->blocks->len),
                    .types = new_rows (0),
                    .links = new_rows (0),
                    .threads = new_rows (snapshot->threads->len),
                    .devices = new_rows (snapshot->devices->len),
                    .owned = g_ptr_array_new_with_free_func (g_free),
                    .flow = pt_flow_order (snapshot) };
  add_blocks (rows);
  PT_EACH (PtRow, row, rows->blocks) {
    if (row->kind == PT_ROW_BLOCK)
      g_hash_table_insert (by_id, GUINT_TO_POINTER (row->block->id), row);
  }
  PT_EACH (PtFinding, finding, snapshot->findings) {
    PtRow *row = g_hash_table_lookup (by_id, GUINT_TO_POINTER (finding->block));

    if (row)
      row->at_fault = TRUE;
  }
  add_links (rows, by_id);
  add_threads (rows, by_id);
  add_devices (rows);
  pt_sums_add (rows, by_id);
  return rows;
}

void
pt_rows_free (PtRows *rows)
{
  g_array_unref (rows->blocks);
  g_array_unref (rows->types);
  g_array_unref (rows->links);
  g_array_unref (rows->threads);
  g_array_unref (rows->devices);
  g_array_unref (rows->flow);
  g_ptr_array_unref (rows->owned);
  pt_snapshot_unref (rows->snapshot);
  g_free (rows);
}

const PtRow *
pt_rows_find (const PtRows *rows, guint64 key)
{
  GArray *const all[] = { rows->blocks, rows->types, rows->links, rows->devices, rows->threads };

  for (gsize i = 0; i < G_N_ELEMENTS (all); i++) {
    PT_EACH (PtRow, row, all[i]) {
      if (row->key == key)
        return row;
    }
  }
  return NULL;
}
