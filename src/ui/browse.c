#include "ui/browse.h"

#include "ui/cells.h"

#define RESET_COLUMNS (-1)

static PtList *
current_list (PtUi *ui)
{
  return pt_ui_list (ui, ui->pane);
}

void
pt_browse_page (PtUi *ui, int page)
{
  ui->page = ui->page == (PtPageId) page ? PT_PAGE_NONE : (PtPageId) page;
  ui->page_first = 0;
}

void
pt_browse_back (PtUi *ui, int unused)
{
  if (ui->page != PT_PAGE_NONE) {
    ui->page = PT_PAGE_NONE;
  } else if (ui->pane == PT_PANE_PROFILE) {
    current_list (ui)->key = pt_functions_leave (&ui->functions);
    if (!current_list (ui)->key)
      pt_ui_open_pane (ui, ui->pane_before_profile);
    pt_ui_outdate (ui);
  } else {
    pt_ui_set_filter (ui, NULL);
  }
}

void
pt_browse_pane (PtUi *ui, int digit)
{
  pt_ui_open_pane (ui, digit - '1');
}

static void
open_detail (PtUi *ui)
{
  const PtRow *row = pt_list_selection (current_list (ui));

  if (!row)
    return;
  current_list (ui)->key = row->key;
  ui->detail_key =
      row->kind == PT_ROW_INPUT ? pt_row_key (PT_ROW_BLOCK, row->block->id, 0) : row->key;
  ui->page = PT_PAGE_DETAIL;
  ui->page_first = 0;
  if (row->block)
    pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_REFRESH_BLOCK, .block = row->block->id });
}

void
pt_browse_sideways (PtUi *ui, int direction)
{
  if (ui->page == PT_PAGE_DETAIL) {
    pt_list_select (current_list (ui), current_list (ui)->selected + direction, direction);
    open_detail (ui);
  } else {
    pt_ui_open_pane (ui, ((int) ui->pane + direction + PT_PANE_PROFILE) % PT_PANE_PROFILE);
  }
}

/* Four panes side by side keep to one block. */
static void
share_selection (PtUi *ui)
{
  guint64 key = current_list (ui)->key;

  for (int pane = 0; ui->pane < PT_N_BLOCK_PANES && pane < PT_N_BLOCK_PANES; pane++)
    pt_list_select_key (pt_ui_list (ui, pane), key);
}

void
pt_browse_move (PtUi *ui, int key)
{
  PtList *list = current_list (ui);
  gboolean on_list = ui->page == PT_PAGE_NONE && ui->pane != PT_PANE_LOG;
  int lines = pt_key_lines (key, (on_list ? list->area.height : ui->body_height) - 1);

  if (ui->page != PT_PAGE_NONE) {
    ui->page_first = CLAMP (ui->page_first + lines, 0, G_MAXINT / 2);
  } else if (!on_list) {
    pt_journal_scroll (ui->journal, &ui->view, lines);
  } else {
    if (key != PT_KEY_UP && key != PT_KEY_DOWN)
      list->first = CLAMP (list->first + lines, 0, (int) list->rows->len);
    pt_list_select (list, list->selected + lines, lines > 0 ? 1 : -1);
    share_selection (ui);
    /* At the top of a sorted list, the user wants the top and not that row. */
    if (list->sort != PT_OWN_ORDER && key == PT_KEY_HOME)
      list->key = 0;
  }
}

void
pt_browse_enter (PtUi *ui, int unused)
{
  if (ui->page != PT_PAGE_NONE) {
    ui->page = PT_PAGE_NONE;
  } else if (ui->pane != PT_PANE_PROFILE) {
    open_detail (ui);
  } else if (pt_ui_current_row (ui)) {
    pt_functions_enter (&ui->functions, pt_ui_current_row (ui));
    current_list (ui)->key = 0;
    pt_ui_outdate (ui);
  }
}

void
pt_browse_zoom (PtUi *ui, int unused)
{
  ui->zoomed = !ui->zoomed;
}

void
pt_browse_fold (PtUi *ui, int unused)
{
  const PtRow *row = pt_ui_current_row (ui);

  if (row && row->block && row->n_inside == 0)
    row = pt_rows_find (ui->rows, pt_row_key (PT_ROW_BLOCK, row->block->parent, 0));
  if (!row || !row->block || row->n_inside == 0) {
    pt_ui_say (ui, PT_SAY_HINT, "This row is in no bin that can be folded.");
    return;
  }
  if (!g_hash_table_remove (ui->view.folded, GUINT_TO_POINTER (row->block->id)))
    g_hash_table_add (ui->view.folded, GUINT_TO_POINTER (row->block->id));
  current_list (ui)->key = row->key;
  pt_ui_outdate (ui);
}

