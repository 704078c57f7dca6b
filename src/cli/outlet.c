#include "cli/outlet.h"

#include "model/error.h"
#include "model/findings/findings.h"

gboolean
pt_outlet_open (PtOutlet *outlet, GError **error)
{
  const PtOptions *options = outlet->options;

  outlet->written_s = -INFINITY;
  if (options->metrics && !(outlet->metrics = pt_prometheus_writer_new (options->metrics, error)))
    return FALSE;
  return !options->record ||
         (outlet->recording = pt_recording_writer_new (options->record, options->force, error));
}

static void
keep_error (PtOutlet *outlet, GError *error)
{
  if (outlet->error)
    g_error_free (error);
  else
    outlet->error = error;
}

static void
close_writer (PtOutlet *outlet, PtWriter **slot)
{
  PtWriter *writer = g_steal_pointer (slot);
  GError *error = NULL;

  if (writer && !writer->close (writer, &error))
    keep_error (outlet, error);
}

void
pt_outlet_close (PtOutlet *outlet)
{
  close_writer (outlet, &outlet->recording);
  close_writer (outlet, &outlet->metrics);
}

/* The screen outlives a file that fails: it shows the cause now, and exits with it later. */
static void
write_file (PtOutlet *outlet, PtWriter **slot, PtSnapshot *snapshot)
{
  GError *error = NULL;

  if (!*slot || (*slot)->write (*slot, snapshot, &error))
    return;
  /* Only a closed standard output is a quiet end. */
  error->domain = PT_ERROR;
  error->code = PT_ERROR_FAILED;
  if (outlet->for_screen) {
    pt_snapshot_add_event (snapshot, PT_NO_BLOCK, error->message);
    keep_error (outlet, error);
  } else {
    pt_outlet_fail (outlet, error);
  }
  close_writer (outlet, slot);
}

void
pt_outlet_keep (PtOutlet *outlet, PtSnapshot *snapshot, gboolean has_findings)
{
  pt_history_push (&outlet->history, snapshot);
  if (!has_findings)
    pt_findings_derive (&outlet->history);
}

void
pt_outlet_publish (PtOutlet *outlet)
{
  PtSnapshot *snapshot = outlet->history.snapshots[0];
  GError *error = NULL;

  /* Seeking back on the screen must not make the files go back. */
  if (!outlet->for_screen || snapshot->time_s > outlet->written_s) {
    outlet->written_s = snapshot->time_s;
    write_file (outlet, &outlet->recording, snapshot);
    write_file (outlet, &outlet->metrics, snapshot);
  }
  if (outlet->handlers.snapshot && !outlet->handlers.snapshot (snapshot, outlet->data, &error))
    pt_outlet_fail (outlet, error);
  if (++outlet->n_delivered == outlet->options->count)
    outlet->done = TRUE;
}

void
pt_outlet_deliver (PtOutlet *outlet, PtSnapshot *snapshot, gboolean has_findings)
{
  if (outlet->handlers.annotate)
    outlet->handlers.annotate (snapshot, outlet->data);
  pt_outlet_keep (outlet, snapshot, has_findings);
  pt_outlet_publish (outlet);
}

void
pt_outlet_end (PtOutlet *outlet, const char *how)
{
  if (outlet->handlers.ended)
    outlet->handlers.ended (how, outlet->data);
  if (!outlet->for_screen)
    outlet->done = TRUE;
}

void
pt_outlet_fail (PtOutlet *outlet, GError *error)
{
  keep_error (outlet, error);
  outlet->done = TRUE;
}
