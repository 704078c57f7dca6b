/* The monitor's end of a process's timeline pool. */
#pragma once

#include "feed/timeline.h"

#include <glib.h>

typedef struct PtPool PtPool;

/* Makes the tracer record from its next tick on, until the pool is freed. */
PtPool *pt_pool_open (int pid, GError **error);
/* Reads @shared, which stays the caller's. */
PtPool *pt_pool_new (PtTimelinePool *shared);
void pt_pool_free (PtPool *pool);

/* Gets a private copy of a chunk, of which @count events from @first on are new. It has at least
 * one event, though none may be new if it was cut. */
typedef void (*PtChunkFunc) (const PtTimelineChunk *chunk, guint first, guint count, gpointer data);

/* Hands over what is new, each thread's in order. */
void pt_pool_read (PtPool *pool, PtChunkFunc func, gpointer data);

/* How many events the tracer has dropped so far. */
guint64 pt_pool_dropped (const PtPool *pool);
