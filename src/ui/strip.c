#include "ui/strip.h"

#define GAP 2

PtStripItem *
pt_strip_add (PtStrip *strip, int priority, PtStyle style, const char *format, ...)
{
  PtStripItem *item = &strip->items[strip->count];
  const char *end;
  va_list args;

  g_assert (strip->count < PT_STRIP_ITEMS);
  *item = (PtStripItem){ .style = style };
  va_start (args, format);
  g_vsnprintf (item->text, sizeof item->text, format, args);
  va_end (args);
  g_utf8_validate (item->text, -1, &end);
  item->text[end - item->text] = '\0';
  strip->slots[strip->count++] = (PtSlot){ .priority = priority };
  return item;
}

void
pt_strip_draw (PtStrip *strip, PtUi *ui, PtCanvas *canvas, PtRect line)
{
  int margin = line.width > 20, spare = line.width - 2 * margin + GAP;

  for (int i = 0; i < strip->count; i++) {
    const PtStripItem *item = &strip->items[i];

    strip->slots[i].most =
        pt_text_width (item->text) + (*item->key ? pt_text_width (item->key) + 1 : 0);
    strip->slots[i].least = MIN (strip->slots[i].most, MAX (line.width / 2, 16));
  }
  pt_layout_slots (strip->slots, strip->count, spare - GAP, GAP);
  for (int i = 0; i < strip->count; i++)
    spare -= strip->slots[i].width ? strip->slots[i].width + GAP : 0;
  for (int i = 0, x = line.x + margin; i < strip->count; i++) {
    const PtStripItem *item = &strip->items[i];

    x += i > 0 && i == strip->n_left ? spare : 0;
    if (strip->slots[i].width == 0)
      continue;

    PtRect area = { x, line.y, strip->slots[i].width, line.height };
    PtPen pen = pt_pen_in (canvas, area, 0);

    if (*item->key)
      pt_pen_printf (&pen, item->style == PT_STYLE_SELECTED ? item->style : PT_STYLE_ACCENT, "%s ",
                     item->key);
    pt_pen_name (&pen, item->style, item->text);
    if (item->deed)
      pt_ui_add_button (ui, area, item->deed, item->argument);
    x += area.width + GAP;
  }
}
