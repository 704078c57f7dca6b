#include "cli/playback.h"

#include "cli/alarm.h"
#include "collectors/log/log.h"
#include "collectors/replay/replay.h"
#include "model/error.h"

#include <glib-unix.h>
#include <sys/stat.h>

/* Reading stops this often, so that keys and signals are served. */
#define SLICE_US (20 * G_TIME_SPAN_MILLISECOND)
#define POLL_US (200 * G_TIME_SPAN_MILLISECOND)
#define SEARCH_US (2 * G_TIME_SPAN_SECOND)
/* A log that was written this recently is taken to be growing. */
#define GROWING_S 5

struct PtPlayback {
  PtOutlet *outlet;
  PtReader *reader;
  GSource *alarm;
  guint fd_source;
  gboolean paced; /* by the snapshots' own times */
  double speed;
  double first_s;      /* where the first interval began, or unknown */
  PtSnapshot *waiting; /* read, and not yet due */
  gint64 shown_us;     /* when the last one was due */
};

static void
wake_at (PtPlayback *playback, gint64 time_us)
{
  g_source_set_ready_time (playback->alarm, time_us);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer data)
{
  PtPlayback *playback = data;

  playback->fd_source = 0;
  wake_at (playback, 0);
  return G_SOURCE_REMOVE;
}

/* Returns FALSE, having arranged what follows, if no snapshot is waiting. */
static gboolean
read_ahead (PtPlayback *playback)
{
  PtReader *reader = playback->reader;
  GError *error = NULL;

  switch (playback->waiting ? PT_READ_SNAPSHOT
                            : reader->next (reader, &playback->waiting, &error)) {
  case PT_READ_SNAPSHOT:
    return TRUE;
  case PT_READ_AGAIN:
    if (reader->fd < 0)
      wake_at (playback, g_get_monotonic_time () + POLL_US);
    else if (!playback->fd_source)
      playback->fd_source = g_unix_fd_add (reader->fd, G_IO_IN | G_IO_HUP, on_readable, playback);
    break;
  case PT_READ_END:
    pt_outlet_end (playback->outlet, playback->outlet->options->source == PT_SOURCE_LOG
                                         ? "The log has ended"
                                         : "The recording has ended");
    break;
  case PT_READ_ERROR:
    pt_outlet_fail (playback->outlet, error);
    break;
  }
  return FALSE;
}

static gboolean
wait_until_due (PtPlayback *playback, gint64 now_us)
{
  if (!playback->paced || playback->outlet->n_delivered == 0) {
    playback->shown_us = now_us;
    return FALSE;
  }

  double wait_s = fmin (fmax (playback->waiting->interval_s / playback->speed, 0), 3600);
  gint64 due_us = playback->shown_us + (gint64) (wait_s * G_TIME_SPAN_SECOND);

  if (due_us > now_us) {
    wake_at (playback, due_us);
    return TRUE;
  }
  playback->shown_us = MAX (due_us, now_us - SLICE_US);
  return FALSE;
}

static void
deliver_waiting (PtPlayback *playback)
{
  g_autoptr (PtSnapshot) snapshot = g_steal_pointer (&playback->waiting);
  double duration_s = playback->outlet->options->duration_s;

  if (!pt_known (playback->first_s))
    playback->first_s = snapshot->time_s - snapshot->interval_s;
  pt_outlet_deliver (playback->outlet, snapshot, playback->reader->has_findings);
  /* Recorded times stray a little to either side of the beat. */
  if (duration_s > 0 &&
      snapshot->time_s - playback->first_s >= duration_s - snapshot->interval_s / 10)
    playback->outlet->done = TRUE;
}

static gboolean
play (gpointer data)
{
  PtPlayback *playback = data;
  gint64 until_us = g_get_monotonic_time () + SLICE_US;

  while (!playback->outlet->done && playback->speed > 0 && read_ahead (playback)) {
    gint64 now_us = g_get_monotonic_time ();

    if (wait_until_due (playback, now_us))
      break;
    deliver_waiting (playback);
    if (now_us >= until_us) {
      wake_at (playback, 0);
      break;
    }
  }
  return G_SOURCE_CONTINUE;
}

static void
resume (PtPlayback *playback)
{
  playback->shown_us = g_get_monotonic_time ();
  wake_at (playback, 0);
}

static gboolean
is_growing_log (const PtOptions *options)
{
  struct stat file;

  return options->source == PT_SOURCE_LOG && stat (options->file, &file) == 0 &&
         file.st_mtime + GROWING_S >= g_get_real_time () / G_TIME_SPAN_SECOND;
}

