#include "export/dot.h"

#include <math.h>

/* Graphviz refuses a string of 16 KB, and a character may take five bytes. */
#define MAX_QUOTED_CHARS 2000

void
pt_dot_append_quoted (GString *dot, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  const char *at = valid;

  for (int count = 0; *at && count < MAX_QUOTED_CHARS; count++, at = g_utf8_next_char (at)) {
    if (*at == '\n')
      g_string_append (dot, "\\n");
    else if (*at == '&')
      g_string_append (dot, "&amp;");
    else if (*at == '"' || *at == '\\')
      g_string_append_printf (dot, "\\%c", *at);
    else
      g_string_append_unichar (dot, g_ascii_iscntrl (*at) ? '?' : g_utf8_get_char (at));
  }
  if (*at)
    g_string_append (dot, "...");
}

const char *
pt_dot_heat_colour (double heat)
{
  static const char *const colours[] = { "#ffffff", "#fff7d6", "#ffeaa8", "#ffd68a",
                                         "#ffbc78", "#ff9f70", "#fa8072" };
  const gsize last = G_N_ELEMENTS (colours) - 1;

  return colours[heat > 0 ? lround (fmin (heat, 1) * last) : 0];
}
