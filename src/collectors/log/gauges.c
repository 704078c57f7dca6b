#include "collectors/log/gauges.h"

#include "model/metrics.h"

/* Timers fire at most once a second, so records closer than this belong to one report. */
#define MIN_PERIOD_S 0.2

PtRate
pt_log_arrivals_close (PtLogArrivals *arrivals, double start_s, double end_s)
{
  pt_rate_update (&arrivals->rate, &arrivals->before, &arrivals->seen, start_s, end_s);
  arrivals->before = arrivals->seen;
  return arrivals->rate;
}

/* Returns whether the record begins a report. */
static gboolean
begin_report (PtLogPeriodic *periodic, double time_s)
{
  if (periodic->seen && time_s - periodic->last_s < MIN_PERIOD_S)
    return FALSE;
  periodic->period_s = periodic->seen ? time_s - periodic->last_s : 0;
  periodic->span_s += periodic->period_s;
  periodic->last_s = time_s;
  periodic->seen = TRUE;
  return TRUE;
}

void
pt_log_periodic_add_count (PtLogPeriodic *periodic, double time_s, double count)
{
  if (!pt_known (count))
    return;
  begin_report (periodic, time_s);
  periodic->total += count;
  if (periodic->period_s > 0)
    periodic->sum += count;
}

void
pt_log_periodic_add_level (PtLogPeriodic *periodic, double time_s, double level)
{
  if (pt_known (level) && begin_report (periodic, time_s))
    periodic->sum += level * periodic->period_s;
}

double
pt_log_periodic_close (PtLogPeriodic *periodic, double end_s)
{
  gboolean is_fresh = periodic->span_s > 0;

  if (is_fresh)
    periodic->value = periodic->sum / periodic->span_s;
  periodic->sum = periodic->span_s = 0;
  return is_fresh ||
                 (periodic->period_s > 0 && end_s - periodic->last_s <= 1.5 * periodic->period_s)
             ? periodic->value
             : PT_UNKNOWN;
}

double
pt_log_periodic_estimate_total (PtLogPeriodic *periodic, double until_s)
{
  double unreported_s = CLAMP (until_s - periodic->last_s, 0, periodic->period_s);

  periodic->estimate =
      MAX (periodic->estimate, periodic->total + round (periodic->value * unreported_s));
  return periodic->seen ? periodic->estimate : PT_UNKNOWN;
}

void
pt_log_counter_add (PtLogCounter *counter, double time_s, double value)
{
  if (!pt_known (value))
    return;
  if (counter->seen) {
    double rise = MAX (value - counter->value, 0);

    if (!counter->has_rise)
      counter->from_s = counter->last_s;
    counter->has_rise = TRUE;
    counter->rise += rise;
    counter->total += rise;
  }
  /* Threads that log one total overtake each other. A fall by half is another counter. */
  if (!counter->seen || value > counter->value || value < counter->value / 2)
    counter->value = value;
  counter->seen = TRUE;
  counter->last_s = MAX (time_s, counter->last_s);
}

double
pt_log_counter_close (PtLogCounter *counter, double start_s, double end_s)
{
  double length_s = end_s - start_s, span_s = counter->last_s - counter->from_s;
  /* Records that fill the interval, or reach far back, give their own span. A short burst does not:
   * a thread that logs for 3 ms of a second is not busy all of it. */
  double per_s = counter->rise / (span_s > 0.75 * length_s ? span_s : length_s);
  gboolean has_rise = counter->has_rise;

  counter->rise = 0;
  counter->has_rise = FALSE;
  return has_rise ? per_s : PT_UNKNOWN;
}

void
pt_log_mean_add (PtLogMean *mean, double value)
{
  if (pt_known (value)) {
    mean->sum += value;
    mean->count++;
  }
}

double
pt_log_mean_close (PtLogMean *mean)
{
  double value = mean->count ? mean->sum / mean->count : PT_UNKNOWN;

  *mean = (PtLogMean){ 0 };
  return value;
}
