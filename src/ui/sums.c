#include "ui/sums.h"

/* What adds up over blocks, and what is shown as the largest. Latencies do neither. */
static const int added[] = { PT_BLOCK_CPU_PCT, PT_BLOCK_WORKER_CPU_PCT, PT_BLOCK_CPU_NS,
                             PT_BLOCK_DROPPED, PT_BLOCK_DROPPED_PER_S };
static const int largest[] = { PT_BLOCK_WAIT_PCT, PT_BLOCK_RUNQUEUE_PCT, PT_BLOCK_QUEUE_FILL_PCT };
static const int rates[] = { PT_BLOCK_IN_PER_S, PT_BLOCK_OUT_PER_S, PT_BLOCK_IN_BYTES_PER_S,
                             PT_BLOCK_OUT_BYTES_PER_S };

static void
add_value (PtRow *sum, int metric, double value)
{
  double *total = (double *) &sum->v[PT_OF_BLOCK][metric];

  *total = pt_sum_known (*total, value);
}

static void
take_marks (PtRow *sum, const PtRow *row, int metric)
{
  sum->estimated |= row->estimated & PT_METRIC_BIT (metric);
  sum->stale |= row->stale & PT_METRIC_BIT (metric);
}

static void
add_metrics (PtRow *sum, const PtRow *row, const int *metrics, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    add_value (sum, metrics[i], row->v[PT_OF_BLOCK][metrics[i]]);
    take_marks (sum, row, metrics[i]);
  }
}

static void
add_member (PtRow *sum, const PtRow *row)
{
  double *values = (double *) sum->v[PT_OF_BLOCK];

  add_metrics (sum, row, added, G_N_ELEMENTS (added));
  for (gsize i = 0; i < G_N_ELEMENTS (largest); i++) {
    values[largest[i]] = fmax (values[largest[i]], row->v[PT_OF_BLOCK][largest[i]]);
    take_marks (sum, row, largest[i]);
  }
  sum->at_fault |= row->at_fault;
}

static void
fold_bin (PtRows *rows, PtRow *bin)
{
  PtRow *sum = g_new (PtRow, 1);

  *sum = *bin;
  sum->is_folded = TRUE;
  sum->v[PT_OF_BLOCK] = pt_row_new_values (rows->owned, PT_N_BLOCK_METRICS);
  for (const PtRow *row = bin; row <= bin + bin->n_inside; row++) {
    if (row->kind == PT_ROW_BLOCK)
      add_member (sum, row);
  }
  g_ptr_array_add (rows->owned, sum);
  bin->folded = sum;
}

/* Adds the rates of @link to each bin that holds @inner and not @outer. */
static void
cross_bins (GHashTable *by_id, const PtLink *link, const PtRow *inner, const PtRow *outer,
            int per_s, int bytes_per_s)
{
  for (const PtRow *bin;; inner = bin) {
    bin = g_hash_table_lookup (by_id, GUINT_TO_POINTER (inner->block->parent));
    if (!bin || !bin->folded || bin >= inner || (outer >= bin && outer <= bin + bin->n_inside))
      return;
    add_value ((PtRow *) bin->folded, per_s, link->v[PT_LINK_PER_S]);
    add_value ((PtRow *) bin->folded, bytes_per_s, link->v[PT_LINK_BYTES_PER_S]);
  }
}

static void
add_types (PtRows *rows)
{
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint *counts = g_new0 (guint, rows->blocks->len + 1);

  PT_EACH (PtRow, row, rows->blocks) {
    if (row->kind != PT_ROW_BLOCK || !row->type)
      continue;

    guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, row->type));

    if (!place) {
      PtRow sum = { .key = pt_row_key (PT_ROW_TYPE, g_str_hash (row->type), 0),
                    .kind = PT_ROW_TYPE,
                    .pid = row->pid,
                    .name = row->type,
                    .v[PT_OF_BLOCK] = pt_row_new_values (rows->owned, PT_N_BLOCK_METRICS) };

      place = g_array_append_val (rows->types, sum)->len;
      g_hash_table_insert (places, (gpointer) row->type, GUINT_TO_POINTER (place));
    }
    counts[place - 1]++;
    add_member (&g_array_index (rows->types, PtRow, place - 1), row);
    add_metrics (&g_array_index (rows->types, PtRow, place - 1), row, rates, G_N_ELEMENTS (rates));
  }
  for (guint i = 0; i < rows->types->len; i++) {
    PtRow *sum = &g_array_index (rows->types, PtRow, i);

    sum->name = g_strdup_printf ("%s (%u)", sum->name, counts[i]);
    g_ptr_array_add (rows->owned, (gpointer) sum->name);
  }
  PT_EACH (PtRow, row, rows->blocks) {
    if (row->kind == PT_ROW_UNATTRIBUTED)
      g_array_append_vals (rows->types, row, 1);
  }
}

/* What no sum gives, such as its latency, may be measured at the bin's own pads. */
static void
take_own_values (const PtRow *bin)
{
  PtRow *sum = (PtRow *) bin->folded;

  for (int metric = 0; metric < PT_N_BLOCK_METRICS; metric++) {
    if (!pt_known (sum->v[PT_OF_BLOCK][metric]))
      add_metrics (sum, bin, &metric, 1);
  }
}

void
pt_sums_add (PtRows *rows, GHashTable *by_id)
{
  PT_EACH (PtRow, row, rows->blocks) {
    if (row->n_inside > 0)
      fold_bin (rows, row);
  }
  PT_EACH (PtLink, link, rows->snapshot->links) {
    const PtRow *from = g_hash_table_lookup (by_id, GUINT_TO_POINTER (link->from));
    const PtRow *to = g_hash_table_lookup (by_id, GUINT_TO_POINTER (link->to));

    if (from && to && !link->message) {
      cross_bins (by_id, link, from, to, PT_BLOCK_OUT_PER_S, PT_BLOCK_OUT_BYTES_PER_S);
      cross_bins (by_id, link, to, from, PT_BLOCK_IN_PER_S, PT_BLOCK_IN_BYTES_PER_S);
    }
  }
  PT_EACH (PtRow, row, rows->blocks) {
    if (row->folded)
      take_own_values (row);
  }
  add_types (rows);
}
