/* The live source of a session: it takes a snapshot of the targets at each interval. */
#pragma once

#include "cli/targets.h"

typedef struct PtLive PtLive;

/* Finds the process or the program, and changes nothing yet. */
PtLive *pt_live_new (PtOutlet *outlet, GError **error);
/* Launches or attaches, and starts the first interval. */
gboolean pt_live_start (PtLive *live, GError **error);
/* The outlet has its handlers: from now on the main context delivers snapshots. */
void pt_live_begin (PtLive *live);
/* No more snapshots are wanted. */
void pt_live_finish (PtLive *live);
/* Stops a launched command, unless it is to be left running. */
void pt_live_free (PtLive *live);

/* pipetop has received the signal @number. */
void pt_live_interrupt (PtLive *live, int number);
void pt_live_leave_running (PtLive *live);
void pt_live_set_interval (PtLive *live, double interval_s);

PtSnapshot *pt_live_preview (PtLive *live);
/* It has no watches once the source has ended. */
const PtTargets *pt_live_targets (const PtLive *live);
