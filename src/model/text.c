#include "model/text.h"

#include <string.h>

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

const char *
pt_text_keep (GStringChunk *strings, const char *text)
{
  g_autofree char *printable = pt_text_is_printable (text) ? NULL : pt_text_make_printable (text);

  return g_string_chunk_insert (strings, printable ? printable : text);
}

/* What follows the code whose escape character is just before @at. */
static const char *
skip_code (const char *at, const char *end)
{
  if (at < end && *at == ']') {
    while (at < end && *at != '\a' && *at != '\033')
      at++;
    return at + (at < end && *at == '\a');
  }

  /* Parameters and intermediate bytes, then one final byte. */
  char last_inner = at < end && *at == '[' ? '?' : '/';

  for (at += last_inner == '?'; at < end && *at >= ' ' && *at <= last_inner;)
    at++;
  return at + (at < end && g_ascii_isgraph (*at));
}

void
pt_text_append_plain (GString *out, const char *text, gsize length)
{
  const char *end = text + length;

  for (const char *escape; (escape = memchr (text, '\033', end - text));
       text = skip_code (escape + 1, end))
    g_string_append_len (out, text, escape - text);
  g_string_append_len (out, text, end - text);
}

char *
pt_text_clean_line (const char *line)
{
  g_autoptr (GString) plain = g_string_new (NULL);

  pt_text_append_plain (plain, line, strlen (line));

  char *rewritten = strrchr (g_strchomp (plain->str), '\r');

  return pt_text_make_printable (g_strdelimit (rewritten ? rewritten + 1 : plain->str, "\t", ' '));
}
