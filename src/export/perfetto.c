#include "export/perfetto.h"

#include "config.h"
#include "export/perfetto_file.h"
#include "model/error.h"

#include <errno.h>

typedef enum {
  TRACK_CALLS,
  TRACK_SPANS,
  TRACK_PROCESS,
  TRACK_FINDINGS,
  TRACK_COUNTER,
  N_TRACK_KINDS
} TrackKind;

/* The calls or the spans of a thread. They have a track each, as they need not nest in each other.
 */
typedef struct {
  GArray *open;  /* PtMoment, outermost first */
  guint written; /* how many of those are in the file */
  gboolean declared;
} Track;

typedef struct {
  int pid;
  int tid;
  const char *name;
  Track tracks[2];
  gboolean has_moments;
  gboolean stuck; /* in a call that began before the trace, of which only a snapshot told */
} Thread;

struct PtPerfetto {
  PtPerfettoFile file;
  guint64 max_bytes;
  PtPerfettoTotals totals;
  GHashTable *threads;   /* by tid */
  Thread *last_thread;   /* moments come in runs */
  GHashTable *processes; /* a declared pid to whether it has its name */
  GHashTable *counters;  /* a key to the number of its track */
  GHashTable *findings;  /* the keys of those in the last snapshot */
};

static guint64
uuid (TrackKind kind, guint32 number)
{
  return ((guint64) number + 1) * N_TRACK_KINDS + kind;
}

gboolean
pt_perfetto_check (GError **error)
{
  if (!PT_HAVE_PERFETTO)
    pt_fail (error, "This pipetop writes no traces; install libprotobuf-c-dev and "
                    "protobuf-c-compiler, and build it again");
  return PT_HAVE_PERFETTO;
}

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  g_array_unref (thread->tracks[TRACK_CALLS].open);
  g_array_unref (thread->tracks[TRACK_SPANS].open);
  g_free (thread);
}

PtPerfetto *
pt_perfetto_new (void)
{
  PtPerfetto *self = g_new0 (PtPerfetto, 1);

  self->threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  self->processes = g_hash_table_new (NULL, NULL);
  self->counters = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->findings = g_hash_table_new (NULL, NULL);
  return self;
}

void
pt_perfetto_free (PtPerfetto *self)
{
  g_clear_pointer (&self->file.stream, fclose);
  g_free (self->file.path);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->processes);
  g_hash_table_unref (self->counters);
  g_hash_table_unref (self->findings);
  g_free (self);
}

gboolean
pt_perfetto_flush (PtPerfetto *self, GError **error)
{
  if (self->file.stream && !self->file.failure && fflush (self->file.stream) != 0)
    self->file.failure = errno;
  if (self->file.failure)
    pt_fail (error, "Cannot write %s: %s", self->file.path, g_strerror (self->file.failure));
  return !self->file.failure;
}

gboolean
pt_perfetto_open (PtPerfetto *self, const char *path, guint64 max_bytes, GError **error)
{
  self->max_bytes = max_bytes;
  self->file.path = g_strdup (path);
  self->file.stream = fopen (path, "wbe");
  self->file.failure = self->file.stream ? 0 : errno;
  return pt_perfetto_flush (self, error);
}

PtPerfettoTotals
pt_perfetto_totals (const PtPerfetto *self)
{
  return self->totals;
}

static gboolean
has_room (PtPerfetto *self)
{
  self->totals.full = self->file.stream && self->file.bytes >= self->max_bytes;
  return self->file.stream && !self->totals.full;
}

/* Returns its track. @name may be NULL, and follow later. */
static guint64
declare_process (PtPerfetto *self, int pid, const char *name)
{
  PtPerfettoTrack process = { uuid (TRACK_PROCESS, pid), name, .pid = pid };
  PtPerfettoTrack findings = { uuid (TRACK_FINDINGS, pid), "Findings", .parent = process.uuid };
  gpointer named = NULL;
  gboolean known =
      g_hash_table_lookup_extended (self->processes, GINT_TO_POINTER (pid), NULL, &named);

  if (!known || (name && !named)) {
    g_hash_table_insert (self->processes, GINT_TO_POINTER (pid), GINT_TO_POINTER (name != NULL));
    pt_perfetto_file_track (&self->file, &process);
  }
  if (!known)
    pt_perfetto_file_track (&self->file, &findings);
  return process.uuid;
}

