#include "tracer/readings.h"

#include "feed/clock.h"
#include "tracer/loaded.h"

enum {
  LEVEL = 1 << 0,
  PAD_LEVELS = 1 << 1,
  QUEUE_DROPS = 1 << 2,
  DROP_COUNTER = 1 << 3,
  AGE = 1 << 4,
};

static guint64
read_or_none (gpointer object, const char *name)
{
  guint64 number = PT_FEED_NONE;

  pt_read_number (object, name, &number);
  return number;
}

/* Queues spell their limits one way, appsrc and appsink another. 0 means no limit. */
static guint64
read_limit (GstElement *element, const char *queue_name, const char *app_name)
{
  guint64 limit = 0;

  if (!pt_read_number (element, queue_name, &limit))
    pt_read_number (element, app_name, &limit);
  return limit ?: PT_FEED_NONE;
}

static PtFeedAmount
read_level (gpointer object)
{
  return (PtFeedAmount){ read_or_none (object, "current-level-buffers"),
                         read_or_none (object, "current-level-bytes"),
                         read_or_none (object, "current-level-time") };
}

/* For a pipeline whose latency query passed before the tracer came. */
static void
take_sink_latency (PtBlock *block, GstElement *element)
{
  static GstClockTime (*get_latency) (GstElement * sink);
  PtFeedReadings *readings = &block->feed->readings;

  if (!get_latency)
    get_latency = pt_find_loaded ("libgstbase-1.0.so.0", "gst_base_sink_get_latency");

  GstClockTime latency = get_latency ? get_latency (element) : GST_CLOCK_TIME_NONE;

  pt_registry_lock ();
  pt_write_begin (&readings->sequence);
  readings->latency_ns = latency + 1;
  pt_write_end (&readings->sequence);
  pt_registry_unlock ();
}

guint
pt_readings_prepare (PtBlock *block, GstElement *element)
{
  PtFeedReadings *readings = &block->feed->readings;
  guint wanted = 0;

  if (block->flags & PT_FEED_BIN)
    return 0;
  if (block->traits & PT_IS_MULTIQUEUE)
    wanted |= PAD_LEVELS;
  else if (block->traits & PT_HAS_LEVEL)
    wanted |= LEVEL;
  if (wanted) {
    PtFeedAmount limit = { read_limit (element, "max-size-buffers", "max-buffers"),
                           read_limit (element, "max-size-bytes", "max-bytes"),
                           read_limit (element, "max-size-time", "max-time") };

    pt_registry_lock ();
    pt_write_begin (&readings->sequence);
    readings->limit = limit;
    pt_write_end (&readings->sequence);
    pt_registry_unlock ();
  }
  if (block->traits & PT_IS_QUEUE) {
    pt_drops_poll_queue (block, element);
    wanted |= block->flags & PT_FEED_LEAKY ? QUEUE_DROPS : 0;
  } else if (pt_drops_poll_counter (block, element)) {
    /* Without the clock a sink has no late buffers to drop. */
    gboolean never_drops = block->flags & PT_FEED_SINK && !(block->flags & PT_FEED_PACER) &&
                           !(block->traits & PT_IS_APP_SINK);

    wanted |= never_drops ? 0 : DROP_COUNTER;
  }
  if (block->traits & PT_IS_BASE_SINK && block->flags & PT_FEED_PACER &&
      GST_STATE (element) == GST_STATE_PLAYING)
    take_sink_latency (block, element);
  return wanted | (block->flags & PT_FEED_SINK ? AGE : 0);
}

/* Of a multiqueue's queues, the one closest to its limit. */
static PtFeedAmount
read_fullest (GstElement *element, const PtFeedAmount *limit)
{
  g_autoptr (GPtrArray) pads = pt_element_list_pads (element);
  PtFeedAmount fullest = { PT_FEED_NONE, PT_FEED_NONE, PT_FEED_NONE };

  for (guint i = 0; i < pads->len; i++) {
    if (!GST_PAD_IS_SRC (pads->pdata[i]))
      continue;

    PtFeedAmount level = read_level (pads->pdata[i]);

    if (fullest.bytes == PT_FEED_NONE ||
        pt_feed_fill (&level, limit) > pt_feed_fill (&fullest, limit))
      fullest = level;
  }
  return fullest;
}

static void
take_level (PtBlock *block, GstElement *element)
{
  PtFeedReadings *readings = &block->feed->readings;
  PtFeedAmount level = block->inspection.polled & PAD_LEVELS
                           ? read_fullest (element, &readings->limit)
                           : read_level (element);
  guint64 now = pt_clock_ns (CLOCK_MONOTONIC);

  if (level.bytes == PT_FEED_NONE)
    return;
  pt_registry_lock ();
  pt_write_begin (&readings->sequence);
  readings->levels[readings->n_levels % PT_FEED_LEVELS].at_ns = now;
  readings->levels[readings->n_levels % PT_FEED_LEVELS].amount = level;
  readings->n_levels++;
  pt_write_end (&readings->sequence);
  pt_registry_unlock ();
}

/* Streaming threads never ask the pipeline's clock, which may be a device. It is asked here, and
 * the last arrival is carried over by the monotonic clock. */
static void
take_age (PtBlock *block, GstElement *element)
{
  PtInspection *inspection = &block->inspection;
  PtFeedReadings *readings = &block->feed->readings;
  const PtPad *inlet = pt_acquire (block->inlets);
  g_autoptr (GstClock) clock = gst_element_get_clock (element);
  GstClockTime base_time = gst_element_get_base_time (element);
  PtFeedFlow flow;

  if (!clock || GST_STATE (element) != GST_STATE_PLAYING || !inspection->playing_since_ns ||
      base_time != inspection->base_time) {
    inspection->base_time = base_time;
    inspection->playing_since_ns = pt_clock_ns (CLOCK_MONOTONIC);
    return;
  }
  if (!inlet || !pt_read_record (&flow, &inlet->inlet->flow, sizeof flow) ||
      flow.last_ns < inspection->playing_since_ns || flow.last_ns == readings->age_at_ns ||
      (gint64) flow.running_ns == PT_NO_RUNNING_TIME)
    return;

  guint64 before = pt_clock_ns (CLOCK_MONOTONIC);
  gint64 running_now_ns = (gint64) (gst_clock_get_time (clock) - base_time);
  guint64 now = pt_clock_ns (CLOCK_MONOTONIC);

  /* Preempted between the two clocks. */
  if (now - before > GST_MSECOND)
    return;
  pt_registry_lock ();
  pt_write_begin (&readings->sequence);
  readings->age_at_ns = flow.last_ns;
  readings->age_ns =
      (double) running_now_ns - (double) (now - flow.last_ns) - (double) (gint64) flow.running_ns;
  pt_write_end (&readings->sequence);
  pt_registry_unlock ();
}

void
pt_readings_take (PtBlock *block, GstElement *element)
{
  guint wanted = block->inspection.polled;

  if (wanted & (LEVEL | PAD_LEVELS))
    take_level (block, element);
  if (wanted & QUEUE_DROPS)
    pt_drops_poll_queue (block, element);
  if (wanted & DROP_COUNTER)
    pt_drops_poll_counter (block, element);
  if (wanted & AGE)
    take_age (block, element);
}
