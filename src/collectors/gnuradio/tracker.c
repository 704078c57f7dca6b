#include "collectors/gnuradio/tracker.h"

#include "collectors/gnuradio/threads.h"
#include "target/proc.h"

#include <fcntl.h>

/* A block that a scan misses may be in the middle of a reconfiguration. */
#define MAX_SCANS_UNSEEN 3

struct PtGrTracker {
  int pid;
  double counted_s;   /* when the meters last took a sample */
  GHashTable *by_id;  /* GNU Radio's unique id to PtGrTrack */
  GPtrArray *current; /* the tracks of the last scan */
};

/* The blocks that name one thread as theirs. */
typedef struct {
  PtThread *thread;
  guint n_claims;
  PtGrTrack *best; /* NULL in a tie */
  guint best_score;
} Claims;

static void
free_track (gpointer data)
{
  PtGrTrack *track = data;

  g_free (track->inputs);
  g_free (track);
}

PtGrTracker *
pt_gr_tracker_new (int pid)
{
  PtGrTracker *tracker = g_new0 (PtGrTracker, 1);

  tracker->pid = pid;
  tracker->by_id = g_hash_table_new_full (NULL, NULL, NULL, free_track);
  tracker->current = g_ptr_array_new ();
  return tracker;
}

void
pt_gr_tracker_free (PtGrTracker *tracker)
{
  g_hash_table_unref (tracker->by_id);
  g_ptr_array_unref (tracker->current);
  g_free (tracker);
}

static gboolean
age_track (gpointer key, gpointer value, gpointer data)
{
  PtGrTrack *track = value;

  track->block = NULL;
  track->thread = NULL;
  track->has_link = track->has_sure_neighbour = FALSE;
  return ++track->n_scans_unseen > MAX_SCANS_UNSEEN;
}

static PtGrTrack *
find_track (PtGrTracker *tracker, const PtGrBlock *block, double time_s)
{
  gpointer key = GUINT_TO_POINTER (block->unique_id);
  PtGrTrack *track = g_hash_table_lookup (tracker->by_id, key);
  guint n_meters = block->n_inputs + block->n_outputs;

  if (!track) {
    track = g_new0 (PtGrTrack, 1);
    track->moved_s = time_s;
    g_hash_table_insert (tracker->by_id, key, track);
  }
  if (track->n_inputs != block->n_inputs || track->n_meters != n_meters) {
    g_free (track->inputs);
    track->inputs = g_new0 (PtGrMeter, n_meters);
    track->outputs = track->inputs ? track->inputs + block->n_inputs : NULL;
    track->n_inputs = block->n_inputs;
    track->n_meters = n_meters;
  }
  track->block = block;
  track->n_scans_unseen = 0;
  return track;
}

static gboolean
has_all_inputs (const PtGrBlock *block)
{
  for (guint i = 0; i < block->n_inputs; i++) {
    if (!block->inputs[i].from)
      return FALSE;
  }
  return TRUE;
}

/* A block that is taken out of a flowgraph keeps its ports, but loses its inputs and its readers.
 */
static gboolean
is_wired (const PtGrTrack *track)
{
  return track->has_link && has_all_inputs (track->block);
}

static Claims *
find_claims (GHashTable *claims_by_tid, const PtGrBlock *block)
{
  Claims *claims = g_hash_table_lookup (claims_by_tid, GINT_TO_POINTER (block->tid));

  return claims && pt_gr_thread_name_fits (claims->thread->name, block) ? claims : NULL;
}

static void
join (PtGrTrack *a, PtGrTrack *b, Claims *claims_of_a, Claims *claims_of_b)
{
  a->has_link = b->has_link = TRUE;
  a->has_sure_neighbour |= claims_of_b && claims_of_b->n_claims == 1;
  b->has_sure_neighbour |= claims_of_a && claims_of_a->n_claims == 1;
}

static void
note_links (const GPtrArray *tracks, const PtGrScan *scan, Claims **claims)
{
  const PtGrBlock *first = (const PtGrBlock *) scan->blocks->data;

  for (guint to = 0; to < tracks->len; to++) {
    for (guint i = 0; i < first[to].n_inputs; i++) {
      const PtGrBlock *from = first[to].inputs[i].from;

      if (from)
        join (tracks->pdata[from - first], tracks->pdata[to], claims[from - first], claims[to]);
    }
  }
  PT_EACH (PtGrMessageLink, link, scan->message_links) {
    join (tracks->pdata[link->from - first], tracks->pdata[link->to - first],
          claims[link->from - first], claims[link->to - first]);
  }
}

static void
press_claim (Claims *claims, PtGrTrack *track)
{
  guint score = 1 + track->has_sure_neighbour + 2 * is_wired (track) +
                4 * (track->serial == claims->thread->serial);

  if (score >= claims->best_score) {
    claims->best = score > claims->best_score ? track : NULL;
    claims->best_score = score;
  }
}

/* A block that has stopped still points at its thread's stack, which the C library hands to the
 * next thread. The thread's name usually tells, but cut names collide. Then the thread goes to the
 * block that had it before, or is connected, or whose neighbour runs; failing that, to none. */
