/* The ways in which records add up to a figure for each interval. All start zeroed. Each
 * `close` function gives the figure of the interval from @start_s to @end_s and begins the next. */
#pragma once

#include "model/metrics.h"
#include "model/rate.h"

/* Things that are logged one by one: buffers. */
typedef struct {
  PtArrivals seen; /* add to it with pt_arrivals_add() */

  /*< private >*/
  PtArrivals before;
  PtRate rate;
} PtLogArrivals;

PtRate pt_log_arrivals_close (PtLogArrivals *arrivals, double start_s, double end_s);

/* A count or a level that a timer reports, with a period that the log does not state. */
typedef struct {
  gboolean seen;

  /*< private >*/
  double total;
  double estimate;
  double last_s;
  double period_s;
  double sum;
  double span_s;
  double value;
} PtLogPeriodic;

/* The first report covers an unknown time, and so gives no figure. */
void pt_log_periodic_add_count (PtLogPeriodic *periodic, double time_s, double count);
void pt_log_periodic_add_level (PtLogPeriodic *periodic, double time_s, double level);
/* The count per second, or the level. It holds until the next report is overdue. */
double pt_log_periodic_close (PtLogPeriodic *periodic, double end_s);

/* The counts so far, and what their rate adds from the last report to @until_s. It never falls. */
double pt_log_periodic_estimate_total (PtLogPeriodic *periodic, double until_s);

/* A running total that is logged now and then: CPU time, drops. */
typedef struct {
  gboolean seen;
  double total; /* of its rises */
  double last_s;

  /*< private >*/
  double value;
  double rise;
  double from_s;
  gboolean has_rise;
} PtLogCounter;

void pt_log_counter_add (PtLogCounter *counter, double time_s, double value);
/* Its rise per second; unknown if nothing was logged. */
double pt_log_counter_close (PtLogCounter *counter, double start_s, double end_s);

/* The mean of the values of one interval. */
typedef struct {
  double sum;
  guint count;
} PtLogMean;

void pt_log_mean_add (PtLogMean *mean, double value);
double pt_log_mean_close (PtLogMean *mean);
