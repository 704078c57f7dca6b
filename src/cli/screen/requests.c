/* What each request of the UI does. */
#include "cli/screen/screen.h"

#include "export/filename.h"
#include "export/graph.h"
#include "model/error.h"

#include <glib/gstdio.h>

#define PERF_RECORD_S 5
#define REPLAY_HINT "To see the recording: pipetop --replay %s"

static void
announce_file (PtScreen *screen, const char *text)
{
  pt_ui_say (screen->ui, PT_SAY_NEWS, "%s", text);
  g_string_append_printf (screen->farewell, "%s\n", text);
}

/* A new file named after the process. */
static char *
create_file (const PtRequest *request, const char *extension, GError **error)
{
  const GArray *processes = request->snapshot->processes;
  const PtProcess *process = pt_snapshot_find_process (request->snapshot, request->pid);

  if (!process && processes->len > 0)
    process = &g_array_index (processes, PtProcess, 0);
  return pt_filename_create_dated (process ? process->name : NULL, extension, error);
}

static void
quit (PtScreen *screen, const PtRequest *request, GError **error)
{
  pt_session_quit (screen->session, request->flag);
}

static void
repaint (PtScreen *screen, const PtRequest *request, GError **error)
{
  pt_terminal_repaint (screen->terminal);
}

static void
set_interval (PtScreen *screen, const PtRequest *request, GError **error)
{
  if (!pt_settings_set_interval (screen->settings, request->number, error))
    return;
  pt_session_set_interval (screen->session, request->number);
  pt_ui_say (screen->ui, PT_SAY_HINT, "The interval is %g s, now and in later runs.",
             request->number);
}

static void
refresh_block (PtScreen *screen, const PtRequest *request, GError **error)
{
  pt_session_refresh_block (screen->session, request->block);
}

static void
attach (PtScreen *screen, const PtRequest *request, GError **error)
{
  pt_ui_say (screen->ui, PT_SAY_HINT, "Attaching to process %d…", request->pid);
  pt_terminal_draw (screen->terminal);
  if (pt_session_attach (screen->session, request->pid, error))
    pt_ui_say (screen->ui, PT_SAY_NEWS, "Attached to process %d.", request->pid);
}

static void
report (PtScreen *screen, const char *what, const char *path, const GError *error)
{
  g_autofree char *text = path && !error ? g_strdup_printf ("%s %s", what, path) : NULL;

  if (error)
    pt_ui_say (screen->ui, PT_SAY_FAILURE, "%s", error->message);
  else if (text)
    announce_file (screen, text);
  pt_screen_update (screen);
}

static void
graph_done (const char *path, const GError *error, gpointer screen)
{
  report (screen, "The graph is in", path, error);
}

static void
graph (PtScreen *screen, const PtRequest *request, GError **error)
{
  if (pt_graph_save_async (request->snapshot, graph_done, screen, error))
    pt_ui_say (screen->ui, PT_SAY_HINT, "Drawing the graph…");
}

static void
forget_perf_file (PtScreen *screen, gboolean failed)
{
  if (failed && screen->perf_path)
    g_unlink (screen->perf_path);
  g_clear_pointer (&screen->perf_path, g_free);
}

static void
perf_done (const char *path, const GError *error, gpointer data)
{
  PtScreen *screen = data;

  if (!screen->perf_path)
    pt_terminal_return (screen->terminal);
  report (screen, "To see what perf recorded: perf report -i", screen->perf_path, error);
  forget_perf_file (screen, error != NULL);
  g_clear_pointer (&screen->perf, pt_perf_free);
}

static gboolean
check_perf_is_idle (const PtScreen *screen, GError **error)
{
  if (screen->perf)
    pt_fail (error, "perf is still recording; wait a moment");
  return !screen->perf;
}

static void
perf_top (PtScreen *screen, const PtRequest *request, GError **error)
{
  if (!check_perf_is_idle (screen, error))
    return;
  pt_terminal_leave (screen->terminal);
  screen->perf = pt_perf_top (request->pid, request->tids, request->flag, perf_done, screen, error);
  if (!screen->perf)
    pt_terminal_return (screen->terminal);
}