static void
match_threads (PtGrTracker *tracker, const PtGrScan *scan, GArray *threads)
{
  const GPtrArray *tracks = tracker->current;
  g_autoptr (GHashTable) claims_by_tid = g_hash_table_new (NULL, NULL);
  g_autofree Claims *all_claims = g_new0 (Claims, threads->len + 1);
  g_autofree Claims **claims = g_new0 (Claims *, tracks->len + 1);
  Claims *unused = all_claims;

  PT_EACH (PtThread, thread, threads) {
    if (thread->pid == tracker->pid) {
      unused->thread = thread;
      g_hash_table_insert (claims_by_tid, GINT_TO_POINTER (thread->own_tid), unused++);
    }
  }
  for (guint i = 0; i < tracks->len; i++) {
    claims[i] = find_claims (claims_by_tid, &g_array_index (scan->blocks, PtGrBlock, i));
    if (claims[i])
      claims[i]->n_claims++;
  }
  note_links (tracks, scan, claims);
  for (guint i = 0; i < tracks->len; i++) {
    if (claims[i])
      press_claim (claims[i], tracks->pdata[i]);
  }
  for (Claims *each = all_claims; each < unused; each++) {
    if (each->best) {
      each->best->thread = each->thread;
      each->best->serial = each->thread->serial;
    }
  }
}

static double
thread_age_s (const PtThread *thread, double time_s)
{
  PtProcStat stat;

  return pt_proc_thread_stat (thread->pid, thread->tid, &stat) ? time_s - stat.start_ns / 1e9
                                                               : PT_UNKNOWN;
}

static const PtGrPort *
port_of (const PtGrBlock *block, guint meter)
{
  return meter < block->n_inputs ? &block->inputs[meter].port
                                 : &block->outputs[meter - block->n_inputs];
}

/* Whether its counters began at 0 since they were last read, or at first since the watch began.
 * Every start and every unlock() resets the counters and makes new threads. */
static gboolean
has_restarted (PtGrTrack *track, double time_s, double watched_s, double *age_s)
{
  gboolean is_new = track->block->tid != track->counted_tid;

  if (!track->thread || !(is_new || track->from_baseline))
    return FALSE;
  track->from_baseline = FALSE;
  *age_s = thread_age_s (track->thread, time_s);
  return is_new || *age_s < watched_s;
}

static void
update_meters (PtGrTrack *track, double time_s, double watched_s, gboolean too_soon)
{
  const PtGrBlock *block = track->block;
  double age_s = PT_UNKNOWN;
  gboolean restarted = has_restarted (track, time_s, watched_s, &age_s);
  gboolean ran_on = block->tid && block->tid == track->tid;
  gboolean finished = block->done && !track->thread && track->tid == track->counted_tid;
  gboolean silent = track->n_meters > 0;

  for (guint i = 0; i < track->n_meters; i++) {
    const PtGrPort *port = port_of (block, i);
    PtGrMeter *meter = &track->inputs[i];

    if (!port->capacity)
      pt_gr_meter_skip (meter);
    else if (restarted)
      pt_gr_meter_restart (meter, time_s, port->count, age_s);
    else if (ran_on && too_soon)
      pt_gr_meter_wait (meter);
    else if (ran_on || finished || pt_gr_meter_stands_at (meter, port->count))
      pt_gr_meter_advance (meter, time_s, port->count, port->capacity);
    else
      pt_gr_meter_rebase (meter, time_s, port->count);
    silent &= meter->per_s == 0 && !restarted;
  }
  if (restarted)
    track->counted_tid = block->tid;
  track->restarted = restarted;
  track->tid = block->tid;
  if (!silent)
    track->moved_s = time_s;
  track->silent_s = silent ? time_s - track->moved_s : PT_UNKNOWN;
}

static void
take_baseline (PtGrTrack *track, double time_s)
{
  track->tid = track->counted_tid = track->block->tid;
  track->from_baseline = TRUE;
  for (guint i = 0; i < track->n_meters; i++) {
    if (port_of (track->block, i)->capacity)
      pt_gr_meter_rebase (&track->inputs[i], time_s, port_of (track->block, i)->count);
  }
}

const GPtrArray *
pt_gr_tracker_update (PtGrTracker *tracker, const PtGrScan *scan, const PtSnapshot *snapshot)
{
  const double time_s = scan->time_s;
  /* A screen's first frame has no interval, and a collector may be made late in one. */
  gboolean too_soon = snapshot && (snapshot->interval_s <= 0 ||
                                   time_s - tracker->counted_s < snapshot->interval_s / 4);

  if (!too_soon)
    tracker->counted_s = time_s;

  g_hash_table_foreach_remove (tracker->by_id, age_track, NULL);
  g_ptr_array_set_size (tracker->current, 0);
  PT_EACH (PtGrBlock, block, scan->blocks)
    g_ptr_array_add (tracker->current, find_track (tracker, block, time_s));
  if (snapshot)
    match_threads (tracker, scan, snapshot->threads);

  for (guint i = 0; i < tracker->current->len; i++) {
    PtGrTrack *track = tracker->current->pdata[i];

    if (!snapshot) {
      take_baseline (track, time_s);
      continue;
    }

    gboolean belongs = track->thread || is_wired (track);

    update_meters (track, time_s, snapshot->time_s, too_soon);
    track->shown = belongs || track->belonged;
    track->belonged = belongs;
  }
  return tracker->current;
}
