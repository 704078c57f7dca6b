#include "cli/session.h"

#include "cli/live.h"
#include "cli/playback.h"
#include "cli/signals.h"
#include "collectors/gstreamer/gstreamer.h"
#include "model/error.h"
#include "target/descriptors.h"

#define FEWEST_DESCRIPTORS 20

struct PtSession {
  PtOutlet outlet;
  PtLive *live; /* one of these two is NULL */
  PtPlayback *playback;
  PtSignals *signals;
};

static void
on_signal (int number, gpointer data)
{
  PtSession *session = data;

  if (session->live)
    pt_live_interrupt (session->live, number);
  else
    session->outlet.done = TRUE;
}

PtSession *
pt_session_new (const PtOptions *options, gboolean for_screen, GError **error)
{
  if (pt_descriptors_raise () < FEWEST_DESCRIPTORS) {
    pt_fail (error, "Too few files may be open; raise the limit to %d or more with ulimit -n",
             FEWEST_DESCRIPTORS);
    return NULL;
  }

  g_autoptr (PtSession) session = g_new0 (PtSession, 1);

  session->outlet.options = options;
  session->outlet.for_screen = for_screen;
  if (options->source == PT_SOURCE_REPLAY || options->source == PT_SOURCE_LOG)
    session->playback = pt_playback_new (&session->outlet, error);
  else
    session->live = pt_live_new (&session->outlet, error);

  /* In this order, a wrong source leaves no file, and a wrong file launches nothing. */
  if (!(session->live || session->playback) || !pt_outlet_open (&session->outlet, error))
    return NULL;
  session->signals = pt_signals_new (on_signal, session, error);
  if (!session->signals || (session->live && !pt_live_start (session->live, error)))
    return NULL;
  return g_steal_pointer (&session);
}

void
pt_session_free (PtSession *session)
{
  pt_outlet_close (&session->outlet);
  g_clear_pointer (&session->live, pt_live_free);
  g_clear_pointer (&session->playback, pt_playback_free);
  g_clear_pointer (&session->signals, pt_signals_free);
  pt_history_clear (&session->outlet.history);
  g_clear_error (&session->outlet.error);
  g_free (session);
}

int
pt_session_run (PtSession *session, const PtSessionHandlers *handlers, gpointer data,
                GError **error)
{
  PtOutlet *outlet = &session->outlet;

  if (handlers)
    outlet->handlers = *handlers;
  outlet->data = data;
  if (session->live)
    pt_live_begin (session->live);
  else
    pt_playback_begin (session->playback);
  while (!outlet->done)
    g_main_context_iteration (NULL, TRUE);
  if (session->live)
    pt_live_finish (session->live);
  pt_outlet_close (outlet);
  if (!outlet->error)
    return outlet->status;
  g_propagate_error (error, g_steal_pointer (&outlet->error));
  return 1;
}

void
pt_session_quit (PtSession *session, gboolean leave_running)
{
  if (session->live && leave_running)
    pt_live_leave_running (session->live);
  session->outlet.done = TRUE;
}

PtSnapshot *
pt_session_preview (PtSession *session)
{
  return session->live ? pt_live_preview (session->live) : NULL;
}

const PtHistory *
pt_session_history (PtSession *session)
{
  return &session->outlet.history;
}

gboolean
pt_session_is_live (PtSession *session)
{
  return session->live != NULL;
}

gboolean
pt_session_command_is_running (PtSession *session)
{
  return session->live && pt_live_targets (session->live)->launcher &&
         pt_live_targets (session->live)->watches->len > 0;
}

const char *
pt_session_output_path (PtSession *session)
{
  const PtLauncher *launcher = session->live ? pt_live_targets (session->live)->launcher : NULL;

  return launcher && launcher->capture ? launcher->capture->path : NULL;
}

gboolean
pt_session_attach (PtSession *session, int pid, GError **error)
{
  PtWatch *watch = session->live ? pt_targets_find (pt_live_targets (session->live), pid) : NULL;

  if (!watch)
    pt_fail (error, "Cannot attach to process %d: %s", pid,
             session->live ? "it has ended" : "this is not a live view");
  return watch && pt_watch_attach (watch, error);
}

void
pt_session_refresh_block (PtSession *session, PtBlockId block)
{
  const GPtrArray *watches = session->live ? pt_live_targets (session->live)->watches : NULL;

  for (guint i = 0; watches && i < watches->len; i++) {
    const PtWatch *watch = watches->pdata[i];

    if (watch->gstreamer)
      pt_gstreamer_collector_refresh (watch->gstreamer, block);
  }
}

void
pt_session_set_interval (PtSession *session, double interval_s)
{
  if (session->live)
    pt_live_set_interval (session->live, interval_s);
}

gboolean
pt_session_record (PtSession *session, const char *path, GError **error)
{
  PtWriter *old = g_steal_pointer (&session->outlet.recording);

  if (old && !old->close (old, error))
    return FALSE;
  session->outlet.written_s = -INFINITY;
  return !path || (session->outlet.recording = pt_recording_writer_new (path, FALSE, error));
}

gboolean
pt_session_is_recording (PtSession *session)
{
  return session->outlet.recording != NULL;
}

gboolean
pt_session_can_seek (PtSession *session)
{
  return session->playback && pt_playback_reader (session->playback)->seek;
}

double
pt_session_end_s (PtSession *session)
{
  return session->playback ? pt_playback_reader (session->playback)->end_s : PT_UNKNOWN;
}

void
pt_session_set_speed (PtSession *session, double speed)
{
  if (session->playback)
    pt_playback_set_speed (session->playback, speed);
}

static gboolean
check_is_playback (const PtSession *session, GError **error)
{
  if (!session->playback)
    pt_fail (error, "A live view cannot seek; record it and replay that file");
  return session->playback != NULL;
}

gboolean
pt_session_seek (PtSession *session, double time_s, GError **error)
{
  return check_is_playback (session, error) && pt_playback_seek (session->playback, time_s, error);
}

gboolean
pt_session_seek_next_finding (PtSession *session, GError **error)
{
  return check_is_playback (session, error) &&
         pt_playback_seek_next_finding (session->playback, error);
}
