/* Where a session's source hands in its snapshots and says how the run ends. */
#pragma once

#include "cli/session.h"
#include "export/writer.h"

typedef struct {
  const PtOptions *options;
  gboolean for_screen;
  PtSessionHandlers handlers;
  gpointer data;
  PtHistory history;
  PtWriter *recording; /* or NULL, as is the next */
  PtWriter *metrics;
  double written_s; /* the newest time that they were given */
  int n_delivered;
  gboolean done; /* the loop is to return */
  int status;
  GError *error;
} PtOutlet;

/* Opens the files of --record and --metrics. */
gboolean pt_outlet_open (PtOutlet *outlet, GError **error);
/* Finishes those files; a failure goes to `error`. */
void pt_outlet_close (PtOutlet *outlet);

/* Puts @snapshot in the history, and derives its findings unless it has them. */
void pt_outlet_keep (PtOutlet *outlet, PtSnapshot *snapshot, gboolean has_findings);
/* Gives the newest snapshot to the files and to the command, and counts it for -n. */
void pt_outlet_publish (PtOutlet *outlet);
/* Lets the command annotate @snapshot, then does both. */
void pt_outlet_deliver (PtOutlet *outlet, PtSnapshot *snapshot, gboolean has_findings);

/* The source has ended. That ends the run, unless it is the screen's. */
void pt_outlet_end (PtOutlet *outlet, const char *how);
/* Ends the run with @error, which it takes. The first one is kept. */
void pt_outlet_fail (PtOutlet *outlet, GError *error);
