#include "ui/list.h"

#include "ui/cells.h"

#include <string.h>

#define BIT(column) ((guint32) 1 << (column))
#define MOST_TEXT_WIDTH 100

void
pt_list_init (PtList *list, const PtPane *pane)
{
  g_assert (pane->n_columns <= PT_MAX_COLUMNS);
  *list = (PtList){ .pane = pane,
                    .sort = pt_pane_find_column (pane, pane->sort),
                    .rows = g_ptr_array_new (),
                    .selected = -1 };
}

void
pt_list_clear (PtList *list)
{
  g_clear_pointer (&list->rows, g_ptr_array_unref);
}

static const PtRow *
row_at (const PtList *list, int index)
{
  return index >= 0 && index < (int) list->rows->len ? list->rows->pdata[index] : NULL;
}

typedef struct {
  double value;
  const PtRow *row;
} Ranked;

/* Figures fall and ids rise. The unknown come last either way. */
static int
by_value (gconstpointer a, gconstpointer b, gpointer data)
{
  return pt_compare_falling (((const Ranked *) a)->value, ((const Ranked *) b)->value);
}

static int
by_text (gconstpointer a, gconstpointer b, gpointer data)
{
  const PtList *list = data;
  const char *x = list->pane->columns[list->sort].text (((const Ranked *) a)->row);
  const char *y = list->pane->columns[list->sort].text (((const Ranked *) b)->row);

  if (!x || !y)
    return !x - !y;
  return list->reversed ? g_ascii_strcasecmp (y, x) : g_ascii_strcasecmp (x, y);
}

static void
sort_run (PtList *list, gpointer *rows, int count)
{
  const PtColumn *column = &list->pane->columns[list->sort];
  double sign = list->reversed != (column->draw == pt_cell_id) ? -1 : 1;
  g_autofree Ranked *ranked = g_new (Ranked, count);

  for (int i = 0; i < count; i++) {
    double value = column->text ? 0 : sign * pt_column_value (column, rows[i]);

    ranked[i] = (Ranked){ value, rows[i] };
  }
  g_qsort_with_data (ranked, count, sizeof *ranked, column->text ? by_text : by_value, list);
  for (int i = 0; i < count; i++)
    rows[i] = (gpointer) ranked[i].row;
}

static void
sort_rows (PtList *list)
{
  for (int start = 0, end = 0; start < (int) list->rows->len; start = ++end) {
    while (row_at (list, end) && row_at (list, end)->kind != PT_ROW_HEADING)
      end++;
    sort_run (list, list->rows->pdata + start, end - start);
  }
}

static int
indent_of (const PtRow *row)
{
  return (row->branch ? 2 * (int) strlen (row->branch) : 0) + (row->kind == PT_ROW_INPUT ? 3
                                                               : row->n_inside > 0       ? 2
                                                                                         : 0);
}

/* Widths only grow and columns only come, so that the list keeps still. */
static void
measure_column (PtList *list, int place)
{
  const PtColumn *column = &list->pane->columns[place];
  gboolean needs_largest = column->draw == pt_cell_share ||
                           (column->draw == pt_cell_history && column->track == PT_TRACK_LOAD);

  list->largest[place] = 0;
  for (guint i = 0; i < list->rows->len; i++) {
    const PtRow *row = list->rows->pdata[i];

    if (row->kind == PT_ROW_HEADING)
      continue;
    if (column->text) {
      const char *text = column->text (row);
      int width = text ? pt_text_width (text) : 0;

      width += column->draw == pt_cell_name ? indent_of (row) : 0;
      list->text_widths[place] = MAX (list->text_widths[place], MIN (width, MOST_TEXT_WIDTH));
      list->seen |= text ? BIT (place) : 0;
    } else if (pt_known (pt_column_value (column, row))) {
      list->seen |= BIT (place);
      list->largest[place] = fmax (list->largest[place], pt_column_value (column, row));
    }
    if (!column->text && !needs_largest && (list->seen & BIT (place)))
      return;
  }
}

gboolean
pt_list_select_key (PtList *list, guint64 key)
{
  for (guint i = 0; i < list->rows->len; i++) {
    if (row_at (list, (int) i)->key == key) {
      list->selected = (int) i;
      list->key = key;
      return TRUE;
    }
  }
  return FALSE;
}

static int
nearest_selectable (const PtList *list, int index, int direction)
{
  index = CLAMP (index, 0, (int) list->rows->len - 1);
  for (int turn = 0; turn < 2; turn++, direction = -direction) {
    for (int i = index; row_at (list, i); i += direction) {
      if (row_at (list, i)->kind != PT_ROW_HEADING)
        return i;
    }
  }
  return -1;
}

void
pt_list_arrange (PtList *list)
{
  int line = list->selected - list->first;

  if (list->sort != PT_OWN_ORDER)
    sort_rows (list);
  for (int i = 0; i < list->pane->n_columns; i++)
    measure_column (list, i);
  if (list->key && pt_list_select_key (list, list->key)) {
    /* A row that has moved out of sight takes the view with it. */
    if (list->selected < list->first || list->selected >= list->first + list->area.height - 1)
      list->first = list->selected - line;
  } else {
    list->selected = nearest_selectable (list, list->key ? list->selected : 0, 1);
  }
}

const PtRow *
pt_list_selection (const PtList *list)
{
  return row_at (list, list->selected);
}

