#include "ui/canvas.h"

#include <string.h>
#include <wchar.h>

#define ELLIPSIS L'…'

static int
width_of (gunichar character)
{
  int width = character < 0x80 ? 1 : wcwidth ((wchar_t) character);

  return width < 0 ? 1 : width;
}

static gunichar
to_ascii (gunichar character)
{
  static const wchar_t drawn[] = L"▁▂▃▄▅▆▇█░│├└┌┐┘─▸▾→←…°·△▽";
  static const char plain[] = "_.-~=*##.|+`++'->v><~ -^v";
  const wchar_t *at = wcschr (drawn, (wchar_t) character);

  G_STATIC_ASSERT (G_N_ELEMENTS (drawn) == G_N_ELEMENTS (plain));
  return at ? (gunichar) plain[at - drawn] : '?';
}

void
pt_canvas_reset (PtCanvas *canvas, int width, int height)
{
  if (width != canvas->width || height != canvas->height)
    canvas->cells = g_renew (PtCell, canvas->cells, (gsize) width * height);
  canvas->width = width;
  canvas->height = height;
  for (int i = 0; i < width * height; i++)
    canvas->cells[i] = (PtCell){ .character = ' ' };
}

void
pt_canvas_fill (PtCanvas *canvas, PtRect area, gunichar character, PtStyle style)
{
  for (int line = 0; line < area.height; line++) {
    for (PtPen pen = pt_pen_in (canvas, area, line); pen.x < pen.end;)
      pt_pen_put (&pen, style, character);
  }
}

static PtCell *
cell_at (const PtCanvas *canvas, int x, int y)
{
  gboolean inside = x >= 0 && x < canvas->width && y >= 0 && y < canvas->height;

  return inside ? &canvas->cells[y * canvas->width + x] : NULL;
}

void
pt_canvas_restyle (PtCanvas *canvas, PtRect area, PtStyle style)
{
  for (int i = 0; area.width > 0 && i < area.width * area.height; i++) {
    PtCell *cell = cell_at (canvas, area.x + i % area.width, area.y + i / area.width);

    if (cell)
      cell->style = style;
  }
}

PtPen
pt_pen_in (PtCanvas *canvas, PtRect area, int line)
{
  return (PtPen){ canvas, area.x, line >= 0 && line < area.height ? area.y + line : -1,
                  area.x + area.width };
}

PtPen
pt_pen_take (PtPen *pen, int width)
{
  PtPen part = { pen->canvas, pen->x, pen->y, MIN (pen->end, pen->x + width) };

  pen->x += width;
  return part;
}

/* Blanks the wide character, if any, that lies across the left edge of this cell. */
static void
cut_before (PtCanvas *canvas, int x, int y)
{
  PtCell *cell = cell_at (canvas, x, y);

  if (cell && !cell->character)
    cell[-1] = cell[0] = (PtCell){ .character = ' ', .style = cell->style };
}

void
pt_pen_put (PtPen *pen, PtStyle style, gunichar character)
{
  int width = width_of (character), x = pen->x;
  PtCell *cell = cell_at (pen->canvas, x, pen->y);

  pen->x += width;
  if (!cell || pen->x > MIN (pen->end, pen->canvas->width))
    return;
  if (width == 0) {
    if (x > 0 && !pen->canvas->ascii)
      cell[cell[-1].character ? -1 : -2].mark = character;
    return;
  }
  cut_before (pen->canvas, x, pen->y);
  cut_before (pen->canvas, pen->x, pen->y);
  if (character < 0x80 ? g_ascii_iscntrl (character)
                       : pen->canvas->ascii || wcwidth ((wchar_t) character) < 0)
    character = to_ascii (character);
  cell[0] = (PtCell){ .character = character, .style = style };
  if (width == 2)
    cell[1] = (PtCell){ .character = character < 0x80 ? character : 0, .style = style };
}

/* Writes up to @end, or to the NUL if that is NULL. */
static void
put_part (PtPen *pen, PtStyle style, const char *text, const char *end)
{
  for (; *text && text != end && pen->x <= pen->end; text = g_utf8_next_char (text))
    pt_pen_put (pen, style, g_utf8_get_char (text));
}

void
pt_pen_text (PtPen *pen, PtStyle style, const char *text)
{
  put_part (pen, style, text, NULL);
}

void
pt_pen_printf (PtPen *pen, PtStyle style, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  pt_pen_text (pen, style, text);
}

void
pt_pen_right (PtPen *pen, PtStyle style, const char *text)
{
  int x = pen->end - pt_text_width (text);

  pen->x = MAX (pen->x, x);
  pt_pen_text (pen, style, text);
}

/* The end of the longest start of @text that is at most @width wide. */
static const char *
skip_width (const char *text, int width)
{
  for (; *text; text = g_utf8_next_char (text)) {
    width -= width_of (g_utf8_get_char (text));
    if (width < 0)
      break;
  }
  return text;
}

void
pt_pen_name (PtPen *pen, PtStyle style, const char *text)
{
  int room = pen->end - pen->x, width = pt_text_width (text);

  if (width <= room || room < 5) {
    pt_pen_text (pen, style, text);
    return;
  }
  put_part (pen, style, text, skip_width (text, room - 1 - room / 3));
  pt_pen_put (pen, style, ELLIPSIS);

  const char *tail = skip_width (text, width - (pen->end - pen->x));

  pt_pen_text (pen, style,
               pt_text_width (tail) > pen->end - pen->x ? g_utf8_next_char (tail) : tail);
}

/* Where the first line of @text ends. Unless it is empty, it holds one character at least. */
static const char *
line_end (const char *text, int width)
{
  const char *end = skip_width (text, width);

  if (!*end)
    return end;
  for (const char *space = end; space > text; space--) {
    if (*space != ' ')
      continue;
    /* A word that no line can hold may as well start on this one. */
    if (skip_width (space + 1, width) >= strchrnul (space + 1, ' '))
      return space;
    break;
  }
  return end == text ? g_utf8_next_char (text) : end;
}

static const char *
next_line (const char *end)
{
  end += strspn (end, " ");
  return *end ? end : NULL;
}

const char *
pt_pen_words (PtPen *pen, PtStyle style, const char *text)
{
  const char *end = line_end (text, pen->end - pen->x);

  put_part (pen, style, text, end);
  return next_line (end);
}

int
pt_text_width (const char *text)
{
  int width = 0;

  for (; *text; text = g_utf8_next_char (text))
    width += (guchar) *text < 0x80 ? 1 : width_of (g_utf8_get_char (text));
  return width;
}

int
pt_text_height (const char *text, int width)
{
  int height = 0;

  for (; text; text = next_line (line_end (text, width)))
    height++;
  return height;
}