void
pt_browse_fold_all (PtUi *ui, int unused)
{
  gboolean unfold = g_hash_table_size (ui->view.folded) > 0;

  g_hash_table_remove_all (ui->view.folded);
  PT_EACH (PtRow, row, ui->rows->blocks) {
    if (row->n_inside > 0 && !unfold)
      g_hash_table_add (ui->view.folded, GUINT_TO_POINTER (row->block->id));
  }
  pt_ui_outdate (ui);
}

void
pt_browse_by_type (PtUi *ui, int unused)
{
  ui->view.by_type = !ui->view.by_type;
  pt_ui_outdate (ui);
  if (ui->pane != PT_PANE_RATES)
    pt_ui_open_pane (ui, PT_PANE_BLOCKS);
}

static void
sort_by (PtUi *ui, int column)
{
  PtList *list = &ui->lists[ui->pane];

  list->reversed = column != PT_OWN_ORDER && column == list->sort && !list->reversed;
  list->sort = column;
  /* Whoever sorts wants to see the top. */
  list->key = column == PT_OWN_ORDER ? list->key : 0;
  ui->page = PT_PAGE_NONE;
  pt_ui_outdate (ui);
}

void
pt_browse_choose_sort (PtUi *ui, int unused)
{
  const PtList *list = current_list (ui);
  PtMenu *menu = pt_menu_new ("Sort by", NULL);

  pt_menu_add (menu, 0, PT_OWN_ORDER, "(%s)", list->pane->order);
  for (int i = 0; i < list->pane->n_columns; i++) {
    if (list->pane->columns[i].draw == pt_cell_history ||
        !(i == list->sort || (list->seen & (guint32) 1 << i)))
      continue;
    if (i == list->sort)
      menu->selected = (int) menu->items->len;
    pt_menu_add (menu, 0, i, "%s", pt_column_title (&list->pane->columns[i]));
  }
  pt_ui_open_menu (ui, menu, sort_by);
}

void
pt_browse_toggle_order (PtUi *ui, int unused)
{
  const PtList *list = current_list (ui);
  const PtColumn *columns = list->pane->columns;
  int main = PT_OWN_ORDER;

  for (int i = 0; list->sort == PT_OWN_ORDER && i < list->pane->n_columns; i++) {
    if (!columns[i].text && (main < 0 || columns[i].priority > columns[main].priority))
      main = i;
  }
  sort_by (ui, main);
}

void
pt_browse_invert (PtUi *ui, int unused)
{
  if (current_list (ui)->sort == PT_OWN_ORDER)
    pt_ui_say (ui, PT_SAY_HINT, "This pane is not sorted; F6 sorts it.");
  else
    sort_by (ui, current_list (ui)->sort);
}

static gboolean
is_wanted (const PtList *list, int column)
{
  guint32 bit = (guint32) 1 << column;

  return (list->pinned & bit) || (list->columns[column].width > 0 && !(list->hidden & bit));
}

static void open_columns (PtUi *ui, int selected);

static void
toggle_column (PtUi *ui, int column)
{
  PtList *list = current_list (ui);
  guint32 bit = column == RESET_COLUMNS ? G_MAXUINT32 : (guint32) 1 << column;
  gboolean wanted = column != RESET_COLUMNS && is_wanted (list, column);

  list->pinned &= ~bit;
  list->hidden &= ~bit;
  if (column != RESET_COLUMNS) {
    *(wanted ? &list->hidden : &list->pinned) |= bit;
    open_columns (ui, column);
  }
}

static void
open_columns (PtUi *ui, int selected)
{
  const PtList *list = current_list (ui);
  PtMenu *menu = pt_menu_new ("Columns", NULL);

  for (int i = 0; i < list->pane->n_columns; i++) {
    if (list->pane->columns[i].draw == pt_cell_name)
      continue;
    if (i == selected)
      menu->selected = (int) menu->items->len;
    pt_menu_add (menu, 0, i, "[%c] %s", is_wanted (list, i) ? 'x' : ' ',
                 pt_column_title (&list->pane->columns[i]));
  }
  pt_menu_add (menu, 0, RESET_COLUMNS, "Let the width decide");
  pt_ui_open_menu (ui, menu, toggle_column);
}

void
pt_browse_choose_columns (PtUi *ui, int unused)
{
  ui->page = PT_PAGE_NONE;
  open_columns (ui, RESET_COLUMNS);
}

void
pt_browse_click_row (PtUi *ui, int place)
{
  int pane = place % PT_N_PANES, index = place / PT_N_PANES;

  if (pane == (int) ui->pane && current_list (ui)->key && current_list (ui)->selected == index) {
    (pt_ui_current_row (ui)->n_inside > 0 ? pt_browse_fold : pt_browse_enter) (ui, 0);
    return;
  }
  pt_ui_open_pane (ui, pane);
  pt_list_select (current_list (ui), index, 1);
  share_selection (ui);
}

void
pt_browse_click_heading (PtUi *ui, int place)
{
  pt_ui_open_pane (ui, place % PT_N_PANES);
  sort_by (ui, place / PT_N_PANES);
}