static Thread *
get_thread (PtPerfetto *self, int pid, int tid)
{
  Thread *thread = self->last_thread;

  if (!thread || thread->tid != tid)
    thread = g_hash_table_lookup (self->threads, GINT_TO_POINTER (tid));
  if (!thread) {
    thread = g_new0 (Thread, 1);
    thread->pid = pid;
    thread->tid = tid;
    thread->tracks[TRACK_CALLS].open = g_array_new (FALSE, FALSE, sizeof (PtMoment));
    thread->tracks[TRACK_SPANS].open = g_array_new (FALSE, FALSE, sizeof (PtMoment));
    g_hash_table_insert (self->threads, GINT_TO_POINTER (tid), thread);
  }
  self->last_thread = thread;
  return thread;
}

static void
declare_thread (PtPerfetto *self, Thread *thread, TrackKind kind)
{
  PtPerfettoTrack calls = { uuid (TRACK_CALLS, thread->tid), thread->name, .pid = thread->pid,
                            .tid = thread->tid };
  PtPerfettoTrack spans = { uuid (TRACK_SPANS, thread->tid), "Spans", .parent = calls.uuid };

  declare_process (self, thread->pid, NULL);
  if (!thread->tracks[TRACK_CALLS].declared)
    pt_perfetto_file_track (&self->file, &calls);
  if (kind == TRACK_SPANS)
    pt_perfetto_file_track (&self->file, &spans);
  thread->tracks[TRACK_CALLS].declared = thread->tracks[kind].declared = TRUE;
}

/* A flow per frame and queue, so that the branches of a tee are not chained to each other. */
static guint64
flow (const PtMoment *moment, PtBlockId holder)
{
  return holder && moment->frame ? (guint64) holder << 32 | moment->frame : 0;
}

static void
write_open (PtPerfetto *self, Thread *thread, TrackKind kind)
{
  Track *track = &thread->tracks[kind];

  for (; track->written < track->open->len && has_room (self); track->written++) {
    const PtMoment *begin = &g_array_index (track->open, PtMoment, track->written);

    if (!track->declared)
      declare_thread (self, thread, kind);
    pt_perfetto_file_event (
        &self->file, &(PtPerfettoEvent){ PT_PERFETTO_BEGIN, uuid (kind, thread->tid),
                                         begin->time_ns, begin->name, .buffers = begin->buffers,
                                         .flow_in = flow (begin, begin->from),
                                         .flow_out = flow (begin, begin->to) });
    self->totals.slices++;
  }
}

static void
close_innermost (PtPerfetto *self, Thread *thread, TrackKind kind, guint64 time_ns)
{
  Track *track = &thread->tracks[kind];

  if (track->open->len == 0)
    return;
  if (track->written == track->open->len) {
    pt_perfetto_file_event (&self->file, &(PtPerfettoEvent){ .type = PT_PERFETTO_END,
                                                             .track = uuid (kind, thread->tid),
                                                             .time_ns = time_ns });
    track->written--;
  }
  g_array_set_size (track->open, track->open->len - 1);
}

static void
add_gap (PtPerfetto *self, Thread *thread, const PtMoment *moment, gboolean wanted)
{
  for (TrackKind kind = TRACK_CALLS; kind <= TRACK_SPANS; kind++) {
    while (thread->tracks[kind].open->len > 0)
      close_innermost (self, thread, kind, moment->time_ns);
  }
  if (wanted) {
    g_autofree char *text = g_strdup_printf ("events of thread %d dropped", thread->tid);

    pt_perfetto_add_instant (self, thread->pid, moment->time_ns, text);
  }
}

