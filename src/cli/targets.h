/* The processes of a live run: the one that was named, or a launched command and those of its
 * descendants that stream. */
#pragma once

#include "cli/watch.h"
#include "target/launcher.h"

typedef struct {
  int pid;              /* of the named process, or of the command */
  int end_fd;           /* becomes ready when that one ends; -1 if the kernel cannot tell */
  PtLauncher *launcher; /* or NULL */
  GPtrArray *watches;   /* PtWatch */
  gboolean saw_pipeline;
  gint64 interval_start_us;

  /*< private >*/
  PtOutlet *outlet;
  char **command;
  char *name;
} PtTargets;

/* Finds the process or the program, and changes nothing yet. */
PtTargets *pt_targets_new (PtOutlet *outlet, GError **error);
/* Launches or attaches, and starts the first interval. */
gboolean pt_targets_start (PtTargets *targets, GError **error);
/* Leaves a launched command running. */
void pt_targets_free (PtTargets *targets);

PtWatch *pt_targets_find (const PtTargets *targets, int pid);

/* Opens the feeds that launched processes have announced. */
void pt_targets_accept_feeds (PtTargets *targets);
/* Forgets the processes that have had their last snapshot, and looks for new ones and new feeds. */
void pt_targets_update (PtTargets *targets);
/* Adds every process to @snapshot, and starts the next interval at @now_us. */
void pt_targets_collect (PtTargets *targets, PtSnapshot *snapshot, gint64 now_us);

gboolean pt_targets_have_ended (PtTargets *targets);
/* Whether a descendant has begun within @age_us, and so may be about to stream. */
gboolean pt_targets_have_newcomer (PtTargets *targets, gint64 age_us);
/* How the process `pid` has ended, in words and as waitpid() would give it. */
char *pt_targets_describe_end (PtTargets *targets, int *wait_status);
