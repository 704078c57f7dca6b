#include "collectors/timeline/timeline.h"

#include "model/text.h"
#include "target/clock.h"
#include "target/proc.h"

#include <stdlib.h>
#include <string.h>

/* Names are kept for good, so a program that numbers its spans must not make endless ones. */
#define MAX_NAMES 100000

typedef struct {
  PtBlockName facts;
  guint read;          /* the read in which they were fetched */
  gboolean has_thread; /* so it holds buffers for that thread */
  guint64 arrivals;
  guint64 first_arrival_ns;
} Block;

typedef struct {
  Block *block; /* NULL for a call whose begin was not seen */
  guint64 begin_ns;
  guint64 nested_ns;
  guint64 allowance_ns; /* what it may wait by design */
} Call;

typedef struct {
  guint64 time_ns;
  PtBlockId block;
} Move;

typedef struct {
  int tid;
  const char *name;
  gboolean introduced;
  gboolean ended;
  Block *driver;
  guint64 last_ns;
  guint64 idle_ns; /* when its last outermost call ended, or 0 */
  GArray *calls;   /* Call, by depth */
  GArray *moves;   /* Move, in order */
} Thread;

struct PtTimeline {
  int pid;
  gboolean contained; /* in a pid namespace of its own */
  gint64 clock_offset_ns;
  PtPool *pool;
  PtDescribeFunc describe;
  PtCollector *gstreamer;
  GHashTable *blocks;  /* by serial */
  GHashTable *threads; /* by serial */
  GHashTable *by_tid;
  guint read;
  const PtTimelineSink *sink;
};

static const char *
intern (const char *text)
{
  static guint n_names;
  g_autofree char *printable = pt_text_is_printable (text) ? NULL : pt_text_make_printable (text);
  const char *name = printable ? printable : text;
  GQuark known = g_quark_try_string (name);

  if (known)
    return g_quark_to_string (known);
  return n_names < MAX_NAMES && ++n_names ? g_intern_string (name) : "(too many names)";
}

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  g_array_unref (thread->calls);
  g_array_unref (thread->moves);
  g_free (thread);
}

PtTimeline *
pt_timeline_new (int pid, PtPool *pool, PtDescribeFunc describe, PtCollector *gstreamer)
{
  PtTimeline *self = g_new0 (PtTimeline, 1);
  gint64 own_pid = pt_proc_status_number (pid, pid, "NSpid");

  self->pid = pid;
  self->contained = own_pid > 0 && own_pid != pid;
  self->clock_offset_ns = pt_clock_offset_ns (pid);
  self->pool = pool;
  self->describe = describe;
  self->gstreamer = gstreamer;
  self->blocks = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  self->by_tid = g_hash_table_new (NULL, NULL);
  return self;
}

void
pt_timeline_free (PtTimeline *self)
{
  pt_pool_free (self->pool);
  g_hash_table_unref (self->blocks);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->by_tid);
  g_free (self);
}

guint64
pt_timeline_dropped (const PtTimeline *self)
{
  return pt_pool_dropped (self->pool);
}

static Block *
get_block (PtTimeline *self, guint32 serial)
{
  Block *block = g_hash_table_lookup (self->blocks, GUINT_TO_POINTER (serial));
  PtBlockName facts;

  if (!block) {
    block = g_new0 (Block, 1);
    block->facts.name = "(unknown)";
    g_hash_table_insert (self->blocks, GUINT_TO_POINTER (serial), block);
  }
  if (block->read != self->read && self->describe (self->gstreamer, serial, &facts))
    block->facts = (PtBlockName){ facts.id, facts.roles, intern (facts.name) };
  block->read = self->read;
  return block;
}

/* A thread in a container that has ended already keeps the id that it had there. */
static int
find_tid (const PtTimeline *self, int own_tid)
{
  g_autoptr (GArray) tids = self->contained ? pt_proc_tids (self->pid) : NULL;

  PT_EACH (int, tid, tids) {
    if (!g_hash_table_contains (self->by_tid, GINT_TO_POINTER (*tid)) &&
        pt_proc_status_number (self->pid, *tid, "NSpid") == own_tid)
      return *tid;
  }
  return own_tid;
}

static Thread *
get_thread (PtTimeline *self, const PtTimelineChunk *chunk)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (chunk->thread));

  if (!thread) {
    g_autofree char *name = g_strndup (chunk->name, sizeof chunk->name);

    thread = g_new0 (Thread, 1);
    thread->tid = find_tid (self, chunk->tid);
    thread->name = intern (name);
    thread->calls = g_array_new (FALSE, TRUE, sizeof (Call));
    thread->moves = g_array_new (FALSE, FALSE, sizeof (Move));
    g_hash_table_insert (self->threads, GUINT_TO_POINTER (chunk->thread), thread);
    g_hash_table_insert (self->by_tid, GINT_TO_POINTER (thread->tid), thread);
  }
  return thread;
}