void
pt_perfetto_add_moment (PtPerfetto *self, const PtMoment *moment, gboolean wanted)
{
  Thread *thread = get_thread (self, moment->pid, moment->tid);
  TrackKind kind = moment->kind == PT_MOMENT_SPAN_BEGIN || moment->kind == PT_MOMENT_SPAN_END
                       ? TRACK_SPANS
                       : TRACK_CALLS;

  if (thread->stuck)
    close_innermost (self, thread, TRACK_CALLS, moment->time_ns);
  thread->stuck = FALSE;
  thread->has_moments = TRUE;
  if (moment->kind == PT_MOMENT_THREAD) {
    thread->name = moment->name;
    thread->tracks[TRACK_CALLS].declared = FALSE;
  }
  if (moment->kind == PT_MOMENT_BEGIN || moment->kind == PT_MOMENT_SPAN_BEGIN)
    g_array_append_vals (thread->tracks[kind].open, moment, 1);
  if (wanted)
    write_open (self, thread, kind);
  if (moment->kind == PT_MOMENT_END || moment->kind == PT_MOMENT_SPAN_END)
    close_innermost (self, thread, kind, moment->time_ns);
  if (moment->kind == PT_MOMENT_GAP)
    add_gap (self, thread, moment, wanted);
  if (moment->kind == PT_MOMENT_EXIT) {
    self->last_thread = NULL;
    g_hash_table_remove (self->threads, GINT_TO_POINTER (moment->tid));
  }
}

void
pt_perfetto_add_open_calls (PtPerfetto *self)
{
  GHashTableIter threads;

  g_hash_table_iter_init (&threads, self->threads);
  for (gpointer thread; g_hash_table_iter_next (&threads, NULL, &thread);) {
    write_open (self, thread, TRACK_CALLS);
    write_open (self, thread, TRACK_SPANS);
  }
}

void
pt_perfetto_add_instant (PtPerfetto *self, int pid, guint64 time_ns, const char *text)
{
  if (!has_room (self))
    return;
  declare_process (self, pid, NULL);
  pt_perfetto_file_event (
      &self->file,
      &(PtPerfettoEvent){ PT_PERFETTO_INSTANT, uuid (TRACK_FINDINGS, pid), time_ns, .name = text });
  self->totals.instants++;
}

typedef struct {
  PtPerfetto *self;
  const PtSnapshot *snapshot;
  guint64 start_ns;
  guint64 end_ns;
} Interval;

static guint64
before (guint64 time_ns, double seconds)
{
  return seconds > 0 ? (guint64) MAX ((double) time_ns - seconds * 1e9, 0) : time_ns;
}

/* @id tells apart subjects of one name. */
static void
add_counter (const Interval *interval, int pid, guint64 id, const char *subject, const char *title,
             const char *unit, double value)
{
  PtPerfetto *self = interval->self;

  if (!pt_known (value))
    return;

  g_autofree char *name = g_strdup_printf ("%s %s", subject, title);
  g_autofree char *key = g_strdup_printf ("%d %" G_GUINT64_FORMAT " %s", pid, id, name);
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->counters, key));

  if (number == 0) {
    number = g_hash_table_size (self->counters) + 1;
    g_hash_table_insert (self->counters, g_steal_pointer (&key), GUINT_TO_POINTER (number));
    pt_perfetto_file_track (&self->file,
                            &(PtPerfettoTrack){ uuid (TRACK_COUNTER, number), name,
                                                .parent = declare_process (self, pid, NULL),
                                                .unit = unit });
  }
  /* A value is drawn from its time on, and this one stands for the interval behind it. */
  pt_perfetto_file_event (&self->file,
                          &(PtPerfettoEvent){ PT_PERFETTO_COUNTER, uuid (TRACK_COUNTER, number),
                                              interval->start_ns, .value = value });
  self->totals.values++;
}

