#include "model/rate.h"

/* A stream has stopped when it is silent for this many of its usual gaps. */
#define PATIENCE 2.0

void
pt_rate_update (PtRate *rate, const PtArrivals *before, const PtArrivals *after, double start_s,
                double end_s)
{
  double count = after->count - before->count, bytes = after->bytes - before->bytes;
  double silence_s = MAX (end_s - after->last_s, 0), interval_s = end_s - start_s;
  double gaps_s = after->gaps_s - before->gaps_s, from_s = before->last_s;

  if (count <= 0 || interval_s <= 0) {
    if (silence_s > PATIENCE * rate->usual_gap_s)
      *rate = (PtRate){ 0, 0, 0 };
    return;
  }

  if (after->first_s != before->first_s && after->count > after->first_count) {
    count = after->count - after->first_count;
    bytes = after->bytes - after->first_bytes;
    from_s = after->first_s;
  } else if (after->first_s != before->first_s || after->last_s <= from_s) {
    /* A single arrival has no pace. */
    *rate = (PtRate){ count / interval_s, bytes / interval_s, 0 };
    return;
  } else if (count > 1 && start_s - from_s > interval_s) {
    /* It starts again after a pause, which is no measure of its gaps. */
    *rate = (PtRate){ count / interval_s, bytes / interval_s, interval_s / count };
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
