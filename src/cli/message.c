#include "cli/message.h"

#include "model/text.h"

#include <stdio.h>

void
pt_message (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree char *printable = pt_text_make_printable (text);

  fprintf (stderr, "pipetop: %s\n", printable);
}
