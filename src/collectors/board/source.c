#include "collectors/board/source.h"

#include <pthread.h>
#include <signal.h>

/* Figures are withdrawn once a reading has taken this long. */
#define STUCK_US (5 * G_USEC_PER_SEC)

struct PtBoardSource {
  PtProbe *probe; /* the worker's while `busy`; its format and root never change */
  GThread *worker;
  gboolean has_sign;
  gboolean started; /* the reading in progress, or the last one, belongs to this tick */

  GMutex lock; /* guards what follows */
  GCond changed;
  char **paths;
  GArray *pids;
  gboolean busy;
  gboolean closed;
  gint64 start_us;
  gint64 last_duration_us;
  PtSnapshot *rows;
};

PtBoardSource *
pt_board_source_new (const PtBoardFormat *format)
{
  PtBoardSource *source = g_atomic_rc_box_new0 (PtBoardSource);

  source->probe = pt_probe_new (format);
  source->paths = g_new0 (char *, 1);
  g_mutex_init (&source->lock);
  g_cond_init (&source->changed);
  return source;
}

static void
clear_source (gpointer data)
{
  PtBoardSource *source = data;

  pt_probe_free (source->probe);
  g_strfreev (source->paths);
  g_clear_pointer (&source->pids, g_array_unref);
  g_clear_pointer (&source->rows, pt_snapshot_unref);
  g_mutex_clear (&source->lock);
  g_cond_clear (&source->changed);
}

void
pt_board_source_free (PtBoardSource *source)
{
  g_mutex_lock (&source->lock);
  gboolean busy = source->busy;
  source->closed = TRUE;
  g_cond_broadcast (&source->changed);
  g_mutex_unlock (&source->lock);

  if (source->worker && busy)
    g_thread_unref (source->worker);
  else if (source->worker)
    g_thread_join (source->worker);
  g_atomic_rc_box_release_full (source, clear_source);
}

gboolean
pt_board_source_discover (PtBoardSource *source)
{
  const PtBoardFormat *format = source->probe->format;
  g_auto (GStrv) paths = pt_probe_find_paths (source->probe);

  if (format->sign) {
    g_auto (GStrv) signs = pt_board_glob (source->probe->root, format->sign);

    source->has_sign = signs[0] != NULL;
  }

  gboolean present = paths[0] || source->has_sign;

  g_mutex_lock (&source->lock);
  g_strfreev (source->paths);
  source->paths = g_steal_pointer (&paths);
  g_mutex_unlock (&source->lock);
  return present;
}

/* Called with the lock, which it drops meanwhile. */
static void
take_reading (PtBoardSource *source)
{
  g_auto (GStrv) paths = g_strdupv (source->paths);

  g_mutex_unlock (&source->lock);
  gint64 start_us = g_get_monotonic_time ();
  PtSnapshot *rows = pt_probe_run (source->probe, paths, source->pids, start_us * 1e3);
  g_mutex_lock (&source->lock);

  g_clear_pointer (&source->rows, pt_snapshot_unref);
  source->rows = rows;
  source->last_duration_us = g_get_monotonic_time () - start_us;
  source->busy = FALSE;
}

static gpointer
work (gpointer data)
{
  PtBoardSource *source = data;

  g_mutex_lock (&source->lock);
  while (!source->closed) {
    if (source->busy) {
      take_reading (source);
      /* Woken under the lock, the other thread would only go to sleep again. */
      g_mutex_unlock (&source->lock);
      g_cond_broadcast (&source->changed);
      g_mutex_lock (&source->lock);
    } else {
      g_cond_wait (&source->changed, &source->lock);
    }
  }
  g_mutex_unlock (&source->lock);
  g_atomic_rc_box_release_full (source, clear_source);
  return NULL;
}

/* Signals are for the main thread, whose waits they must interrupt. */
static gboolean
start_worker (PtBoardSource *source)
{
  sigset_t all, before;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  source->worker = g_thread_try_new ("board", work, g_atomic_rc_box_acquire (source), NULL);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  if (!source->worker)
    g_atomic_rc_box_release (source);
  return source->worker != NULL;
}

void
pt_board_source_start (PtBoardSource *source, GArray *pids)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  gboolean threaded = !source->probe->format->never_blocks;

  source->started = !source->busy;
  if (source->busy)
    return;
  if (!source->paths[0] || (threaded && !source->worker && !start_worker (source))) {
    g_clear_pointer (&source->rows, pt_snapshot_unref);
    return;
  }
  g_clear_pointer (&source->pids, g_array_unref);
  source->pids = g_array_ref (pids);
  source->start_us = g_get_monotonic_time ();
  source->busy = TRUE;
  if (!threaded)
    take_reading (source);
  g_clear_pointer (&locker, g_mutex_locker_free);
  if (threaded)
    g_cond_broadcast (&source->changed);
}

/* Several formats may each know a part of one device: its load, its clock, its throttling. */
static PtDevice *
merge_row (PtSnapshot *snapshot, const PtDevice *row)
{
  PtDevice *merged = pt_board_find_row (snapshot, row->kind, row->pid, row->name);

  /* A core that is not there is offline. */
  if (!merged && row->kind == PT_DEVICE_CORE)
    return NULL;
  if (!merged) {
    merged = pt_snapshot_add_device (snapshot, row->kind, row->name);
    merged->pid = row->pid;
  }
  if (row->note)
    merged->note = pt_snapshot_text (snapshot, row->note);
  return merged;
}

static void
merge_values (PtDevice *merged, const PtDevice *row, gboolean stale)
{
  for (int metric = 0; metric < PT_N_DEVICE_METRICS; metric++) {
    if (!pt_known (row->v[metric]))
      continue;
    merged->v[metric] = fmax (merged->v[metric], row->v[metric]);
    if (stale)
      merged->stale |= PT_METRIC_BIT (metric);
  }
}

void
pt_board_source_finish (PtBoardSource *source, gint64 deadline_us, PtSnapshot *snapshot)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&source->lock);
  const PtBoardFormat *format = source->probe->format;

  if (source->started && source->start_us + source->last_duration_us < deadline_us)
    while (source->busy && g_cond_wait_until (&source->changed, &source->lock, deadline_us))
      continue;

  gboolean stuck = source->busy && g_get_monotonic_time () - source->start_us > STUCK_US;
  gboolean has_rows = source->rows && source->rows->devices->len > 0;

  PT_EACH (PtDevice, row, has_rows ? source->rows->devices : NULL) {
    PtDevice *merged = merge_row (snapshot, row);

    if (merged && stuck)
      merged->note = "its driver has stopped answering";
    else if (merged)
      merge_values (merged, row, source->busy || !source->started);
  }
  if (!has_rows && source->has_sign) {
    PtDevice *row = pt_snapshot_add_device (snapshot, format->kind, format->name);

    row->note = source->busy && !source->rows ? "its driver has not answered yet" : format->remedy;
  }
}
