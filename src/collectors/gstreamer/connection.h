/* Opens another process's feed, and makes its tracer measure. */
#pragma once

#include "feed/feed.h"

#include <glib.h>
#include <sys/types.h>

typedef struct {
  PtFeed *feed; /* the process may change any byte of it at any moment */
  int fd;       /* holds the lock that tells the tracer that it is watched */
  int pid;
  ino_t inode;
  gint64 clock_offset_ns; /* the process's monotonic clock less ours */
} PtConnection;

/* NULL without an error if the process has no feed. */
PtConnection *pt_connection_open (int pid, GError **error);
void pt_connection_free (PtConnection *connection);

/* Returns whether the tracer answered within @wait_ms. */
gboolean pt_connection_ring (PtConnection *connection, int wait_ms);

/* TRUE once the process has given the feed up, as it does in exec. */
gboolean pt_connection_is_abandoned (const PtConnection *connection);

/* Now, by the process's clock. */
guint64 pt_connection_now_ns (const PtConnection *connection);
