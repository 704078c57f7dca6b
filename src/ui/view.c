#include "ui/view.h"

/* A thread or an input goes by its block's name as well as its own. */
static void
offer (const PtView *view, PtList *list, const PtRow *row)
{
  if (pt_filter_matches (view->filter, row->name) ||
      (row->block && pt_filter_matches (view->filter, row->block->name)))
    g_ptr_array_add (list->rows, (gpointer) row);
}

static void
offer_all (const PtView *view, PtList *list, const GArray *rows)
{
  PT_EACH (PtRow, row, rows)
    offer (view, list, row);
}

static gboolean
belongs (const PtRow *row, PtPaneId pane, gboolean sorted)
{
  switch (row->kind) {
  case PT_ROW_PROCESS:
    return !sorted;
  case PT_ROW_UNATTRIBUTED:
    return pane == PT_PANE_BLOCKS;
  case PT_ROW_INPUT:
    return pane != PT_PANE_BLOCKS && !sorted;
  default:
    return !sorted || row->n_inside == 0 || row->is_folded;
  }
}

static void
fill_blocks (const PtView *view, const GArray *rows, PtPaneId pane, PtList *list)
{
  for (guint i = 0; i < rows->len; i++) {
    const PtRow *row = &g_array_index (rows, PtRow, i);

    /* A filter looks inside folded bins. */
    if (row->folded && !view->filter &&
        g_hash_table_contains (view->folded, GUINT_TO_POINTER (row->block->id))) {
      i += row->n_inside;
      row = row->folded;
    }
    if (belongs (row, pane, list->sort != PT_OWN_ORDER))
      offer (view, list, row);
  }
}

static void
fill_queues (const PtView *view, const PtRows *rows, PtList *list)
{
  PT_EACH (PtRow, row, rows->blocks) {
    if (row->kind != PT_ROW_BLOCK)
      continue;

    /* Where links have levels, a block's is only that of its fullest input. */
    gboolean has_level =
        rows->links->len == 0 && (pt_known (row->block->v[PT_BLOCK_QUEUE_FILL_PCT]) ||
                                  pt_known (row->block->v[PT_BLOCK_QUEUE_BUFFERS]));

    if (has_level || (row->block->roles & PT_ROLE_QUEUE))
      offer (view, list, row);
  }
  offer_all (view, list, rows->links);
}

static void
fill_threads (const PtView *view, const PtRows *rows, PtList *list)
{
  static const PtRow heading = { .key = 1,
                                 .kind = PT_ROW_HEADING,
                                 .name = "Interpreter, toolkit and tracer threads" };

  PT_EACH (PtRow, row, rows->threads) {
    if (row->thread->role != PT_THREAD_RUNTIME)
      offer (view, list, row);
  }

  guint count = list->rows->len;

  PT_EACH (PtRow, row, rows->threads) {
    if (row->thread->role == PT_THREAD_RUNTIME)
      offer (view, list, row);
  }
  if (list->rows->len > count)
    g_ptr_array_insert (list->rows, (int) count, (gpointer) &heading);
}

/* Until the user moves it, the selection rests on the block that the gravest finding names. */
static void
select_culprit (PtList *list, const PtFinding *finding)
{
  pt_list_select_key (list, pt_row_key (PT_ROW_BLOCK, finding->block, 0));
  list->key = 0;
  if (list->selected >= list->first + list->area.height - 1)
    list->first = MAX (0, list->selected - list->area.height / 2);
}

void
pt_view_fill (const PtView *view, const PtRows *rows, PtPaneId pane, PtList *list)
{
  g_ptr_array_set_size (list->rows, 0);
  if (pane == PT_PANE_QUEUES)
    fill_queues (view, rows, list);
  else if (pane == PT_PANE_THREADS)
    fill_threads (view, rows, list);
  else if (pane == PT_PANE_SYSTEM)
    offer_all (&(PtView){ 0 }, list, rows->devices);
  else if (pane < PT_N_BLOCK_PANES)
    fill_blocks (view, view->by_type && pane != PT_PANE_LATENCY ? rows->types : rows->blocks, pane,
                 list);
  pt_list_arrange (list);
  if (!list->key && list->sort == PT_OWN_ORDER && rows->snapshot->findings->len > 0)
    select_culprit (list, &g_array_index (rows->snapshot->findings, PtFinding, 0));
}