static void
emit (const PtTimeline *self, const Thread *thread, PtMoment moment)
{
  moment.pid = self->pid;
  moment.tid = thread->tid;
  if (self->sink->moment)
    self->sink->moment (&moment, self->sink->data);
}

static void
introduce (const PtTimeline *self, Thread *thread, guint64 time_ns)
{
  thread->introduced = TRUE;
  emit (self, thread, (PtMoment){ time_ns, thread->name, .kind = PT_MOMENT_THREAD });
}

static Call *
innermost (const Thread *thread)
{
  return thread->calls->len ? &g_array_index (thread->calls, Call, thread->calls->len - 1) : NULL;
}

static void
note_move (const PtTimeline *self, Thread *thread, guint64 time_ns)
{
  const Call *call = innermost (thread);
  const Block *block = call ? call->block : thread->driver;
  Move move = { time_ns, block ? block->facts.id : PT_NO_BLOCK };

  if (self->sink->remember_from_ns)
    g_array_append_val (thread->moves, move);
}

static guint64
allowance (Block *block, const PtTimelineEvent *event, guint64 time_ns)
{
  guint roles = block->facts.roles;
  guint64 earlier = block->arrivals;

  if (event->count == 0)
    return G_MAXUINT64;
  if (block->arrivals++ == 0)
    block->first_arrival_ns = time_ns;
  /* Queues and mixers wait for others. A sink holds its first buffer until the pipeline plays, and
   * one that keeps time holds each for a period, give or take. */
  if (roles & (PT_ROLE_QUEUE | PT_ROLE_MIXER) ||
      (earlier == 0 && roles & (PT_ROLE_SINK | PT_ROLE_PACER)))
    return G_MAXUINT64;
  if (earlier > 0 && roles & PT_ROLE_PACER)
    return (time_ns - block->first_arrival_ns) / earlier * 3 / 2;
  return 0;
}

static void
end_calls (const PtTimeline *self, Thread *thread, guint depth, guint64 time_ns)
{
  const PtTimelineSink *sink = self->sink;

  while (thread->calls->len > depth) {
    Call call = *innermost (thread);
    guint64 own_ns = time_ns - call.begin_ns - call.nested_ns;

    g_array_set_size (thread->calls, thread->calls->len - 1);
    thread->idle_ns = time_ns;
    if (!call.block)
      continue;
    if (innermost (thread))
      innermost (thread)->nested_ns += time_ns - call.begin_ns;
    emit (self, thread, (PtMoment){ time_ns, .kind = PT_MOMENT_END });
    if (sink->slow_ns && own_ns > sink->slow_ns && own_ns - sink->slow_ns > call.allowance_ns)
      sink->slow_call (
          &(PtSlowCall){ call.block->facts.id, call.block->facts.name, self->pid, time_ns, own_ns },
          sink->data);
  }
}

static void
begin_call (PtTimeline *self, Thread *thread, const PtTimelineEvent *event, guint64 time_ns)
{
  Block *block = get_block (self, event->block);
  Block *driver = event->depth == 0 && event->count > 0 ? thread->driver : NULL;
  Call call = { block, time_ns, 0, allowance (block, event, time_ns) };
  PtMoment begin = { time_ns, block->facts.name, .frame = event->frame, .buffers = event->count,
                     .kind = PT_MOMENT_BEGIN };

  end_calls (self, thread, event->depth, time_ns);
  g_array_set_size (thread->calls, event->depth);
  g_array_append_val (thread->calls, call);
  /* The kernel's name for a thread is cut short, and may be the one that it inherited. */
  if (driver && thread->name != driver->facts.name) {
    driver->has_thread = TRUE;
    thread->name = driver->facts.name;
    introduce (self, thread, time_ns);
  }
  /* Nothing calls a source: it makes each buffer between two calls of its own. */
  if (driver && driver->facts.roles & PT_ROLE_SOURCE) {
    emit (self, thread,
          (PtMoment){ thread->idle_ns ? thread->idle_ns : time_ns, driver->facts.name,
                      .buffers = event->count, .kind = PT_MOMENT_BEGIN });
    emit (self, thread, (PtMoment){ time_ns, .kind = PT_MOMENT_END });
  } else if (driver) {
    begin.from = driver->facts.id;
  }
  if (event->count == 0)
    begin.name = "event";
  else if (block->has_thread || block->facts.roles & (PT_ROLE_QUEUE | PT_ROLE_MIXER))
    begin.to = block->facts.id;
  emit (self, thread, begin);
}

