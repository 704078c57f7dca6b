#include "tracer/timeline/timeline.h"

#include "feed/clock.h"
#include "feed/timeline.h"
#include "tracer/sharing.h"
#include "tracer/timeline/spans.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A thread's place in the pool. */
typedef struct {
  guint32 recording;      /* that the rest belongs to */
  PtTimelineChunk *chunk; /* NULL before its first event, and while it drops events */
  guint32 count;
  guint32 time_high;
  guint32 thread;
  guint32 sequence;
  PtFeedSerial root; /* the account outside calls that the monitor was last told of */
  gboolean starved;  /* it found no chunk when the pool's `freed` was this: */
  guint32 freed;
} Lane;

int pt_timeline_on;

static PtSharedFile pool_file;
static PtTimelinePool *pool; /* mapped on the first request, and for good: threads may be in it */
static guint32 recording;    /* counts the grants; published after the pool is emptied */
static guint32 granted;
static guint32 n_lanes;

static PtTimelineChunk *
take_chunk (Lane *lane)
{
  guint32 freed = pt_acquire (pool->freed);

  if (lane->starved && lane->freed == freed)
    return NULL;
  for (guint word = 0; word < G_N_ELEMENTS (pool->taken); word++) {
    guint32 bits = pt_load (pool->taken[word]);

    for (int tries = 0; bits != G_MAXUINT32 && tries < 32; tries++) {
      guint bit = __builtin_ctz (~bits);

      bits = __atomic_fetch_or (&pool->taken[word], 1U << bit, __ATOMIC_ACQUIRE);
      if (!(bits & 1U << bit)) {
        lane->starved = FALSE;
        return &pool->chunks[32 * word + bit];
      }
    }
  }
  lane->starved = TRUE;
  lane->freed = freed;
  return NULL;
}

static void
seal (Lane *lane, guint32 flags)
{
  if (lane->chunk)
    pt_publish (lane->chunk->state, lane->count | PT_TIMELINE_SEALED | flags);
  lane->chunk = NULL;
}

static G_GNUC_NO_INLINE Lane *
turn_page (PtThread *thread, guint64 now)
{
  guint32 current = pt_acquire (recording);
  Lane *lane = thread->timeline;
  int saved_errno = errno;

  if (!lane)
    lane = thread->timeline = calloc (1, sizeof *lane);
  errno = saved_errno;
  if (!lane)
    return NULL;
  if (lane->recording != current)
    *lane = (Lane){ .recording = current,
                    .thread = __atomic_add_fetch (&n_lanes, 1, __ATOMIC_RELAXED) };

  PtTimelineChunk *chunk = take_chunk (lane);

  seal (lane, chunk ? 0 : PT_TIMELINE_CUT);
  if (!chunk) {
    __atomic_fetch_add (&pool->dropped, 1, __ATOMIC_RELAXED);
    lane->root = 0;
    return NULL;
  }
  if (lane->sequence == 0)
    prctl (PR_GET_NAME, chunk->name);
  chunk->thread = lane->thread;
  chunk->tid = thread->tid;
  chunk->sequence = lane->sequence++;
  chunk->time_high = lane->time_high = now >> 32;
  lane->chunk = chunk;
  lane->count = 0;
  return lane;
}

/* The thread's lane, with room for @count events at this time; NULL if they must be dropped. */
static inline Lane *
reserve (PtThread *thread, guint64 now, guint count)
{
  Lane *lane = thread->timeline;

  if (G_LIKELY (lane && lane->chunk && lane->recording == pt_load (recording) &&
                lane->count + count <= PT_TIMELINE_CHUNK_EVENTS && lane->time_high == now >> 32))
    return lane;
  return turn_page (thread, now);
}

static inline void
put (Lane *lane, PtTimelineEvent event)
{
  lane->chunk->events[lane->count++] = event;
}

static inline void
commit (Lane *lane)
{
  pt_publish (lane->chunk->state, lane->count);
}

static void
record (PtThread *thread, guint64 now, PtTimelineEvent event)
{
  Lane *lane = reserve (thread, now, 1);

  if (lane) {
    put (lane, event);
    commit (lane);
  }
}

