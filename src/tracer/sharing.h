/* The tracer's large areas of memory, and the files through which monitors share them. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* Zeroed memory, of the file @fd unless that is -1, that takes up only the pages written to, even
 * under mlockall(). It is never unmapped, so a late pointer into it is harmless. NULL on failure.
 */
gpointer pt_map_sparse (gsize size, int fd);

/* A memfd of a fixed size. A zeroed one is closed: an open one is none of the standard streams. */
typedef struct {
  int fd;
  struct stat identity;
} PtSharedFile;

gboolean pt_shared_file_create (PtSharedFile *file, const char *name, gsize size);
/* A program may close every descriptor and use the number again. */
gboolean pt_shared_file_is_ours (const PtSharedFile *file);
/* Whether a monitor holds a lock on it. */
gboolean pt_shared_file_is_locked (const PtSharedFile *file);
/* Safe in a forked child. */
void pt_shared_file_close (PtSharedFile *file);
