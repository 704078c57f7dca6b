/* Rates from arrival times. Counting per interval will not do: at 10 a second, one arrival more or
 * less is 10%. */
#pragma once

#include <glib.h>

/* One look at a stream. All but the last two fields only grow; times are in seconds. */
typedef struct {
  double count;
  double bytes;
  double last_s;
  double gaps;        /* how many times between arrivals were measured: all, or a sample */
  double gaps_s;      /* their sum */
  double gap_squares; /* and that of their squares */
  double first_s;     /* the first arrival since counting last began, and the counts after it */
  double first_count;
  double first_bytes;
} PtArrivals;

/* Zeroed at first. */
typedef struct {
  double per_s;
  double bytes_per_s;
  double usual_gap_s; /* the gap that a random moment falls in; for bursts, that between two */
  double gap_ms;      /* the mean, and the standard deviation; these two may be unknown */
  double jitter_ms;
} PtRate;

/* Updates @rate for the interval from @start_s to @end_s, at whose ends the two looks were taken.
 */
void pt_rate_update (PtRate *rate, const PtArrivals *before, const PtArrivals *after,
                     double start_s, double end_s);

/* For a source that sees every arrival. @bytes may be unknown. */
void pt_arrivals_add (PtArrivals *arrivals, double time_s, double bytes);