static void
perf_record (PtScreen *screen, const PtRequest *request, GError **error)
{
  if (!check_perf_is_idle (screen, error) ||
      !(screen->perf_path = create_file (request, ".perf.data", error)))
    return;
  screen->perf = pt_perf_record (request->pid, request->tids, PERF_RECORD_S, screen->perf_path,
                                 perf_done, screen, error);
  if (screen->perf)
    pt_ui_say (screen->ui, PT_SAY_HINT, "perf records for %d seconds…", PERF_RECORD_S);
  else
    forget_perf_file (screen, TRUE);
}

static void
profile (PtScreen *screen, const PtRequest *request, GError **error)
{
  PtProfileScope scope = { .pid = request->pid, .tid = request->tid, .block = request->block };

  screen->profiling = pt_inspector_start_profile (screen->inspector, scope, error);
  if (screen->profiling)
    pt_ui_show_profile (screen->ui, pt_inspector_profile (screen->inspector));
}

static void
end_profile (PtScreen *screen, const PtRequest *request, GError **error)
{
  screen->profiling = FALSE;
  pt_inspector_stop_profile (screen->inspector);
}

static void
timeline (PtScreen *screen, const PtRequest *request, GError **error)
{
  if (pt_inspector_is_tracing (screen->inspector)) {
    g_autofree char *text = pt_inspector_finish_trace (screen->inspector, error);

    if (text)
      announce_file (screen, text);
  } else if (pt_inspector_start_trace (screen->inspector, NULL, error)) {
    pt_ui_say (screen->ui, PT_SAY_HINT, "Taking a timeline; T ends it.");
  }
}

static void
record (PtScreen *screen, const PtRequest *request, GError **error)
{
  g_autofree char *old = g_steal_pointer (&screen->recording_path);

  if (old) {
    if (pt_session_record (screen->session, NULL, error))
      pt_ui_say (screen->ui, PT_SAY_NEWS, REPLAY_HINT, old);
    return;
  }

  g_autofree char *path = create_file (request, ".jsonl.gz", error);

  /* The recording makes its own file, and refuses one that has appeared meanwhile. */
  if (path && g_unlink (path) == 0 && pt_session_record (screen->session, path, error)) {
    pt_ui_say (screen->ui, PT_SAY_NEWS, "Recording to %s", path);
    g_string_append_printf (screen->farewell, REPLAY_HINT "\n", path);
    screen->recording_path = g_steal_pointer (&path);
  }
}

static void
set_speed (PtScreen *screen, const PtRequest *request, GError **error)
{
  pt_session_set_speed (screen->session, request->number);
}

static void
seek (PtScreen *screen, const PtRequest *request, GError **error)
{
  pt_session_seek (screen->session, request->number, error);
}

static void
next_finding (PtScreen *screen, const PtRequest *request, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!pt_session_seek_next_finding (screen->session, &failure))
    pt_ui_say (screen->ui, PT_SAY_HINT, "%s", failure->message);
}

void
pt_screen_serve (const PtRequest *request, gpointer screen)
{
  static void (*const servers[PT_N_REQUESTS]) (PtScreen *, const PtRequest *, GError **) = {
    [PT_REQUEST_QUIT] = quit,
    [PT_REQUEST_REPAINT] = repaint,
    [PT_REQUEST_INTERVAL] = set_interval,
    [PT_REQUEST_REFRESH_BLOCK] = refresh_block,
    [PT_REQUEST_ATTACH] = attach,
    [PT_REQUEST_GRAPH] = graph,
    [PT_REQUEST_PERF_TOP] = perf_top,
    [PT_REQUEST_PERF_RECORD] = perf_record,
    [PT_REQUEST_PROFILE] = profile,
    [PT_REQUEST_END_PROFILE] = end_profile,
    [PT_REQUEST_TIMELINE] = timeline,
    [PT_REQUEST_RECORD] = record,
    [PT_REQUEST_SPEED] = set_speed,
    [PT_REQUEST_SEEK] = seek,
    [PT_REQUEST_NEXT_FINDING] = next_finding,
  };
  g_autoptr (GError) error = NULL;

  servers[request->kind](screen, request, &error);
  report (screen, NULL, NULL, error);
}
