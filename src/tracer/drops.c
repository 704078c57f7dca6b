#include "tracer/drops.h"

#include "tracer/registry.h"

/* A buffer on its way into a queue, and one on its way out, look like drops to a poll. */
#define IN_TRANSIT 2

static void
publish_locked (PtBlock *block, guint64 total)
{
  PtFeedReadings *readings = &block->feed->readings;

  if (total <= block->drops.total)
    return;
  block->drops.total = total;
  pt_write_begin (&readings->sequence);
  readings->dropped = total;
  pt_write_end (&readings->sequence);
}

static gboolean
read_statistic (GstElement *element, const char *field, guint64 *count)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), "stats");
  g_autoptr (GstStructure) statistics = NULL;

  if (spec && spec->value_type == GST_TYPE_STRUCTURE && spec->flags & G_PARAM_READABLE)
    g_object_get (element, "stats", &statistics, NULL);
  return statistics && gst_structure_get_uint64 (statistics, field, count);
}

static gboolean
read_counter (GstElement *element, guint32 traits, guint64 *count)
{
  guint64 late = 0, leaks = 0;

  if (traits & PT_IS_VIDEO_RATE)
    return pt_read_number (element, "drop", count);
  if (traits & PT_IS_APP_SRC)
    return pt_read_number (element, "dropped", count);
  if (traits & PT_IS_JITTER_BUFFER) {
    /* A packet that comes late has mostly been given up for lost before. */
    gboolean known =
        read_statistic (element, "num-lost", count) && read_statistic (element, "num-late", &late);

    *count = MAX (*count, late);
    return known;
  }
  if (!(traits & PT_IS_BASE_SINK) || !read_statistic (element, "dropped", &late))
    return FALSE;
  /* Before GStreamer 1.28 an appsink does not tell what it drops. */
  if (traits & PT_IS_APP_SINK && !pt_read_number (element, "dropped", &leaks))
    return FALSE;
  *count = late + leaks;
  return TRUE;
}

gboolean
pt_drops_poll_counter (PtBlock *block, GstElement *element)
{
  PtDrops *drops = &block->drops;
  guint64 count = 0;

  if (!read_counter (element, block->traits, &count))
    return FALSE;
  pt_registry_lock ();
  /* Counters start again at a flush. The first reading includes the QoS messages so far. */
  publish_locked (block, (drops->has_counter ? drops->total : 0) + count -
                             (count >= drops->counter ? drops->counter : 0));
  drops->counter = count;
  drops->has_counter = TRUE;
  pt_registry_unlock ();
  pt_registry_set_flags (block, 0, PT_FEED_COUNTS_DROPS);
  return TRUE;
}

void
pt_drops_note_qos (PtBlock *block, GstMessage *message)
{
  GstFormat format;

  /* Audio sinks report in samples, and also when they only skew their clock. */
  gst_message_parse_qos_stats (message, &format, NULL, NULL);
  if (format != GST_FORMAT_BUFFERS)
    return;
  pt_registry_lock ();
  if (!block->drops.has_counter)
    publish_locked (block, block->drops.total + 1);
  pt_registry_unlock ();
  pt_registry_set_flags (block, 0, PT_FEED_COUNTS_DROPS);
}

static gboolean
count_buffers (const PtPad *inlet, gint64 *buffers)
{
  PtFeedFlow flow;

  if (!inlet || !inlet->inlet || !pt_read_record (&flow, &inlet->inlet->flow, sizeof flow))
    return FALSE;
  *buffers = (gint64) flow.buffers;
  return TRUE;
}

static gboolean
count_sent (const PtBlock *block, gint64 *buffers)
{
  const PtPad *outlet = pt_load (block->drops.outlet);

  return outlet && count_buffers (pt_load (outlet->peer), buffers);
}

void
pt_drops_poll_queue (PtBlock *block, GstElement *element)
{
  g_autoptr (GstPad) source = gst_element_get_static_pad (element, "src");
  PtPad *outlet = source ? pt_registry_find (source) : NULL;
  PtDrops *drops = &block->drops;
  gint64 in = 0, out = 0;
  guint64 level = 0;

  pt_store (drops->outlet, outlet);

  /* In this order, buffers that move meanwhile can only hide drops, not feign them. */
  gboolean sound = outlet && count_buffers (pt_load (block->inlets), &in) &&
                   pt_read_number (element, "current-level-buffers", &level) &&
                   count_sent (block, &out) && !GST_PAD_IS_FLUSHING (source);
  PtPad *peer = outlet ? pt_load (outlet->peer) : NULL;
  gint64 missing = in - out - (gint64) level;

  pt_registry_lock ();
  if (!sound || !peer) {
    drops->last_missing = 0;
  } else if (!(block->flags & PT_FEED_LEAKY) || drops->measuring != pt_measuring ||
             (drops->peer && drops->peer != peer->serial)) {
    drops->measuring = pt_measuring;
    drops->unexplained = missing - (gint64) drops->total;
    drops->last_missing = 0;
  } else {
    missing -= drops->unexplained;

    gint64 certain = MAX (missing - IN_TRANSIT, MIN (missing, drops->last_missing));

    drops->last_missing = missing;
    if (missing > IN_TRANSIT && certain > 0)
      publish_locked (block, (guint64) certain);
  }
  if (sound && peer)
    drops->peer = peer->serial;
  pt_registry_unlock ();
}

void
pt_drops_note_emptied (PtBlock *block)
{
  gint64 in = 0, out = 0;

  if (!block || !(block->flags & PT_FEED_QUEUE))
    return;
  pt_registry_lock ();
  count_buffers (block->inlets, &in);
  count_sent (block, &out);
  block->drops.unexplained = in - out - (gint64) block->drops.total;
  block->drops.last_missing = 0;
  block->drops.measuring = pt_measuring;
  pt_registry_unlock ();
}

void
pt_drops_note_drained (PtPad *outlet)
{
  PtBlock *block = outlet ? pt_load (outlet->block) : NULL;
  gint64 in = 0, out = 0;

  if (!block || !(block->flags & PT_FEED_QUEUE) || !(block->flags & PT_FEED_LEAKY))
    return;
  pt_registry_lock ();
  if (block->drops.measuring == pt_measuring && count_buffers (block->inlets, &in) &&
      count_buffers (outlet->peer, &out) &&
      (!block->drops.peer || block->drops.peer == outlet->peer->serial))
    publish_locked (block, (guint64) MAX (in - out - block->drops.unexplained, 0));
  pt_registry_unlock ();
}
