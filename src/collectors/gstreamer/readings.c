/* What the inspector read: queue levels, drops and buffer age, and what follows from them. */
#include "collectors/gstreamer/mirror.h"

#include <stdlib.h>

/* The inspector comes by at least four times a second, unless it is stuck. */
#define STALE_NS 1500000000u

typedef struct {
  double fill;
  PtFeedAmount amount;
} Level;

static int
compare_levels (const void *a, const void *b)
{
  const Level *left = a, *right = b;

  if (left->fill != right->fill)
    return left->fill < right->fill ? -1 : 1;
  return (left->amount.bytes > right->amount.bytes) - (left->amount.bytes < right->amount.bytes);
}

static double
number (guint64 value, double unit)
{
  return value == PT_FEED_NONE ? PT_UNKNOWN : (double) value / unit;
}

/* The median of the interval's readings: one that was really taken, and no passing dip. */
static void
add_level (const PtMirror *mirror, const PtMirrorBlock *block, const PtFeedReadings *readings)
{
  PtBlock *row = block->now.row;
  Level levels[PT_FEED_LEVELS];
  guint count = 0;

  for (guint32 age = 0; age < MIN (readings->n_levels, PT_FEED_LEVELS); age++) {
    guint index = (readings->n_levels - 1 - age) % PT_FEED_LEVELS;
    const PtFeedAmount *amount = &readings->levels[index].amount;
    guint64 at_ns = readings->levels[index].at_ns;

    if (at_ns < mirror->start_ns && (age > 0 || !block->was_at_work))
      break;
    if (pt_growth (at_ns, mirror->end_ns) > STALE_NS && age == 0)
      row->stale |= PT_METRIC_BIT (PT_BLOCK_QUEUE_FILL_PCT) |
                    PT_METRIC_BIT (PT_BLOCK_QUEUE_BUFFERS) | PT_METRIC_BIT (PT_BLOCK_QUEUE_BYTES) |
                    PT_METRIC_BIT (PT_BLOCK_QUEUE_TIME_MS);
    levels[count++] = (Level){ pt_feed_fill (amount, &readings->limit), *amount };
  }
  if (count == 0)
    return;
  qsort (levels, count, sizeof *levels, compare_levels);

  const Level *median = &levels[count / 2];

  row->v[PT_BLOCK_QUEUE_FILL_PCT] = median->fill < 0 ? PT_UNKNOWN : 100 * MIN (median->fill, 1);
  row->v[PT_BLOCK_QUEUE_BUFFERS] = number (median->amount.buffers, 1);
  row->v[PT_BLOCK_QUEUE_BYTES] = number (median->amount.bytes, 1);
  row->v[PT_BLOCK_QUEUE_TIME_MS] = number (median->amount.time_ns, 1e6);
  row->v[PT_BLOCK_QUEUE_MAX_BUFFERS] = number (readings->limit.buffers, 1);
  row->v[PT_BLOCK_QUEUE_MAX_BYTES] = number (readings->limit.bytes, 1);
  row->v[PT_BLOCK_QUEUE_MAX_TIME_MS] = number (readings->limit.time_ns, 1e6);
}

static void
add_drops (const PtMirror *mirror, PtMirrorBlock *block, const PtFeedReadings *readings)
{
  PtBlock *row = block->now.row;
  double fresh = pt_growth (block->dropped_before, readings->dropped);
  double per_s = fresh / mirror->span_ns * 1e9;
  double surplus_per_s = row->v[PT_BLOCK_IN_PER_S] - row->v[PT_BLOCK_OUT_PER_S];

  block->dropped_before = readings->dropped;
  if (!(block->identity.flags & PT_FEED_COUNTS_DROPS))
    return;
  if (mirror->counting)
    block->dropped += fresh;

  /* The count is polled, and so is off by up to a poll. Where the
   * rates agree with it that closely, they tell the same more exactly. */
  double poll_s = 1.25e-3 * pt_feed_round_ms ((guint32) MIN (mirror->span_ns / 1e6, 1e6));
  gboolean rates_agree =
      fresh > 0 && surplus_per_s > 0 &&
      fabs (per_s - surplus_per_s) * mirror->span_ns / 1e9 <= 3 + poll_s * surplus_per_s;

  row->v[PT_BLOCK_DROPPED] = block->dropped;
  row->v[PT_BLOCK_DROPPED_PER_S] = rates_agree ? surplus_per_s : per_s;
}

