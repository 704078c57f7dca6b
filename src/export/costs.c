#include "export/costs.h"

#include "model/filter.h"

static int
blocks_by_cpu (gconstpointer a, gconstpointer b)
{
  return pt_compare_falling ((*(PtBlock *const *) a)->v[PT_BLOCK_CPU_PCT],
                             (*(PtBlock *const *) b)->v[PT_BLOCK_CPU_PCT]);
}

static void
clear_costs (gpointer costs)
{
  g_ptr_array_unref (((PtCosts *) costs)->blocks);
  g_hash_table_unref (((PtCosts *) costs)->names);
}

static void
find_rest (PtCosts *costs, gboolean filtered)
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
name_namesakes (PtCosts *costs, const PtSnapshot *whole)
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

const char *
pt_costs_name (const PtCosts *costs, const PtBlock *block)
{
  const char *name = g_hash_table_lookup (costs->names, block);

  return name ? name : block->name;
}

GArray *
pt_costs_list (const PtSnapshot *whole, const GRegex *filter)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (PtCosts));
  const PtProcess *first = (const PtProcess *) (gpointer) whole->processes->data;
  guint n_processes = whole->processes->len;

  g_array_set_clear_func (list, clear_costs);
  for (guint i = 0; i <= n_processes; i++) {
    PtCosts costs = { i < n_processes ? first + i : NULL,
                      g_ptr_array_new (),
                      g_hash_table_new_full (NULL, NULL, NULL, g_free),
                      PT_UNKNOWN,
                      { .name = "(unattributed)", .type = "" } };

    for (guint m = 0; m < PT_N_BLOCK_METRICS; m++)
      costs.rest.v[m] = PT_UNKNOWN;
    g_array_append_val (list, costs);
  }
  PT_EACH (PtBlock, block, whole->blocks) {
    const PtProcess *process = pt_snapshot_find_process (whole, block->pid);

    g_ptr_array_add (
        g_array_index (list, PtCosts, process ? (guint) (process - first) : n_processes).blocks,
        block);
  }
  PT_EACH (PtCosts, costs, list) {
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

double
pt_costs_share_pct (const PtCosts *costs, const PtBlock *block)
{
  return 100 * block->v[PT_BLOCK_CPU_PCT] / costs->total_cpu_pct;
}