/* Returns how many events it took, of the @left that the chunk has. */
static guint
read_event (PtTimeline *self, Thread *thread, const PtTimelineEvent *event, guint left,
            guint64 time_ns)
{
  switch (event->kind) {
  case PT_TIMELINE_BEGIN:
    begin_call (self, thread, event, time_ns);
    break;
  case PT_TIMELINE_END:
    end_calls (self, thread, event->depth, time_ns);
    g_array_set_size (thread->calls, event->depth);
    thread->idle_ns = time_ns;
    break;
  case PT_TIMELINE_WORKS_FOR:
    thread->driver = event->block ? get_block (self, event->block) : NULL;
    break;
  case PT_TIMELINE_SPAN_BEGIN: {
    guint count = MIN (event->count, left - 1);
    g_autofree char *name = g_strndup ((const char *) (event + 1), count * sizeof *event);

    emit (self, thread, (PtMoment){ time_ns, intern (name), .kind = PT_MOMENT_SPAN_BEGIN });
    return 1 + count;
  }
  case PT_TIMELINE_SPAN_END:
    emit (self, thread, (PtMoment){ time_ns, .kind = PT_MOMENT_SPAN_END });
    return 1;
  case PT_TIMELINE_EXIT:
    emit (self, thread, (PtMoment){ time_ns, .kind = PT_MOMENT_EXIT });
    thread->ended = TRUE;
    break;
  default:
    return 1;
  }
  note_move (self, thread, time_ns);
  return 1;
}

static void
forget_place (const PtTimeline *self, Thread *thread, guint64 time_ns)
{
  g_array_set_size (thread->calls, 0);
  thread->driver = NULL;
  thread->idle_ns = 0;
  note_move (self, thread, time_ns);
  emit (self, thread, (PtMoment){ time_ns, .kind = PT_MOMENT_GAP });
}

static void
read_chunk (const PtTimelineChunk *chunk, guint first, guint count, gpointer data)
{
  PtTimeline *self = data;
  Thread *thread = get_thread (self, chunk);
  guint64 base_ns = ((guint64) chunk->time_high << 32) - (guint64) self->clock_offset_ns;

  if (!thread->introduced)
    introduce (self, thread, base_ns + chunk->events[0].time_low);
  for (guint at = first; at < first + count;) {
    const PtTimelineEvent *event = &chunk->events[at];

    thread->last_ns = MAX (thread->last_ns, base_ns + event->time_low);
    at += read_event (self, thread, event, first + count - at, thread->last_ns);
  }
  if (chunk->state & PT_TIMELINE_CUT)
    forget_place (self, thread, thread->last_ns);
}

/* How many of the thread's moves came at or before @time_ns. */
static guint
count_moves (const Thread *thread, guint64 time_ns)
{
  guint low = 0, high = thread->moves->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (thread->moves, Move, middle).time_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gboolean
prune_thread (gpointer serial, gpointer value, gpointer data)
{
  PtTimeline *self = data;
  Thread *thread = value;
  guint64 from_ns = self->sink->remember_from_ns;
  guint old = count_moves (thread, from_ns);
  gboolean gone = thread->ended && (from_ns == 0 || thread->last_ns < from_ns);

  if (from_ns == 0)
    g_array_set_size (thread->moves, 0);
  else if (old > 1)
    g_array_remove_range (thread->moves, 0, old - 1);
  else if (thread->moves->len == 0)
    note_move (self, thread, thread->last_ns);
  if (gone && g_hash_table_lookup (self->by_tid, GINT_TO_POINTER (thread->tid)) == thread)
    g_hash_table_remove (self->by_tid, GINT_TO_POINTER (thread->tid));
  return gone;
}

void
pt_timeline_read (PtTimeline *self, const PtTimelineSink *sink)
{
  self->sink = sink;
  self->read++;
  g_hash_table_foreach_remove (self->threads, prune_thread, self);
  pt_pool_read (self->pool, read_chunk, self);
  self->sink = NULL;
}

void
pt_timeline_introduce_threads (PtTimeline *self)
{
  GHashTableIter threads;

  g_hash_table_iter_init (&threads, self->threads);
  for (gpointer thread; g_hash_table_iter_next (&threads, NULL, &thread);)
    ((Thread *) thread)->introduced = FALSE;
}

PtBlockId
pt_timeline_block_at (PtTimeline *self, int tid, guint64 time_ns)
{
  const Thread *thread = g_hash_table_lookup (self->by_tid, GINT_TO_POINTER (tid));
  guint before = thread ? count_moves (thread, time_ns) : 0;

  return before ? g_array_index (thread->moves, Move, before - 1).block : PT_NO_BLOCK;
}