PtPlayback *
pt_playback_new (PtOutlet *outlet, GError **error)
{
  const PtOptions *options = outlet->options;
  PtReader *reader =
      options->source == PT_SOURCE_LOG
          ? pt_log_reader_new (options->file, options->interval_s, outlet->for_screen, error)
          : pt_replay_reader_new (options->file, error);

  if (!reader)
    return NULL;

  PtPlayback *playback = g_new0 (PtPlayback, 1);

  playback->outlet = outlet;
  playback->reader = reader;
  playback->alarm = pt_alarm_new (play, playback);
  playback->paced = outlet->for_screen && reader->fd < 0 && !is_growing_log (options);
  playback->speed = 1;
  playback->first_s = PT_UNKNOWN;
  return playback;
}

void
pt_playback_begin (PtPlayback *playback)
{
  resume (playback);
}

void
pt_playback_free (PtPlayback *playback)
{
  pt_alarm_free (playback->alarm);
  g_clear_handle_id (&playback->fd_source, g_source_remove);
  g_clear_pointer (&playback->waiting, pt_snapshot_unref);
  pt_reader_free (playback->reader);
  g_free (playback);
}

const PtReader *
pt_playback_reader (const PtPlayback *playback)
{
  return playback->reader;
}

void
pt_playback_set_speed (PtPlayback *playback, double speed)
{
  playback->speed = speed;
  resume (playback);
}

/* Moves the next snapshot into the history unseen. FALSE with no error if there is none yet. */
static gboolean
skip (PtPlayback *playback, GError **error)
{
  PtReader *reader = playback->reader;
  g_autoptr (PtSnapshot) snapshot = g_steal_pointer (&playback->waiting);

  if (!snapshot && reader->next (reader, &snapshot, error) != PT_READ_SNAPSHOT)
    return FALSE;
  pt_outlet_keep (playback->outlet, snapshot, reader->has_findings);
  return TRUE;
}

static gboolean
check_can_seek (const PtPlayback *playback, GError **error)
{
  if (!playback->reader->seek)
    pt_fail (error, "This source cannot seek; save it with --record and replay that file");
  return playback->reader->seek != NULL;
}

gboolean
pt_playback_seek (PtPlayback *playback, double time_s, GError **error)
{
  PtReader *reader = playback->reader;
  PtOutlet *outlet = playback->outlet;
  g_autoptr (GError) failure = NULL;
  /* Findings are derived from the snapshots that lead up to a moment. */
  double lead_s = reader->has_findings ? 0 : PT_HISTORY_LENGTH * outlet->options->interval_s;

  if (!check_can_seek (playback, error) ||
      !reader->seek (reader, fmin (time_s, reader->end_s) - lead_s, error))
    return FALSE;
  g_clear_pointer (&playback->waiting, pt_snapshot_unref);
  pt_history_clear (&outlet->history);
  while (skip (playback, &failure) && lead_s > 0 && outlet->history.snapshots[0]->time_s < time_s)
    continue;
  if (failure) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (outlet->history.snapshots[0])
    pt_outlet_publish (outlet);
  playback->paced = TRUE;
  resume (playback);
  return TRUE;
}

static gboolean
has_new_finding (const PtHistory *history)
{
  PT_EACH (PtFinding, finding, history->snapshots[0]->findings) {
    if (!history->snapshots[1] ||
        !pt_snapshot_find_finding (history->snapshots[1], finding->kind, finding->block))
      return TRUE;
  }
  return FALSE;
}

static gboolean
skip_to_change (PtPlayback *playback, gint64 until_us, GError **error)
{
  if (playback->reader->hurry && !playback->waiting)
    playback->reader->hurry (playback->reader, until_us);
  return skip (playback, error);
}

gboolean
pt_playback_seek_next_finding (PtPlayback *playback, GError **error)
{
  PtOutlet *outlet = playback->outlet;
  g_autoptr (GError) failure = NULL;
  double from_s = outlet->history.snapshots[0] ? outlet->history.snapshots[0]->time_s : 0;
  gint64 until_us = g_get_monotonic_time () + SEARCH_US;

  if (!check_can_seek (playback, error))
    return FALSE;
  while (skip_to_change (playback, until_us, &failure)) {
    gboolean found = has_new_finding (&outlet->history);

    if (!found && g_get_monotonic_time () < until_us)
      continue;
    pt_outlet_publish (outlet);
    resume (playback);
    if (!found)
      pt_fail (error, "No new finding up to here; search again");
    return found;
  }
  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (pt_playback_seek (playback, from_s, error))
    pt_fail (error, "No new finding follows");
  return FALSE;
}
