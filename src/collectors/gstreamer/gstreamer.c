#include "collectors/gstreamer/gstreamer.h"

#include "collectors/gstreamer/connection.h"
#include "collectors/gstreamer/mirror.h"

#define ANSWER_MS 1000
/* A watched tracer ticks twice a second. */
#define SILENT_NS 750e6

typedef struct {
  PtCollector collector;
  int pid;
  PtConnection *connection; /* NULL between an exec and the new program's feed, as is the mirror */
  PtMirror *mirror;
  gboolean from_start;
  guint release_source;
} Collector;

static gboolean
release (gpointer data)
{
  Collector *self = data;

  self->release_source = 0;
  pt_connection_ring (self->connection, 0);
  return G_SOURCE_REMOVE;
}

static gboolean
connect_feed (Collector *self, GError **error)
{
  self->connection = pt_connection_open (self->pid, error);
  if (!self->connection)
    return FALSE;
  if (self->from_start)
    self->release_source = g_idle_add_full (G_PRIORITY_HIGH, release, self, NULL);
  else
    pt_connection_ring (self->connection, ANSWER_MS);
  self->mirror =
      pt_mirror_new (self->connection->feed, self->pid, pt_connection_now_ns (self->connection));
  self->mirror->counting = self->from_start;
  return TRUE;
}

static void
disconnect_feed (Collector *self)
{
  g_clear_handle_id (&self->release_source, g_source_remove);
  g_clear_pointer (&self->mirror, pt_mirror_free);
  g_clear_pointer (&self->connection, pt_connection_free);
}

/* Returns FALSE if the tracer is not measuring, and so has nothing true to tell. */
static gboolean
check_pulse (Collector *self, const PtProcess *process, guint64 now_ns)
{
  PtFeedPulse pulse;

  if (!pt_read_record (&pulse, &self->connection->feed->header.pulse, sizeof pulse))
    return TRUE;
  if (pt_growth (pulse.tick_ns, now_ns) > SILENT_NS && g_strcmp0 (process->state, "ended") != 0)
    self->mirror->abandoned = pt_connection_is_abandoned (self->connection);
  return pulse.measuring;
}

static void
collect (PtCollector *collector, PtSnapshot *snapshot)
{
  Collector *self = (Collector *) collector;
  PtProcess *process = pt_snapshot_find_process (snapshot, self->pid);

  if (!process || (!self->connection && !connect_feed (self, NULL)))
    return;

  PtMirror *mirror = self->mirror;
  guint64 now_ns = pt_connection_now_ns (self->connection);
  double own_ns = pt_growth (mirror->end_ns, now_ns), interval_ns = snapshot->interval_s * 1e9;

  process->kind = PT_KIND_GSTREAMER;
  if (!check_pulse (self, process, now_ns) && !mirror->abandoned) {
    process->note = "Its tracer does not answer; is the process stopped?";
    return;
  }

  /* A baseline may be taken in the middle of an interval, and is not shown. */
  gboolean is_baseline = !mirror->counting;
  g_autoptr (PtSnapshot) scratch = is_baseline ? pt_snapshot_new () : NULL;

  if (is_baseline)
    g_array_append_vals (scratch->threads, snapshot->threads->data, snapshot->threads->len);
  process->traced = TRUE;
  if (!is_baseline)
    pt_store (self->connection->feed->header.interval_ms, (guint32) MIN (interval_ns / 1e6, 1e6));
  pt_mirror_collect (mirror, scratch ?: snapshot, now_ns,
                     !self->from_start && own_ns < 0.9 * interval_ns ? own_ns : interval_ns);
  mirror->counting = TRUE;
  if (mirror->abandoned)
    disconnect_feed (self);
}

static void
free_collector (PtCollector *collector)
{
  disconnect_feed ((Collector *) collector);
  g_free (collector);
}

PtCollector *
pt_gstreamer_collector_new (int pid, gboolean from_start, GError **error)
{
  Collector *self = g_new0 (Collector, 1);

  *self = (Collector){ { collect, free_collector }, pid, .from_start = from_start };
  if (!connect_feed (self, error)) {
    g_free (self);
    return NULL;
  }
  return &self->collector;
}

void
pt_gstreamer_collector_refresh (PtCollector *collector, PtBlockId id)
{
  Collector *self = (Collector *) collector;

  if (!self->mirror)
    return;
  PT_EACH (PtMirrorBlock, block, self->mirror->tables[PT_FEED_BLOCKS]) {
    if (block->id == id)
      pt_store (self->connection->feed->header.refresh_block, block->serial);
  }
}

guint64
pt_gstreamer_collector_exit_cpu_ns (PtCollector *collector)
{
  const PtConnection *connection = ((Collector *) collector)->connection;

  return connection ? connection->feed->header.exit_cpu_ns : 0;
}

void
pt_gstreamer_collector_ring (PtCollector *collector)
{
  Collector *self = (Collector *) collector;

  if (self->connection && !self->release_source)
    pt_connection_ring (self->connection, ANSWER_MS);
}

gboolean
pt_gstreamer_collector_name (PtCollector *collector, guint32 serial, PtBlockName *name)
{
  PtMirror *mirror = ((Collector *) collector)->mirror;

  if (!mirror)
    return FALSE;
  pt_mirror_grow (mirror, PT_FEED_BLOCKS);
  if (!pt_mirror_find (mirror, PT_FEED_BLOCKS, serial) &&
      PT_FEED_SLOT (serial) < mirror->tables[PT_FEED_BLOCKS]->len)
    pt_mirror_read_block (mirror, PT_FEED_SLOT (serial));

  const PtMirrorBlock *block = pt_mirror_find (mirror, PT_FEED_BLOCKS, serial);

  if (block)
    *name = (PtBlockName){ block->id, pt_mirror_roles (block), block->identity.name };
  return block != NULL;
}
