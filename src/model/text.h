/* Makes text from the observed process, or from a file, safe to show. */
#pragma once

#include <glib.h>

/* Whether @text is valid UTF-8 with no control character and no direction override. */
gboolean pt_text_is_printable (const char *text);

/* A copy of @text in which each byte that is not printable is spelled \xNN. */
char *pt_text_make_printable (const char *text);
