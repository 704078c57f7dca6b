#include "model/rate.h"

#include "model/metrics.h"

/* A stream has stopped when it is silent for this many of its usual gaps. */
#define PATIENCE 2.0

static void
update_pace (PtRate *rate, const PtArrivals *before, const PtArrivals *after, double start_s,
             double end_s)
{
  double count = after->count - before->count, bytes = after->bytes - before->bytes;
  double silence_s = MAX (end_s - after->last_s, 0), interval_s = end_s - start_s;
  double gaps_s = after->gaps_s - before->gaps_s, from_s = before->last_s;

  if (count <= 0 || interval_s <= 0) {
    if (silence_s > PATIENCE * rate->usual_gap_s)
      *rate = (PtRate){ 0 };
    return;
  }

  if (after->first_s != before->first_s && after->count > after->first_count) {
    count = after->count - after->first_count;
    bytes = after->bytes - after->first_bytes;
    from_s = after->first_s;
  } else if (after->first_s != before->first_s || after->last_s <= from_s) {
    /* A single arrival has no pace. */
    *rate = (PtRate){ .per_s = count / interval_s, .bytes_per_s = bytes / interval_s };
    return;
  } else if (count > 1 && start_s - from_s > interval_s) {
    /* It starts again after a pause, which is no measure of its gaps. */
    *rate = (PtRate){ count / interval_s, bytes / interval_s, .usual_gap_s = interval_s / count };
    return;
  }

  double span_s = after->last_s - from_s;

  rate->usual_gap_s =
      gaps_s > 0 ? (after->gap_squares - before->gap_squares) / gaps_s : span_s / count;
  span_s += MAX (silence_s - PATIENCE * rate->usual_gap_s, 0);

  /* A burst at the very start, as when a queue first fills, says nothing of the pace. */
  if (from_s > start_s && span_s < interval_s / 10) {
    count = after->count - before->count;
    bytes = after->bytes - before->bytes;
    span_s = interval_s;
  }
  rate->per_s = span_s > 0 ? count / span_s : count / interval_s;
  rate->bytes_per_s = rate->per_s * bytes / count;
}

void
pt_rate_update (PtRate *rate, const PtArrivals *before, const PtArrivals *after, double start_s,
                double end_s)
{
  double gaps = after->gaps - before->gaps, mean_s = (after->gaps_s - before->gaps_s) / gaps;
  double variance = (after->gap_squares - before->gap_squares) / gaps - mean_s * mean_s;

  update_pace (rate, before, after, start_s, end_s);
  rate->gap_ms = gaps > 0 ? mean_s * 1e3 : PT_UNKNOWN;
  rate->jitter_ms = gaps > 1 ? sqrt (MAX (variance, 0)) * 1e3 : PT_UNKNOWN;
}

void
pt_arrivals_add (PtArrivals *arrivals, double time_s, double bytes)
{
  double gap_s = MAX (time_s - arrivals->last_s, 0);

  arrivals->last_s = MAX (time_s, arrivals->last_s);
  arrivals->bytes += bytes;
  if (arrivals->count++ == 0) {
    /* Never 0, which stands for no first arrival. */
    arrivals->first_s = MAX (time_s, G_MINDOUBLE);
    arrivals->first_count = arrivals->count;
    arrivals->first_bytes = arrivals->bytes;
  } else {
    arrivals->gaps++;
    arrivals->gaps_s += gap_s;
    arrivals->gap_squares += gap_s * gap_s;
  }
}
