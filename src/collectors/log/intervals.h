/* Cuts the records of a log into snapshots.
 *
 * The log's clock starts at its first record. Each process has a clock of its own, which is joined
 * to the log's at that process's first record, so runs that were appended follow one another. */
#pragma once

#include "collectors/log/record.h"
#include "model/snapshot.h"

typedef struct PtLogIntervals PtLogIntervals;

/* Processes are called @name. */
PtLogIntervals *pt_log_intervals_new (const char *name, double interval_s);
void pt_log_intervals_free (PtLogIntervals *intervals);
/* Goes back to the start of the log. Blocks will have the ids that they had. */
void pt_log_intervals_rewind (PtLogIntervals *intervals);

/* Takes @record and returns NULL, or else returns a snapshot that ends before it: offer it again.
 * Sets @error if the log is past a limit. */
PtSnapshot *pt_log_intervals_offer (PtLogIntervals *intervals, PtLogRecord *record, GError **error);
/* What has been taken since the last snapshot, as a partial one; NULL if nothing has. */
PtSnapshot *pt_log_intervals_flush (PtLogIntervals *intervals);
/* Whether any record has been of a kind that pipetop reads. */
gboolean pt_log_intervals_have_begun (const PtLogIntervals *intervals);
