#include "collectors/timeline/pool.h"

#include "feed/sequence.h"
#include "model/error.h"
#include "model/snapshot.h"
#include "target/memfd.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct PtPool {
  int fd; /* holds the lock; -1 if the memory is the caller's */
  PtTimelinePool *shared;
  guint32 request;
  guint32 last_dropped;
  guint64 dropped;
  GHashTable *sequences;             /* a thread's serial to the chunk that is due from it */
  guint8 n_read[PT_TIMELINE_CHUNKS]; /* events of each chunk */
};

typedef struct {
  guint32 thread;
  guint32 sequence;
  guint place;
} Entry;

PtPool *
pt_pool_new (PtTimelinePool *shared)
{
  PtPool *pool = g_new0 (PtPool, 1);

  pool->fd = -1;
  pool->shared = shared;
  pool->request = shared->granted;
  pool->sequences = g_hash_table_new (NULL, NULL);
  return pool;
}

/* Returns NULL, or why @fd will not do. */
static const char *
claim (int fd)
{
  struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
  int seals = fcntl (fd, F_GET_SEALS);
  struct stat status;

  /* A file that could shrink would kill its reader. */
  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat (fd, &status) != 0 ||
      status.st_size != sizeof (PtTimelinePool))
    return "its tracer is of another version; restart it with this pipetop's";
  if (fcntl (fd, F_OFD_SETLK, &lock) != 0)
    return "another pipetop reads it; end that one's trace or profile first";
  return NULL;
}

PtPool *
pt_pool_open (int pid, GError **error)
{
  int fd = pt_memfd_open (pid, PT_TIMELINE_NAME, O_RDWR);
  const char *fault =
      fd < 0 ? "its tracer offers none; restart it with this pipetop's" : claim (fd);
  void *memory =
      fault ? MAP_FAILED
            : mmap (NULL, sizeof (PtTimelinePool), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

  if (memory == MAP_FAILED) {
    pt_fail (error, "Cannot read the timeline of process %d: %s", pid,
             fault ? fault : g_strerror (errno));
    if (fd >= 0)
      close (fd);
    return NULL;
  }

  PtPool *pool = pt_pool_new (memory);

  pool->fd = fd;
  /* Never 0, and no earlier monitor's. */
  pool->request = g_random_int () | 1;
  pt_store (pool->shared->request, pool->request);
  return pool;
}

void
pt_pool_free (PtPool *pool)
{
  if (pool->fd >= 0) {
    munmap (pool->shared, sizeof *pool->shared);
    close (pool->fd);
  }
  g_hash_table_unref (pool->sequences);
  g_free (pool);
}

guint64
pt_pool_dropped (const PtPool *pool)
{
  return pool->dropped;
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *first = a, *second = b;

  return (first->sequence > second->sequence) - (first->sequence < second->sequence);
}

/* The chunks in use, each thread's in order. */
static GArray *
list_chunks (const PtTimelinePool *shared)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  for (guint word = 0; word < G_N_ELEMENTS (shared->taken); word++) {
    for (guint32 bits = pt_load (shared->taken[word]); bits; bits &= bits - 1) {
      guint place = 32 * word + __builtin_ctz (bits);
      const PtTimelineChunk *chunk = &shared->chunks[place];

      if (pt_acquire (chunk->state) != 0)
        g_array_append_vals (entries, &(Entry){ chunk->thread, chunk->sequence, place }, 1);
    }
  }
  g_array_sort (entries, compare_entries);
  return entries;
}

static void
read_chunk (PtPool *pool, const Entry *entry, PtChunkFunc func, gpointer data)
{
  PtTimelinePool *shared = pool->shared;
  PtTimelineChunk *chunk = &shared->chunks[entry->place], copy;
  guint32 state = pt_acquire (chunk->state);
  guint count = MIN (state & PT_TIMELINE_COUNT_MASK, PT_TIMELINE_CHUNK_EVENTS);
  guint first = pool->n_read[entry->place];
  gpointer thread = GUINT_TO_POINTER (entry->thread);

  if (count > first || (count == first && count > 0 && state & PT_TIMELINE_CUT)) {
    memcpy (&copy, chunk, offsetof (PtTimelineChunk, events) + count * sizeof *copy.events);
    copy.state = state;
    func (&copy, first, count - first, data);
    pool->n_read[entry->place] = count;
  }
  if (!(state & PT_TIMELINE_SEALED))
    return;
  if (state & PT_TIMELINE_LAST)
    g_hash_table_remove (pool->sequences, thread);
  else
    g_hash_table_insert (pool->sequences, thread, GUINT_TO_POINTER (entry->sequence + 1));
  pool->n_read[entry->place] = 0;
  pt_store (chunk->state, 0);
  __atomic_fetch_and (&shared->taken[entry->place / 32], ~(1U << entry->place % 32),
                      __ATOMIC_RELEASE);
}

void
pt_pool_read (PtPool *pool, PtChunkFunc func, gpointer data)
{
  if (pt_acquire (pool->shared->granted) != pool->request)
    return;

  g_autoptr (GArray) entries = list_chunks (pool->shared);

  /* A chunk whose forerunner was taken after the scan passed it waits for the next read. */
  PT_EACH (Entry, entry, entries) {
    if (entry->sequence ==
        GPOINTER_TO_UINT (g_hash_table_lookup (pool->sequences, GUINT_TO_POINTER (entry->thread))))
      read_chunk (pool, entry, func, data);
  }
  /* Only now, so that an overrun pool has one long gap and not a short one after each chunk. */
  __atomic_fetch_add (&pool->shared->freed, 1, __ATOMIC_RELEASE);

  guint32 dropped = pt_load (pool->shared->dropped);

  pool->dropped += dropped - pool->last_dropped;
  pool->last_dropped = dropped;
}