void
pt_timeline_begin (PtThread *thread, guint64 now, const PtBlock *block, PtTimelineCall kind,
                   guint buffers, guint32 frame)
{
  Lane *lane = thread->depth <= PT_TIMELINE_MAX_DEPTH ? reserve (thread, now, 2) : NULL;
  PtFeedSerial root = pt_load (thread->feed->root);

  if (!lane)
    return;
  /* The thread may have got its block before the recording began, or in a gap. */
  if (G_UNLIKELY (lane->root != root)) {
    PtFeedSerial driver = pt_feed->accounts[PT_FEED_SLOT (root) % PT_FEED_MAX_ACCOUNTS].block;

    put (lane, (PtTimelineEvent){ now, root ? driver : 0, .kind = PT_TIMELINE_WORKS_FOR });
    lane->root = root;
  }
  put (lane, (PtTimelineEvent){ now, block->serial, frame,
                                kind == PT_TIMELINE_EVENT ? 0 : MIN (buffers, G_MAXUINT16),
                                PT_TIMELINE_BEGIN, thread->depth - 1 });
  commit (lane);
}

void
pt_timeline_end (PtThread *thread, guint64 now)
{
  if (pt_load (pt_timeline_on) && thread->depth <= PT_TIMELINE_MAX_DEPTH)
    record (thread, now,
            (PtTimelineEvent){ now, .kind = PT_TIMELINE_END, .depth = thread->depth - 1 });
}

void
pt_timeline_work_for (PtThread *thread, guint64 now, const PtBlock *block, PtFeedAccountKind kind)
{
  record (thread, now,
          (PtTimelineEvent){ now, block ? block->serial : 0, .kind = PT_TIMELINE_WORKS_FOR });
}

static void
mark_span (const char *name)
{
  PtThread *thread = pt_load (pt_timeline_on) ? pt_thread_self () : NULL;
  guint64 now = pt_clock_ns (CLOCK_MONOTONIC);
  size_t size = name ? strnlen (name, PT_TIMELINE_SPAN_NAME_SIZE) : 0;
  guint count = (size + sizeof (PtTimelineEvent) - 1) / sizeof (PtTimelineEvent);
  Lane *lane = thread ? reserve (thread, now, 1 + count) : NULL;

  if (!lane)
    return;
  put (lane, (PtTimelineEvent){ now, .count = count,
                                .kind = name ? PT_TIMELINE_SPAN_BEGIN : PT_TIMELINE_SPAN_END });
  if (name)
    strncpy ((char *) &lane->chunk->events[lane->count], name, count * sizeof (PtTimelineEvent));
  lane->count += count;
  commit (lane);
}

void
pt_timeline_thread_ends (PtThread *thread)
{
  Lane *lane = thread->timeline;

  if (lane && pt_load (pt_timeline_on) && lane->recording == pt_load (recording)) {
    guint64 now = pt_clock_ns (CLOCK_MONOTONIC);

    record (thread, now, (PtTimelineEvent){ now, .kind = PT_TIMELINE_EXIT });
    seal (lane, PT_TIMELINE_LAST);
  }
  free (g_steal_pointer (&thread->timeline));
}

static gboolean
map_pool (void)
{
  pool = pt_map_sparse (sizeof *pool, pool_file.fd);
  if (pool)
    madvise (pool, sizeof *pool, MADV_DONTFORK);
  return pool != NULL;
}

/* Zeroes the chunks and gives their memory back. */
static void
empty_pool (void)
{
  fallocate (pool_file.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
             offsetof (PtTimelinePool, taken), sizeof *pool - offsetof (PtTimelinePool, taken));
  pt_store (pool->dropped, 0);
}

static void
stop (void)
{
  if (!pt_timeline_on)
    return;
  pt_store (pt_timeline_on, FALSE);
  pt_spans_connect (NULL);
  if (pt_shared_file_is_ours (&pool_file))
    empty_pool ();
}

void
pt_timeline_tick (gboolean watched)
{
  if (!pool_file.fd)
    pt_shared_file_create (&pool_file, PT_TIMELINE_NAME, sizeof *pool);
  if (!watched || !pt_shared_file_is_locked (&pool_file) || !(pool || map_pool ())) {
    stop ();
    return;
  }

  guint32 request = pt_load (pool->request);

  if (request != granted) {
    stop ();
    empty_pool ();
    granted = request;
    pt_publish (recording, recording + 1);
    pt_publish (pool->granted, request);
    pt_publish (pt_timeline_on, TRUE);
  }
  /* On every tick, for libraries that were loaded since. */
  if (pt_timeline_on)
    pt_spans_connect (mark_span);
}

void
pt_timeline_forget (void)
{
  pt_shared_file_close (&pool_file);
  pt_timeline_on = FALSE;

  pool = NULL;
  granted = 0;
}
