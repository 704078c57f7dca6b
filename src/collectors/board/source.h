/* One format on this machine: finds its files, and reads them on a thread of its own, because a
 * driver may take long to answer, or never do. */
#pragma once

#include "collectors/board/probe.h"

typedef struct PtBoardSource PtBoardSource;

PtBoardSource *pt_board_source_new (const PtBoardFormat *format);
/* Does not wait for a reading in progress. */
void pt_board_source_free (PtBoardSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtBoardSource, pt_board_source_free)

/* Looks for the format's files again. Returns whether they, or its driver, are there. */
gboolean pt_board_source_discover (PtBoardSource *source);

/* Begins a reading, unless one is in progress. It keeps a reference to @pids (of int). */
void pt_board_source_start (PtBoardSource *source, GArray *pids);

/* Merges the newest rows into @snapshot. It waits for the reading until @deadline_us, by the
 * monotonic clock, unless the last one took longer than is left. */
void pt_board_source_finish (PtBoardSource *source, gint64 deadline_us, PtSnapshot *snapshot);
