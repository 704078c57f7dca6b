/* pipetop graph: watches for a moment, then draws the pipeline. */
#include "export/graph.h"
#include "cli/command.h"
#include "cli/session.h"
#include "export/filename.h"
#include "model/error.h"

#include <unistd.h>

/* Enough for the start to be over, and for the findings to be in. */
#define SNAPSHOTS_TO_WATCH 3
#define SECONDS_TO_WATCH 2.5
/* How long a launched command gets to build its pipeline. */
#define PATIENCE_S 30

typedef struct {
  const PtOptions *options;
  PtSession *session;
  PtSnapshot *best;
  int seen;
  double seen_s;
} Watch;

/* The last whole interval with blocks makes the best picture; the end shows only the teardown. */
static int
merit (const PtSnapshot *snapshot)
{
  if (snapshot->blocks->len == 0)
    return 0;
  PT_EACH (PtFinding, finding, snapshot->findings) {
    if (finding->kind == PT_FINDING_ERROR)
      return 2;
  }
  return snapshot->partial ? 1 : 2;
}

static gboolean
has_seen_enough (const Watch *watch, const PtSnapshot *snapshot)
{
  const PtOptions *options = watch->options;
  gboolean is_a_stream = options->source == PT_SOURCE_REPLAY && g_str_equal (options->file, "-");

  if (options->count > 0 || options->duration_s > 0 ||
      (!pt_session_is_live (watch->session) && !is_a_stream))
    return FALSE;
  if (watch->seen > 0)
    return watch->seen >= SNAPSHOTS_TO_WATCH || watch->seen_s >= SECONDS_TO_WATCH;
  return !pt_session_command_is_running (watch->session) || snapshot->time_s >= PATIENCE_S;
}

static gboolean
on_snapshot (const PtSnapshot *snapshot, gpointer data, GError **error)
{
  Watch *watch = data;

  if (!watch->best || merit (snapshot) >= merit (watch->best)) {
    g_clear_pointer (&watch->best, pt_snapshot_unref);
    watch->best = pt_snapshot_ref (snapshot);
  }
  if (snapshot->blocks->len > 0) {
    watch->seen++;
    watch->seen_s += snapshot->interval_s;
  }
  if (has_seen_enough (watch, snapshot))
    pt_session_quit (watch->session, FALSE);
  return TRUE;
}

static gboolean
draw (const PtSnapshot *snapshot, const char *output, GError **error)
{
  g_autofree char *dot = pt_graph_dot (snapshot, error);

  if (!dot)
    return FALSE;

  g_autofree char *path = output ? g_strdup (output) : pt_graph_create_file (snapshot, error);

  if (!path)
    return FALSE;
  if (!pt_render (dot, path, error)) {
    if (!output)
      unlink (path);
    return FALSE;
  }
  g_print ("%s\n", path);
  return TRUE;
}

static int
run_graph (const PtOptions *options, GError **error)
{
  static const PtSessionHandlers handlers = { .snapshot = on_snapshot };

  if (options->output ? !pt_render_check (options->output, error)
                      : !pt_filename_check_writable ("pipetop-DATE.svg", error))
    return 1;

  g_autoptr (PtSession) session = pt_session_new (options, FALSE, error);

  if (!session)
    return 1;

  Watch watch = { .options = options, .session = session };
  g_autoptr (GError) failure = NULL;
  int status = pt_session_run (session, &handlers, &watch, &failure);
  g_autoptr (PtSnapshot) best = watch.best;

  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (!best)
    pt_fail (error, "There is nothing to draw: the source ended before its first snapshot");
  else if (draw (best, options->output, error))
    return status;
  return 1;
}

const PtCommand pt_command_graph = {
  .name = "graph",
  .summary = "Draw the pipeline with its figures, as .svg, .png or .dot (-o FILE)",
  .takes_source = TRUE,
  .run = run_graph,
};