static void
add_counters (const Interval *interval)
{
  const PtSnapshot *snapshot = interval->snapshot;

  PT_EACH (PtProcess, process, snapshot->processes) {
    declare_process (interval->self, process->pid, process->name);
    add_counter (interval, process->pid, 0, "Process", "CPU", "%", process->v[PT_PROCESS_CPU_PCT]);
  }
  PT_EACH (PtBlock, block, snapshot->blocks) {
    gboolean has_output = pt_known (block->v[PT_BLOCK_OUT_PER_S]);

    if (block->roles & PT_ROLE_BIN)
      continue;
    add_counter (interval, block->pid, block->id, block->name, "CPU", "%",
                 block->v[PT_BLOCK_CPU_PCT]);
    add_counter (interval, block->pid, block->id, block->name, has_output ? "out" : "in", "/s",
                 block->v[has_output ? PT_BLOCK_OUT_PER_S : PT_BLOCK_IN_PER_S]);
    add_counter (interval, block->pid, block->id, block->name, "fill", "%",
                 block->v[PT_BLOCK_QUEUE_FILL_PCT]);
    add_counter (interval, block->pid, block->id, block->name, "queued", "count",
                 block->v[PT_BLOCK_QUEUE_BUFFERS]);
  }
  PT_EACH (PtLink, link, snapshot->links) {
    const PtBlock *from = pt_snapshot_find_block (snapshot, link->from);
    const PtBlock *to = pt_snapshot_find_block (snapshot, link->to);

    if (from && to && pt_known (link->v[PT_LINK_FILL_PCT])) {
      g_autofree char *name =
          g_strdup_printf ("%s > %s%s%s", from->name, to->name, link->to_pad ? ":" : "",
                           link->to_pad ? link->to_pad : "");

      add_counter (interval, from->pid, (guint64) from->id << 32 | to->id, name, "fill", "%",
                   link->v[PT_LINK_FILL_PCT]);
    }
  }
}

static void
add_remark (const Interval *interval, PtBlockId id, const char *text)
{
  const PtBlock *block = pt_snapshot_find_block (interval->snapshot, id);
  const GArray *processes = interval->snapshot->processes;
  int first_pid = processes->len ? g_array_index (processes, PtProcess, 0).pid : 0;

  pt_perfetto_add_instant (interval->self, block ? block->pid : first_pid, interval->end_ns, text);
}

/* A finding that lasts is marked where it begins. */
static void
add_findings (const Interval *interval)
{
  g_autoptr (GHashTable) earlier = interval->self->findings;

  interval->self->findings = g_hash_table_new (NULL, NULL);
  PT_EACH (PtFinding, finding, interval->snapshot->findings) {
    gpointer key = GUINT_TO_POINTER (finding->block * PT_N_FINDING_KINDS + finding->kind);
    g_autofree char *text =
        g_strdup_printf ("%s: %s", pt_finding_kind_names[finding->kind], finding->text);

    g_hash_table_add (interval->self->findings, key);
    if (!g_hash_table_contains (earlier, key))
      add_remark (interval, finding->block, text);
  }
}

static void
add_stuck_call (const Interval *interval, const PtThread *row)
{
  const PtBlock *block = pt_snapshot_find_block (interval->snapshot, row->inside);
  PtPerfetto *self = interval->self;
  Thread *thread = g_hash_table_lookup (self->threads, GINT_TO_POINTER (row->tid));

  if (thread && thread->stuck && !block) {
    close_innermost (self, thread, TRACK_CALLS, interval->end_ns);
    thread->stuck = FALSE;
  }
  if (!block || (thread && (thread->has_moments || thread->stuck)))
    return;

  PtMoment begin = { before (interval->end_ns, row->v[PT_THREAD_INSIDE_S]),
                     g_intern_string (block->name), .kind = PT_MOMENT_BEGIN };

  thread = get_thread (self, row->pid, row->tid);
  thread->name = g_intern_string (row->name);
  thread->stuck = TRUE;
  g_array_append_val (thread->tracks[TRACK_CALLS].open, begin);
  write_open (self, thread, TRACK_CALLS);
}

void
pt_perfetto_add_snapshot (PtPerfetto *self, const PtSnapshot *snapshot, guint64 end_ns,
                          guint n_events)
{
  Interval interval = { self, snapshot, before (end_ns, snapshot->interval_s), end_ns };

  if (!has_room (self))
    return;
  add_counters (&interval);
  add_findings (&interval);
  for (guint i = 0; i < MIN (n_events, snapshot->events->len); i++) {
    const PtEvent *event = &g_array_index (snapshot->events, PtEvent, i);

    add_remark (&interval, event->block, event->text);
  }
  PT_EACH (PtThread, thread, snapshot->threads)
    add_stuck_call (&interval, thread);
}
