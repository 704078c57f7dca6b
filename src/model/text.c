#include "model/text.h"

/* The length of the printable character at @at, or 0. */
static gsize
printable_length (const char *at)
{
  if (g_ascii_isprint (*at))
    return 1;

  gunichar c = g_utf8_get_char_validated (at, -1);
  gboolean breaks_or_reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  gboolean forbidden_in_xml = c == 0xfffe || c == 0xffff;

  if (!g_unichar_validate (c) || g_unichar_iscntrl (c) || breaks_or_reorders || forbidden_in_xml)
    return 0;
  return (gsize) (g_utf8_next_char (at) - at);
}

gboolean
pt_text_is_printable (const char *text)
{
  for (gsize length; *text; text += length) {
    length = printable_length (text);
    if (length == 0)
      return FALSE;
  }
  return TRUE;
}

char *
pt_text_make_printable (const char *text)
{
  GString *out = g_string_new (NULL);

  while (*text) {
    gsize length = printable_length (text);

    if (length > 0)
      g_string_append_len (out, text, (gssize) length);
    else
      g_string_append_printf (out, "\\x%02x", (guchar) *text);
    text += MAX (length, 1);
  }
  return g_string_free (out, FALSE);
}
