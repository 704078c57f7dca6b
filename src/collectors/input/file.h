/* Opens the file, pipe or standard input that a reader is given. */
#pragma once

#include <glib.h>

typedef struct {
  char *name; /* printable, for messages */
  int fd;
  gboolean is_regular;
  goffset size; /* as it was opened */
} PtInputFile;

/* @path "-" is standard input. The error is the cause alone; it asks for @wanted, such as "the
 * log", in place of a terminal or a folder. Clear @file afterwards, on failure too. */
gboolean pt_input_file_open (PtInputFile *file, const char *path, const char *wanted,
                             GError **error);
void pt_input_file_clear (PtInputFile *file);
