#include "ui/menu.h"

#include "model/snapshot.h"

#define TEXT_WIDTH 74
#define KEY_WIDTH 3
#define WHOLE_LABEL_LINES 5

static void
clear_item (gpointer item)
{
  g_free (((PtMenuItem *) item)->label);
}

PtMenu *
pt_menu_new (const char *title, const char *text)
{
  PtMenu *menu = g_new0 (PtMenu, 1);

  menu->title = g_strdup (title);
  menu->text = g_strdup (text);
  menu->items = g_array_new (FALSE, FALSE, sizeof (PtMenuItem));
  g_array_set_clear_func (menu->items, clear_item);
  return menu;
}

void
pt_menu_free (PtMenu *menu)
{
  g_free (menu->title);
  g_free (menu->text);
  g_free (menu->heading);
  g_array_unref (menu->items);
  g_free (menu);
}

void
pt_menu_add (PtMenu *menu, int key, int value, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  PtMenuItem item = { key, value, g_strdup_vprintf (format, args) };
  va_end (args);
  g_array_append_val (menu->items, item);
}

PtMenuResult
pt_menu_press (PtMenu *menu, PtPress press, int *value)
{
  int count = (int) menu->items->len;
  int chosen = press.key == PT_KEY_ENTER || press.key == ' ' ? menu->selected : -1;

  for (int i = 0; i < count; i++) {
    if (g_array_index (menu->items, PtMenuItem, i).key == press.key)
      chosen = i;
  }
  if (press.key == PT_KEY_CLICK && pt_rect_contains (menu->list, press.x, press.y))
    chosen = menu->first + press.y - menu->list.y;
  if (chosen >= 0 && chosen < count) {
    menu->selected = chosen;
    *value = g_array_index (menu->items, PtMenuItem, chosen).value;
    return PT_MENU_CHOSEN;
  }
  menu->selected += pt_key_lines (press.key, menu->list.height);
  menu->selected = CLAMP (menu->selected, 0, count - 1);
  return press.key == PT_KEY_ESCAPE || press.key == 'q' || press.key == PT_KEY_F (10)
             ? PT_MENU_CANCELLED
             : PT_MENU_OPEN;
}

static void
draw_edge (PtPen pen, gunichar left, const char *label, gunichar right)
{
  pt_pen_put (&pen, PT_STYLE_ACCENT, left);

  PtPen middle = pt_pen_take (&pen, MAX (0, pen.end - pen.x - 1));

  pt_pen_put (&middle, PT_STYLE_ACCENT, L'─');
  pt_pen_printf (&middle, left == L'┌' ? PT_STYLE_BOLD : PT_STYLE_DIM, " %s ", label);
  while (middle.x < middle.end)
    pt_pen_put (&middle, PT_STYLE_ACCENT, L'─');
  pt_pen_put (&pen, PT_STYLE_ACCENT, right);
}

/* Draws a frame around an area of about this size, and returns the area. */
static PtRect
draw_box (const PtMenu *menu, PtCanvas *canvas, int width, int height)
{
  if (canvas->height < 5 || canvas->width < 12) {
    pt_canvas_reset (canvas, canvas->width, canvas->height);
    return (PtRect){ 0, 0, canvas->width, canvas->height };
  }
  height = MIN (height + 2, canvas->height);

  PtRect box = { (canvas->width - width - 4) / 2, (canvas->height - height) / 2, width + 4,
                 height };

  pt_canvas_fill (canvas, box, L'│', PT_STYLE_ACCENT);
  pt_canvas_fill (canvas, (PtRect){ box.x + 1, box.y, width + 2, height }, ' ', PT_STYLE_PLAIN);
  draw_edge (pt_pen_in (canvas, box, 0), L'┌', menu->title, L'┐');
  draw_edge (pt_pen_in (canvas, box, height - 1), L'└', "Enter chooses, Esc closes", L'┘');
  return (PtRect){ box.x + 2, box.y + 1, width, height - 2 };
}

static void
draw_items (PtMenu *menu, PtCanvas *canvas)
{
  menu->first =
      pt_layout_scroll (menu->first, menu->selected, (int) menu->items->len, menu->list.height);
  for (int line = 0; line < menu->list.height; line++) {
    const PtMenuItem *item = &g_array_index (menu->items, PtMenuItem, menu->first + line);
    PtPen pen = pt_pen_in (canvas, menu->list, line);

    if (item->key) {
      PtPen key = pt_pen_take (&pen, KEY_WIDTH);

      pt_pen_text (&key, PT_STYLE_BOLD, pt_key_name (item->key).text);
    }
    pt_pen_text (&pen, PT_STYLE_PLAIN, item->label);
    if (menu->first + line == menu->selected)
      pt_canvas_restyle (canvas, (PtRect){ menu->list.x, pen.y, menu->list.width, 1 },
                         PT_STYLE_SELECTED);
  }
}

/* Labels that are cut may differ only in what is cut off. */
static void
draw_whole_label (const PtMenu *menu, PtCanvas *canvas, PtRect area)
{
  const char *text = g_array_index (menu->items, PtMenuItem, menu->selected).label;

  for (int line = 0; text && line < area.height; line++) {
    PtPen pen = pt_pen_in (canvas, area, line);

    text = pt_pen_words (&pen, PT_STYLE_DIM, text);
  }
}

void
pt_menu_draw (PtMenu *menu, PtCanvas *canvas)
{
  int width = MAX (30, menu->text ? MIN (pt_text_width (menu->text), TEXT_WIDTH) : 0);
  int count = (int) menu->items->len;

  PT_EACH (PtMenuItem, item, menu->items)
    width = MAX (width, pt_text_width (item->label) + (item->key ? KEY_WIDTH : 0));
  int below = width > canvas->width - 4 && canvas->height >= 16 ? 1 + WHOLE_LABEL_LINES : 0;

  width = MAX (1, MIN (width, canvas->width - 4));

  int above = (menu->text ? pt_text_height (menu->text, width) + 1 : 0) + (menu->heading != NULL);
  PtRect area = draw_box (menu, canvas, width, above + count + below);
  int line = 0;

  area.height = MIN (area.height - below, above + count);
  if (below)
    draw_whole_label (menu, canvas,
                      (PtRect){ area.x, area.y + area.height + 1, area.width, below - 1 });
  above = CLAMP (area.height - MIN (count, 2), 0, above);
  for (const char *text = menu->text; text && line < above; line++) {
    PtPen pen = pt_pen_in (canvas, area, line);

    text = pt_pen_words (&pen, PT_STYLE_PLAIN, text);
  }
  if (menu->heading && line < above) {
    PtPen pen = pt_pen_in (canvas, area, above - 1);

    pt_pen_printf (&pen, PT_STYLE_HEADING, "%-*s", area.width, menu->heading);
  }
  menu->list = (PtRect){ area.x, area.y + above, area.width, MIN (count, area.height - above) };
  draw_items (menu, canvas);
}
