/* A grid of styled characters. Everything draws on one, and only ui/terminal knows curses. */
#pragma once

#include "ui/layout.h"

typedef enum {
  PT_STYLE_PLAIN,
  PT_STYLE_DIM,
  PT_STYLE_BOLD,
  PT_STYLE_ACCENT,
  PT_STYLE_GOOD,
  PT_STYLE_WARN,
  PT_STYLE_BAD,
  PT_STYLE_HEADING,
  PT_STYLE_QUIET_HEADING, /* of a pane that does not take the keys */
  PT_STYLE_SELECTED,
  PT_N_STYLES
} PtStyle;

typedef struct {
  gunichar character; /* 0 in the right half of a wide one */
  gunichar mark;      /* a combining one, or 0 */
  PtStyle style;
} PtCell;

typedef struct {
  int width, height;
  gboolean ascii; /* lines, bars and arrows become ASCII, and other characters '?' */
  PtCell *cells;
} PtCanvas;

/* Blanks it at this size. A zeroed canvas is valid; free `cells` in the end. */
void pt_canvas_reset (PtCanvas *canvas, int width, int height);
void pt_canvas_fill (PtCanvas *canvas, PtRect area, gunichar character, PtStyle style);
void pt_canvas_restyle (PtCanvas *canvas, PtRect area, PtStyle style);

/* Writes along one line, and drops whatever falls at or after `end` or off the canvas. All text is
 * valid UTF-8. */
typedef struct {
  PtCanvas *canvas;
  int x, y, end;
} PtPen;

/* A pen for line @line of @area; it writes nothing if there is no such line. */
PtPen pt_pen_in (PtCanvas *canvas, PtRect area, int line);
/* Moves @pen on by @width cells, and returns a pen for them. */
PtPen pt_pen_take (PtPen *pen, int width);

void pt_pen_put (PtPen *pen, PtStyle style, gunichar character);
void pt_pen_text (PtPen *pen, PtStyle style, const char *text);
void pt_pen_printf (PtPen *pen, PtStyle style, const char *format, ...) G_GNUC_PRINTF (3, 4);
void pt_pen_right (PtPen *pen, PtStyle style, const char *text);
/* If @text does not fit, leaves out its middle: names differ at either end. */
void pt_pen_name (PtPen *pen, PtStyle style, const char *text);
/* Writes the words of @text that fit, and returns the rest, or NULL. */
const char *pt_pen_words (PtPen *pen, PtStyle style, const char *text);

/* In cells, by the locale. */
int pt_text_width (const char *text);
/* How many lines pt_pen_words() makes of @text. */
int pt_text_height (const char *text, int width);
