#include "cli/commands/monitor.h"

#include "cli/inspector.h"
#include "cli/message.h"
#include "export/text.h"
#include "model/error.h"
#include "model/filter.h"

#include <glib-unix.h>
#include <unistd.h>

typedef struct {
  PtSession *session;
  PtWriter *writer;
  const GRegex *filter; /* for a writer that does not filter by itself */
  guint closed_source;
} Batch;

static gboolean
print_snapshot (const PtSnapshot *snapshot, gpointer data, GError **error)
{
  const Batch *batch = data;
  /* The writer keeps it until the next one, and the session's history keeps its strings. */
  g_autoptr (PtSnapshot) shown = pt_filter_snapshot (snapshot, batch->filter);

  return batch->writer->write (batch->writer, shown, error);
}

/* `pipetop | head` ends when head does, and not an interval later. */
static gboolean
on_output_closed (int fd, GIOCondition condition, gpointer data)
{
  Batch *batch = data;

  batch->closed_source = 0;
  pt_session_quit (batch->session, FALSE);
  return G_SOURCE_REMOVE;
}

static int
run_batch (const PtOptions *options, GError **error)
{
  static const PtSessionHandlers handlers = { .snapshot = print_snapshot };
  g_autoptr (PtSession) session = pt_session_new (options, FALSE, error);

  if (!session)
    return 1;

  Batch batch = { .session = session, .filter = options->json ? options->filter : NULL };

  batch.writer = options->json ? pt_json_writer_new (STDOUT_FILENO)
                               : pt_text_writer_new (STDOUT_FILENO, options->filter);
  if (!isatty (STDOUT_FILENO))
    batch.closed_source = g_unix_fd_add (STDOUT_FILENO, G_IO_ERR, on_output_closed, &batch);

  g_autoptr (PtInspector) inspector = pt_inspector_new (session, options);
  int status = pt_inspector_run (inspector, &handlers, &batch, error);

  if (pt_inspector_farewell (inspector))
    pt_message ("%s", pt_inspector_farewell (inspector));
  g_clear_handle_id (&batch.closed_source, g_source_remove);
  batch.writer->close (batch.writer, *error ? NULL : error);
  return status;
}

static int
run (const PtOptions *options, GError **error)
{
  if (options->output && options->slow_call_s == 0) {
    pt_fail_usage (error,
                   "-o needs a command such as graph or report; to keep snapshots use --record");
    return 2;
  }
  return options->batch ? run_batch (options, error) : pt_screen_run (options, error);
}

const PtCommand pt_command_monitor = {
  .summary = "Shows which block of a GStreamer pipeline or GNU Radio flowgraph is slow, and why.\n"
             "With no source, it picks among the running ones.",
  .takes_source = TRUE,
  .run = run,
};