void
pt_list_select (PtList *list, int index, int direction)
{
  list->selected = nearest_selectable (list, index, direction);
  list->key = list->selected < 0 ? 0 : pt_list_selection (list)->key;
}

static void
place_columns (PtList *list, PtRect line)
{
  PtSlot slots[PT_MAX_COLUMNS];
  int places[PT_MAX_COLUMNS], count = 0;

  for (int i = 0; i < list->pane->n_columns; i++) {
    const PtColumn *column = &list->pane->columns[i];
    gboolean asked = i == list->sort || (list->pinned & BIT (i));
    gboolean useful = column->priority >= PT_PRIORITY_ALWAYS || (list->seen & BIT (i));
    int title = pt_text_width (pt_column_title (column));
    PtSlot slot = { MAX (title, column->width), column->most, column->priority, 0 };

    list->columns[i] = (PtRect){ 0 };
    if (column->priority < 100 && !asked && (!useful || (list->hidden & BIT (i))))
      continue;
    if (column->text) {
      slot.most = MAX (title + (i == list->sort), list->text_widths[i]);
      slot.least = MIN (slot.most, MAX (8, line.width * column->width / 100));
    }
    /* Each cell of a history changes in each interval, which a slow link must carry. */
    if (column->draw == pt_cell_history)
      slot.most = MIN (slot.most, (line.width - 40) / 4);
    slot.priority = asked ? MAX (slot.priority, 99) : slot.priority;
    places[count] = i;
    slots[count++] = slot;
  }
  pt_layout_slots (slots, count, line.width, 1);

  int spare = line.width + 1;

  for (int i = 0; i < count; i++)
    spare -= slots[i].width ? slots[i].width + 1 : 0;
  for (int i = 0, x = line.x; i < count; i++) {
    list->columns[places[i]] = (PtRect){ x, line.y, slots[i].width, 1 };
    x += slots[i].width ? slots[i].width + (spare >= count ? 2 : 1) : 0;
  }
}

static void
draw_headings (const PtList *list, PtCanvas *canvas, PtRect line, PtStyle style)
{
  pt_canvas_fill (canvas, line, ' ', style);
  for (int i = 0; i < list->pane->n_columns; i++) {
    const PtColumn *column = &list->pane->columns[i];
    PtPen pen = pt_pen_in (canvas, list->columns[i], 0);

    if (list->columns[i].width == 0)
      continue;
    (pt_column_is_figure (column) ? pt_pen_right : pt_pen_text) (&pen, style,
                                                                 pt_column_title (column));
    if (i == list->sort) {
      gboolean rises = list->reversed != (column->text || column->draw == pt_cell_id);

      pen.end = MIN (pen.end + 1, line.x + line.width);
      pt_pen_put (&pen, style, rises ? L'△' : L'▽');
      if (style == PT_STYLE_HEADING)
        pt_canvas_restyle (canvas, list->columns[i], PT_STYLE_SELECTED);
    }
  }
}

static void
draw_row (const PtList *list, PtPen *line, const PtRow *row, const PtSeries *series)
{
  if (row->device && row->device->note)
    pt_pen_put (line, PT_STYLE_WARN, '*');
  else
    pt_pen_put (line, row->at_fault ? PT_STYLE_BAD : PT_STYLE_PLAIN, row->at_fault ? '!' : ' ');
  if (row->kind == PT_ROW_HEADING) {
    pt_pen_name (line, PT_STYLE_ACCENT, row->name);
    return;
  }
  for (int i = 0; i < list->pane->n_columns; i++) {
    PtRect column = list->columns[i];
    PtPen pen = { line->canvas, column.x, line->y, column.x + column.width };
    PtSpot spot = { &list->pane->columns[i], row, series, list->largest[i],
                    list->sort == PT_OWN_ORDER && list->pane != &pt_panes[PT_PANE_QUEUES] };

    if (column.width > 0)
      pt_cell_draw (&pen, &spot);
  }
}

void
pt_list_draw (PtList *list, PtCanvas *canvas, PtRect area, const PtSeries *series, gboolean focused,
              guint64 echo)
{
  int top = area.height > 1, height = area.height - top;

  list->area = area;
  place_columns (list, (PtRect){ area.x + 1, area.y, area.width - 1, 1 });
  if (top)
    draw_headings (list, canvas, (PtRect){ area.x, area.y, area.width, 1 },
                   focused ? PT_STYLE_HEADING : PT_STYLE_QUIET_HEADING);
  /* A heading stays in view above the first row under it. */
  if (list->selected > 0 && row_at (list, list->selected - 1)->kind == PT_ROW_HEADING)
    list->first = MIN (list->first, list->selected - 1);
  list->first = pt_layout_scroll (list->first, list->selected, (int) list->rows->len, height);
  for (int i = 0; i < height && row_at (list, list->first + i); i++) {
    const PtRow *row = row_at (list, list->first + i);
    PtPen pen = pt_pen_in (canvas, area, top + i), margin = pen;

    draw_row (list, &pen, row, series);
    if (focused && list->first + i == list->selected)
      pt_canvas_restyle (canvas, (PtRect){ area.x, pen.y, area.width, 1 }, PT_STYLE_SELECTED);
    else if (!focused && row->key == echo && !row->at_fault)
      pt_pen_put (&margin, PT_STYLE_ACCENT, L'→');
  }
}
