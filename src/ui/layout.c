#include "ui/layout.h"

#define LEAST_METER_WIDTH 19
#define BEST_METER_WIDTH 26
#define FOUR_PANES_WIDTH 150
#define FOUR_PANES_HEIGHT 40
#define PRIORITY_SPAN 20

static PtRect
take_lines (PtRect *from, int lines)
{
  PtRect taken = { from->x, from->y, from->width, lines };

  from->y += lines;
  from->height -= lines;
  return taken;
}

PtLayout
pt_layout_screen (int width, int height, int n_meters)
{
  PtLayout layout = { .body = { 0, 0, width, height } };
  int most_lines = height >= 40 ? 4 : height >= 22 ? 2 : height >= 14 ? 1 : 0;
  int most_per_line = MAX (1, width / LEAST_METER_WIDTH);
  int best_per_line = MAX (1, width / BEST_METER_WIDTH);
  int lines = MIN (most_lines, (n_meters + best_per_line - 1) / best_per_line);

  layout.meters_per_line = lines ? MIN (most_per_line, (n_meters + lines - 1) / lines) : 0;
  layout.title = take_lines (&layout.body, height >= 4);
  layout.meters = take_lines (&layout.body, lines);
  layout.verdict = take_lines (&layout.body, height >= 18 ? 2 : height >= 6);
  layout.tabs = take_lines (&layout.body, height >= 8);
  layout.body.height -= height >= 2;
  layout.footer = (PtRect){ 0, height - 1, width, height >= 2 };
  layout.fits_four = width >= FOUR_PANES_WIDTH && height >= FOUR_PANES_HEIGHT;
  return layout;
}

PtRect
pt_layout_cell (PtRect area, int columns, int rows, int gap, int index)
{
  int column = index % columns, row = index / columns;
  int left = (area.width + gap) * column / columns, top = area.height * row / rows;
  int right = (area.width + gap) * (column + 1) / columns - gap;

  return (PtRect){ area.x + left, area.y + top, MAX (0, right - left),
                   area.height * (row + 1) / rows - top };
}

static int
by_priority (gconstpointer a, gconstpointer b, gpointer data)
{
  return (*(PtSlot *const *) b)->priority - (*(PtSlot *const *) a)->priority;
}

void
pt_layout_slots (PtSlot *slots, guint count, int width, int gap)
{
  g_autofree PtSlot **order = g_new (PtSlot *, count);
  int left = width + gap, lowest = G_MININT;

  for (guint i = 0; i < count; i++)
    order[i] = &slots[i];
  g_qsort_with_data (order, (int) count, sizeof *order, by_priority, NULL);
  for (guint i = 0; i < count; i++) {
    int least = i == 0 ? CLAMP (width, 0, order[i]->least) : order[i]->least;

    gboolean fits = least + gap <= left;

    /* A gap is filled only by something of about the same worth. */
    lowest = fits ? lowest : MAX (lowest, order[i]->priority - PRIORITY_SPAN);
    order[i]->width = fits && order[i]->priority >= lowest ? least : 0;
    left -= order[i]->width ? least + gap : 0;
  }
  for (guint i = 0; i < count; i++) {
    int more = order[i]->width ? CLAMP (order[i]->most - order[i]->width, 0, left) : 0;

    order[i]->width += more;
    left -= more;
  }
}

int
pt_layout_scroll (int first, int selected, int count, int height)
{
  first = MAX (first, selected - height + 1);
  first = MIN (first, MIN (selected, count - height));
  return MAX (first, 0);
}

gboolean
pt_rect_contains (PtRect rect, int x, int y)
{
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}