static void
spread_backlog (PtMirrorBlock *block, double backlog_ms)
{
  for (PtMirrorInlet *link = block->now.links; link; link = link->now.next_link) {
    if (link->now.block->now.backlog_ms < backlog_ms) {
      link->now.block->now.backlog_ms = backlog_ms;
      spread_backlog (link->now.block, backlog_ms);
    }
  }
}

/* Buffers wait in an appsrc before they pass any pad. Its level over its rate tells for how long.
 */
static void
estimate_backlog (PtMirrorBlock *block)
{
  PtBlock *row = block->now.row;
  double backlog_ms = 1e3 * (pt_known (row->v[PT_BLOCK_QUEUE_BUFFERS])
                                 ? row->v[PT_BLOCK_QUEUE_BUFFERS] / row->v[PT_BLOCK_OUT_PER_S]
                                 : row->v[PT_BLOCK_QUEUE_BYTES] / row->v[PT_BLOCK_OUT_BYTES_PER_S]);

  if (!(row->roles & PT_ROLE_SOURCE) || !isfinite (backlog_ms) || backlog_ms <= 0)
    return;
  pt_histogram_add (&row->latency, backlog_ms, block->now.handled);
  pt_histogram_percentiles (row->latency, &row->v[PT_BLOCK_LATENCY_P50]);
  row->estimated |= PT_PERCENTILE_BITS (PT_BLOCK_LATENCY_P50);
  spread_backlog (block, backlog_ms);
}

static void
add_backlog (PtBlock *row, double backlog_ms)
{
  g_autoptr (GArray) measured = g_steal_pointer (&row->end_to_end);

  PT_EACH (PtBucket, bucket, measured)
    pt_histogram_add (&row->end_to_end, bucket->mean_ms + backlog_ms, bucket->count);
  pt_histogram_percentiles (row->end_to_end, &row->v[PT_BLOCK_END_TO_END_P50]);
  row->estimated |= PT_PERCENTILE_BITS (PT_BLOCK_END_TO_END_P50);
}

void
pt_mirror_add_readings (PtMirror *mirror)
{
  PT_EACH (PtMirrorBlock, block, mirror->tables[PT_FEED_BLOCKS]) {
    PtFeedReadings readings;

    if (!block->now.row ||
        !pt_read_record (&readings, &mirror->feed->blocks[PT_FEED_SLOT (block->serial)].readings,
                         sizeof readings))
      continue;
    add_level (mirror, block, &readings);
    add_drops (mirror, block, &readings);
    estimate_backlog (block);
    if (readings.latency_ns && !pt_known (block->now.row->v[PT_BLOCK_REPORTED_LATENCY_MS]))
      block->now.row->v[PT_BLOCK_REPORTED_LATENCY_MS] = (double) (readings.latency_ns - 1) / 1e6;
    if (readings.age_at_ns && isfinite (readings.age_ns) && block->now.handled > 0 &&
        pt_growth (readings.age_at_ns, mirror->start_ns) < STALE_NS)
      block->now.row->v[PT_BLOCK_AGE_MS] = readings.age_ns / 1e6;
  }
  PT_EACH (PtMirrorBlock, block, mirror->tables[PT_FEED_BLOCKS]) {
    if (block->now.row && block->now.backlog_ms > 0 && block->now.row->end_to_end)
      add_backlog (block->now.row, block->now.backlog_ms);
  }
}
