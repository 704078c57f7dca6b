/* Follows the file that takes a launched command's output. */
#pragma once

#include <glib.h>

typedef struct PtOutputTail PtOutputTail;

/* NULL if @path cannot be opened. */
PtOutputTail *pt_output_tail_new (const char *path);
void pt_output_tail_free (PtOutputTail *tail);

/* Gives @take each new line that is not blank, without colour codes and printable. Of a flood, it
 * gives only the end. A last line without its newline comes once nothing more is written. Returns
 * whether there was any. */
gboolean pt_output_tail_read (PtOutputTail *tail, void (*take) (const char *line, gpointer data),
                              gpointer data);
