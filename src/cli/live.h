/* The live source of a session: a running process, or a launched command and its descendants. */
#pragma once

#include "cli/watch.h"
#include "target/launcher.h"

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
/* A GPtrArray of PtWatch; empty once the source has ended. */
const GPtrArray *pt_live_watches (const PtLive *live);
PtWatch *pt_live_find_watch (const PtLive *live, int pid);
/* NULL unless a command was launched. */
const PtLauncher *pt_live_launcher (const PtLive *live);
