/* Takes a launched command's output while the screen is up.
 *
 * It goes to a nameless file in memory: unlike a pipe, that neither blocks the command nor sends it
 * SIGPIPE, whatever becomes of pipetop. A small process, pipetop-trim, frees all but the last
 * PT_CAPTURE_KEPT_BYTES, which then read as NULs, and ends when the last writer has gone. */
#pragma once

#include <glib.h>

#define PT_CAPTURE_KEPT_BYTES (1 << 20)

typedef struct {
  int fd;
  char *path; /* opens the file while the capture exists */
} PtCapture;

/* The caller gives *@writer_fd to the command and closes it. */
PtCapture *pt_capture_new (int *writer_fd, GError **error);
void pt_capture_free (PtCapture *capture);

/* The last @n_lines that are not blank, made printable. */
char **pt_capture_tail (const PtCapture *capture, guint n_lines);
