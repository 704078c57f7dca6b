#include "collectors/gnuradio/meter.h"

#include "model/metrics.h"

#include <string.h>

/* How far a steady flow may run ahead of its schedule, or behind it. */
#define MAX_SLIP_S 0.25
/* A span is long enough once one chunk is this share of its count. */
#define WANTED_ERROR 0.0025
/* A thread's age is known to 10 ms, and buffers fill in a burst at the start. */
#define MIN_AGE_S 0.5

static void
add_sample (PtGrSamples *samples, double time_s, guint64 count)
{
  memmove (samples->at + 1, samples->at, sizeof samples->at - sizeof samples->at[0]);
  samples->at[0].time_s = time_s;
  samples->at[0].count = count;
  samples->length = MIN (samples->length + 1, PT_GR_METER_LENGTH);
}

/* Goes back sample by sample, while one line through the newest passes near all of them. */
static double
steady_rate (const PtGrMeter *meter, double own_per_s, guint capacity)
{
  double slip = MIN (capacity / 2.0 + 1, MAX_SLIP_S * own_per_s);
  double per_s = own_per_s, low = 0, high = INFINITY;

  for (guint i = 1; i < meter->intervals.length; i++) {
    double span_s = meter->intervals.at[0].time_s - meter->intervals.at[i].time_s;
    double n_items = meter->intervals.at[0].count - meter->intervals.at[i].count;

    if (meter->intervals.at[i].count == meter->intervals.at[i - 1].count ||
        n_items / span_s < low || n_items / span_s > high)
      break;
    /* Any step between two rates passes for a line over two intervals. */
    if (i > 2)
      per_s = n_items / span_s;
    if (slip < WANTED_ERROR * n_items)
      return n_items / span_s;
    low = MAX (low, (n_items - slip) / span_s);
    high = MIN (high, (n_items + slip) / span_s);
  }
  return per_s;
}

/* Whether the time since the last chunk, up to @time_s, could be one more of the usual gaps. */
static gboolean
is_on_schedule (const PtGrSamples *chunks, double time_s, double interval_s)
{
  guint gaps = chunks->length - 1;

  return gaps == 0 ||
         time_s - chunks->at[0].time_s <=
             (chunks->at[0].time_s - chunks->at[gaps].time_s) / gaps + 1.5 * interval_s;
}

/* Keeps the run of chunks that are of one size and come regularly. */
static void
follow_chunks (PtGrMeter *meter, double interval_s, guint capacity)
{
  PtGrSamples *chunks = &meter->chunks;
  double time_s = meter->intervals.at[0].time_s;
  double size = chunks->length > 1 ? chunks->at[0].count - chunks->at[1].count : meter->moved;
  gboolean is_chunk = meter->moved >= capacity / 8 && meter->moved <= capacity;

  if (chunks->length > 0 &&
      (!is_on_schedule (chunks, time_s, interval_s) ||
       (meter->moved && (!is_chunk || fabs (meter->moved - size) > size / 100))))
    chunks->length = 0;
  if (!is_chunk)
    return;
  meter->has_gaps = chunks->length > 0 &&
                    (meter->has_gaps || chunks->at[0].time_s != meter->intervals.at[1].time_s);
  add_sample (chunks, time_s, meter->intervals.at[0].count);
}

/* The rate of a flow that leaves intervals empty; otherwise @per_s. */
static double
sparse_rate (const PtGrMeter *meter, double per_s)
{
  const PtGrSamples *chunks = &meter->chunks, *intervals = &meter->intervals;
  guint last = chunks->length - 1;

  if (chunks->length > 1 && meter->has_gaps)
    return (chunks->at[0].count - chunks->at[last].count) /
           (chunks->at[0].time_s - chunks->at[last].time_s);
  /* One chunk after a silence says nothing of the pace. */
  if (chunks->length == 1 && meter->moved && intervals->length > 2 &&
      intervals->at[1].count == intervals->at[2].count)
    return PT_UNKNOWN;
  return per_s;
}

void
pt_gr_meter_advance (PtGrMeter *meter, double time_s, guint64 count, guint capacity)
{
  if (!meter->intervals.length || count < meter->intervals.at[0].count ||
      time_s <= meter->intervals.at[0].time_s) {
    pt_gr_meter_rebase (meter, time_s, count);
    return;
  }
  add_sample (&meter->intervals, time_s, count);
  meter->moved = count - meter->intervals.at[1].count;

  double interval_s = time_s - meter->intervals.at[1].time_s, own_per_s = meter->moved / interval_s;

  follow_chunks (meter, interval_s, capacity);
  meter->per_s = sparse_rate (meter, steady_rate (meter, own_per_s, capacity));
  meter->estimated = fabs (meter->per_s - own_per_s) > 0.01 * own_per_s;
}

void
pt_gr_meter_restart (PtGrMeter *meter, double time_s, guint64 count, double age_s)
{
  pt_gr_meter_rebase (meter, time_s, count);
  meter->moved = count;
  if (age_s >= MIN_AGE_S) {
    meter->per_s = count / age_s;
    meter->estimated = TRUE;
  }
}

void
pt_gr_meter_rebase (PtGrMeter *meter, double time_s, guint64 count)
{
  pt_gr_meter_skip (meter);
  add_sample (&meter->intervals, time_s, count);
}

void
pt_gr_meter_skip (PtGrMeter *meter)
{
  meter->intervals.length = meter->chunks.length = 0;
  pt_gr_meter_wait (meter);
}

void
pt_gr_meter_wait (PtGrMeter *meter)
{
  meter->moved = 0;
  meter->per_s = PT_UNKNOWN;
  meter->estimated = FALSE;
}

gboolean
pt_gr_meter_stands_at (const PtGrMeter *meter, guint64 count)
{
  return meter->intervals.length && meter->intervals.at[0].count == count;
}
