/* The closer looks at a running session: a profile, a timeline, and --when-slower-than. It costs
 * nothing until one of them is asked for. */
#pragma once

#include "cli/session.h"
#include "model/profile.h"

typedef struct PtInspector PtInspector;

/* Both arguments must outlive it. */
PtInspector *pt_inspector_new (PtSession *session, const PtOptions *options);
void pt_inspector_free (PtInspector *inspector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtInspector, pt_inspector_free)

/* Takes the place of pt_session_run(), with the same handlers and result. It serves
 * --when-slower-than: slow calls, and the path of the trace that holds them, become PtEvents. A
 * trace that is open when the run ends is finished.
 *
 * Without @handlers the run is for its profile or trace alone, and fails with them. */
int pt_inspector_run (PtInspector *inspector, const PtSessionHandlers *handlers, gpointer data,
                      GError **error);

/* What to profile: a block (a bin with all that it holds), else a thread, else the process. */
typedef struct {
  int pid; /* 0 for every process of the session, those to come too */
  int tid;
  PtBlockId block;
  const char *block_name; /* in place of `block`: all blocks of this name, those to come too */
} PtProfileScope;

/* Starts sampling, in place of any earlier profile. */
gboolean pt_inspector_start_profile (PtInspector *inspector, PtProfileScope scope, GError **error);
/* A new profile of all samples so far, or NULL if none was started. It takes milliseconds: call it
 * per snapshot, not per key. */
PtProfile *pt_inspector_profile (PtInspector *inspector);
void pt_inspector_stop_profile (PtInspector *inspector);

/* Starts a Perfetto trace at @path or, if that is NULL, in a new, dated file. */
gboolean pt_inspector_start_trace (PtInspector *inspector, const char *path, GError **error);
gboolean pt_inspector_is_tracing (PtInspector *inspector);
/* Returns a line for the user: the path, what the trace holds and what it lacks. */
char *pt_inspector_finish_trace (PtInspector *inspector, GError **error);

/* After the run: such lines for the traces that were finished with it, or NULL. Print them. */
const char *pt_inspector_farewell (PtInspector *inspector);
