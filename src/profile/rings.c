#include "profile/rings.h"

#include "model/error.h"
#include "model/snapshot.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Rings are locked memory. They get the most that the kernel allows within these bounds. */
#define MAX_RING_BYTES (4U << 20)
#define MIN_RING_BYTES (128U << 10)
#define MAX_TOTAL_BYTES (32U << 20)
#define MAX_SCANS 4

typedef struct {
  int cpu;
  int fd;
  struct perf_event_mmap_page *page; /* the data follows it */
  guint64 mark;
  guint64 mapped;  /* how far mappings have been handed over */
  GHashTable *ids; /* a tid to the low bits of the one event whose samples count for it */
} Ring;

struct PtRings {
  int pid;
  struct perf_event_attr attr;
  gsize size; /* of each ring's data */
  GArray *rings;
  GArray *fds;
  guint8 whole[G_MAXUINT16]; /* a record that wraps around the ring's end */
};

static gsize
page_size (void)
{
  return (gsize) sysconf (_SC_PAGESIZE);
}

static void
unmap_rings (PtRings *self)
{
  PT_EACH (Ring, ring, self->rings) {
    if (ring->page)
      munmap (ring->page, page_size () + self->size);
    ring->page = NULL;
  }
}

static gboolean
map_rings (PtRings *self)
{
  PT_EACH (Ring, ring, self->rings) {
    void *page =
        mmap (NULL, page_size () + self->size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

    if (page == MAP_FAILED) {
      unmap_rings (self);
      return FALSE;
    }
    ring->page = page;
  }
  return TRUE;
}

/* The rings hang on idle events of pipetop's own, so no thread's end can take them away. */
static gboolean
make_rings (PtRings *self, GError **error)
{
  struct perf_event_attr idle = self->attr;
  int code = 0;

  idle.exclude_kernel = 1;
  idle.inherit = 0;
  for (int cpu = 0; cpu < sysconf (_SC_NPROCESSORS_CONF); cpu++) {
    Ring ring = { .cpu = cpu, .fd = pt_event_open (&idle, 0, cpu) };

    if (ring.fd >= 0) {
      ring.ids = g_hash_table_new (NULL, NULL);
      g_array_append_val (self->rings, ring);
      g_array_append_val (self->fds, ring.fd);
    } else if (errno != ENODEV) { /* a core that is off */
      code = errno;
    }
  }
  if (code != 0) {
    pt_event_explain (code, self->pid, error);
    return FALSE;
  }
  for (self->size = MAX_RING_BYTES; self->size >= MIN_RING_BYTES; self->size /= 2) {
    gboolean modest =
        self->size == MIN_RING_BYTES || self->rings->len <= MAX_TOTAL_BYTES / self->size;

    if (modest && map_rings (self))
      return TRUE;
  }
  return pt_fail (error, "Cannot lock memory for samples; end other profilers, or raise ulimit -l");
}

/* Returns 0 or an errno. */
static int
sample_thread (PtRings *self, int tid)
{
  PT_EACH (Ring, ring, self->rings) {
    int fd = pt_event_open (&self->attr, tid, ring->cpu);

    if (fd < 0 && (errno == EACCES || errno == EPERM) && !self->attr.exclude_kernel) {
      self->attr.exclude_kernel = 1;
      fd = pt_event_open (&self->attr, tid, ring->cpu);
    }
    if (fd < 0)
      return errno;
    g_array_append_val (self->fds, fd);
    if (ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 ||
        ioctl (fd, PERF_EVENT_IOC_ENABLE, 0) != 0)
      return errno;
  }
  return 0;
}

/* A thread that is born meanwhile may or may not inherit an event, so it gets one of its own. */
static int
sample_process (PtRings *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  gboolean any = FALSE, news = TRUE;

  for (int scan = 0; scan < MAX_SCANS && news; scan++) {
    g_autoptr (GArray) tids = pt_event_live_threads (self->pid, NULL);

    news = FALSE;
    PT_EACH (int, tid, tids) {
      if (!g_hash_table_add (seen, GINT_TO_POINTER (*tid)))
        continue;

      int code = sample_thread (self, *tid);

      if (code != 0 && code != ESRCH)
        return code;
      any |= code == 0;
      news = TRUE;
    }
  }
  return any ? 0 : ESRCH;
}

PtRings *
pt_rings_new (int pid, int tid, GError **error)
{
  g_autoptr (PtRings) self = g_new0 (PtRings, 1);

  self->pid = pid;
  self->attr = pt_record_attr ();
  self->attr.inherit = tid == 0;
  self->rings = g_array_new (FALSE, FALSE, sizeof (Ring));
  self->fds = g_array_new (FALSE, FALSE, sizeof (int));
  if (!make_rings (self, error))
    return NULL;

  int code = tid ? sample_thread (self, tid) : sample_process (self);

  if (code != 0) {
    pt_event_explain (code, pid, error);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
pt_rings_free (PtRings *self)
{
  unmap_rings (self);
  PT_EACH (int, fd, self->fds)
    close (*fd);
  PT_EACH (Ring, ring, self->rings)
    g_hash_table_unref (ring->ids);
  g_array_unref (self->rings);
  g_array_unref (self->fds);
  g_free (self);
}

gboolean
pt_rings_see_kernel (const PtRings *self)
{
  return !self->attr.exclude_kernel;
}

guint
pt_rings_interval_ms (const PtRings *self)
{
  /* A busy core adds a sample each millisecond. Read at an eighth full. */
  return MAX (self->size / PT_SAMPLE_STACK_BYTES / 8, 2);
}

void
pt_rings_mark (PtRings *self)
{
  PT_EACH (Ring, ring, self->rings) {
    /* As in the kernel's own tools: the head is read whole, then the data behind it. */
    ring->mark = *(volatile __u64 *) &ring->page->data_head;
    __atomic_thread_fence (__ATOMIC_ACQUIRE);
  }
}

/* A thread with two events would count twice. */
static gboolean
is_first_event (Ring *ring, const PtRecord *record)
{
  gpointer tid = GINT_TO_POINTER (record->tid), id = GUINT_TO_POINTER ((guint) record->event_id);
  gpointer first;

  if (g_hash_table_lookup_extended (ring->ids, tid, NULL, &first))
    return first == id;
  g_hash_table_insert (ring->ids, tid, id);
  return TRUE;
}

static void
read_ring (PtRings *self, Ring *ring, gboolean mappings, PtRecordFunc func, gpointer data)
{
  const guint8 *start = (const guint8 *) ring->page + page_size ();
  guint64 end = mappings ? *(volatile __u64 *) &ring->page->data_head : ring->mark;
  guint64 at = mappings ? ring->mapped : ring->page->data_tail;

  __atomic_thread_fence (__ATOMIC_ACQUIRE);
  for (struct perf_event_header header; at < end; at += MAX (header.size, sizeof header)) {
    gsize offset = at % self->size, until_end = self->size - offset;
    const guint8 *bytes = start + offset;
    PtRecord record;

    memcpy (&header, bytes, sizeof header);
    if (mappings != (header.type == PERF_RECORD_MMAP2))
      continue;
    if (header.size > until_end) {
      memcpy (self->whole, bytes, until_end);
      memcpy (self->whole + until_end, start, header.size - until_end);
      bytes = self->whole;
    }

    PtRecordKind kind = pt_record_parse (bytes, header.size, &record);

    if (kind != PT_RECORD_OTHER && (kind != PT_RECORD_SAMPLE || is_first_event (ring, &record)))
      func (kind, &record, data);
  }
  __atomic_thread_fence (__ATOMIC_SEQ_CST);
  if (mappings)
    ring->mapped = at;
  else
    *(volatile __u64 *) &ring->page->data_tail = at;
}

void
pt_rings_read (PtRings *self, PtRecordFunc func, gpointer data)
{
  PT_EACH (Ring, ring, self->rings)
    read_ring (self, ring, TRUE, func, data);
  PT_EACH (Ring, ring, self->rings)
    read_ring (self, ring, FALSE, func, data);
}
