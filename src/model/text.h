/* Makes text from the observed process, or from a file, safe to show. */
#pragma once

#include <glib.h>

/* Whether @text is valid UTF-8 with no control character and no direction override. */
gboolean pt_text_is_printable (const char *text);

/* A copy of @text in which each byte that is not printable is spelled \xNN. */
char *pt_text_make_printable (const char *text);

/* The same copy, in @strings. */
const char *pt_text_keep (GStringChunk *strings, const char *text);

/* Appends the @length bytes at @text without a terminal's codes for colours, titles and the like.
 */
void pt_text_append_plain (GString *out, const char *text, gsize length);

/* What a terminal would have left of a @line of a program's output, printable. "" if it is blank.
 */
char *pt_text_clean_line (const char *line);
