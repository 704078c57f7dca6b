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
add_sample (PtGrMeter *meter, double time_s, guint64 count)
{
  memmove (meter->samples + 1, meter->samples, sizeof meter->samples - sizeof meter->samples[0]);
  meter->samples[0].time_s = time_s;
  meter->samples[0].count = count;
  meter->n_samples = MIN (meter->n_samples + 1, PT_GR_METER_LENGTH);
}

/* Goes back sample by sample, while one line through the newest passes near all of them. */
static double
steady_rate (const PtGrMeter *meter, double own_per_s, guint capacity)
{
  double slip = MIN (capacity / 2.0 + 1, MAX_SLIP_S * own_per_s);
  double per_s = own_per_s, low = 0, high = INFINITY;

  for (guint i = 1; i < meter->n_samples; i++) {
    double span_s = meter->samples[0].time_s - meter->samples[i].time_s;
    double n_items = meter->samples[0].count - meter->samples[i].count;

    if (meter->samples[i].count == meter->samples[i - 1].count || n_items / span_s < low ||
        n_items / span_s > high)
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

void
pt_gr_meter_advance (PtGrMeter *meter, double time_s, guint64 count, guint capacity)
{
  if (!meter->n_samples || count < meter->samples[0].count || time_s <= meter->samples[0].time_s) {
    pt_gr_meter_rebase (meter, time_s, count);
    return;
  }
  add_sample (meter, time_s, count);
  meter->moved = count - meter->samples[1].count;

  double own_per_s = meter->moved / (time_s - meter->samples[1].time_s);

  meter->per_s = steady_rate (meter, own_per_s, capacity);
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
  add_sample (meter, time_s, count);
}

void
pt_gr_meter_skip (PtGrMeter *meter)
{
  meter->n_samples = 0;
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
  return meter->n_samples && meter->samples[0].count == count;
}
