/* The tables of metrics. They drive JSON, columns, help, reports and the manual.
 * A value is a double, and NAN stands for unknown. */
#pragma once

#include <glib.h>
#include <math.h>

#define PT_UNKNOWN ((double) NAN)
#define pt_known(value) (!isnan (value))

static inline double
pt_or_zero (double value)
{
  return pt_known (value) ? value : 0;
}

/* Unknown only if both are. */
static inline double
pt_sum_known (double a, double b)
{
  return pt_known (b) ? pt_or_zero (a) + b : a;
}

/* For sorting: the greatest first, the unknown last. */
static inline int
pt_compare_falling (double a, double b)
{
  return pt_known (a) && pt_known (b) ? (a < b) - (a > b) : pt_known (b) - pt_known (a);
}

typedef enum {
  PT_UNIT_PERCENT,
  PT_UNIT_PER_S,
  PT_UNIT_BYTES_PER_S,
  PT_UNIT_COUNT,
  PT_UNIT_BYTES,
  PT_UNIT_NS,
  PT_UNIT_MS,
  PT_UNIT_S,
  PT_UNIT_MHZ,
  PT_UNIT_CELSIUS,
} PtUnit;

/* How the values of several intervals make the value of a whole run. */
typedef enum {
  PT_MERGE_MEAN,      /* weighted by the length of each interval */
  PT_MERGE_TOTAL,     /* a running total since pipetop began to watch: the last one */
  PT_MERGE_LAST,      /* a setting or a state */
  PT_MERGE_HISTOGRAM, /* from the merged histograms */
} PtMerge;

typedef struct {
  const char *group; /* the JSON object that holds it, or NULL */
  const char *name;  /* its JSON name */
  const char *title; /* its column heading */
  PtUnit unit;
  PtMerge merge;
  const char *help;
} PtMetric;

typedef enum {
  PT_PROCESS_CPU_PCT,
  PT_PROCESS_UNATTRIBUTED_CPU_PCT,
  PT_PROCESS_CPU_NS,
  PT_PROCESS_RSS_BYTES,
  PT_PROCESS_UPTIME_S,
  PT_N_PROCESS_METRICS
} PtProcessMetric;

typedef enum {
  PT_THREAD_CPU_PCT,
  PT_THREAD_RUNQUEUE_PCT,
  PT_THREAD_WAKEUPS_PER_S,
  PT_THREAD_INSIDE_S,
  PT_N_THREAD_METRICS
} PtThreadMetric;

/* Each p50 is followed by its p99 and its max, here and for inputs. */
typedef enum {
  PT_BLOCK_CPU_PCT,
  PT_BLOCK_WORKER_CPU_PCT,
  PT_BLOCK_WAIT_PCT,
  PT_BLOCK_BLOCKED_PCT,
  PT_BLOCK_RUNQUEUE_PCT,
  PT_BLOCK_IN_PER_S,
  PT_BLOCK_OUT_PER_S,
  PT_BLOCK_IN_BYTES_PER_S,
  PT_BLOCK_OUT_BYTES_PER_S,
  PT_BLOCK_NOMINAL_PER_S,
  PT_BLOCK_PROC_MS,
  PT_BLOCK_CPU_PER_ITEM_NS,
  PT_BLOCK_DROPPED,
  PT_BLOCK_DROPPED_PER_S,
  PT_BLOCK_SILENT_S,
  PT_BLOCK_AGE_MS,
  PT_BLOCK_REPORTED_LATENCY_MS,
  PT_BLOCK_QUEUE_FILL_PCT,
  PT_BLOCK_QUEUE_BUFFERS,
  PT_BLOCK_QUEUE_BYTES,
  PT_BLOCK_QUEUE_TIME_MS,
  PT_BLOCK_QUEUE_MAX_BUFFERS,
  PT_BLOCK_QUEUE_MAX_BYTES,
  PT_BLOCK_QUEUE_MAX_TIME_MS,
  PT_BLOCK_LATENCY_P50,
  PT_BLOCK_LATENCY_P99,
  PT_BLOCK_LATENCY_MAX,
  PT_BLOCK_END_TO_END_P50,
  PT_BLOCK_END_TO_END_P99,
  PT_BLOCK_END_TO_END_MAX,
  PT_BLOCK_CPU_NS,
  PT_BLOCK_BUFFERS,
  PT_BLOCK_BYTES,
  PT_N_BLOCK_METRICS
} PtBlockMetric;

typedef enum {
  PT_INPUT_PER_S,
  PT_INPUT_BYTES_PER_S,
  PT_INPUT_GAP_MS,
  PT_INPUT_JITTER_MS,
  PT_INPUT_LATENCY_P50,
  PT_INPUT_LATENCY_P99,
  PT_INPUT_LATENCY_MAX,
  PT_INPUT_PTS_S,
  PT_INPUT_DTS_S,
  PT_INPUT_DURATION_MS,
  PT_N_INPUT_METRICS
} PtInputMetric;

typedef enum {
  PT_LINK_PER_S,
  PT_LINK_BYTES_PER_S,
  PT_LINK_FILL_PCT,
  PT_LINK_ITEMS,
  PT_LINK_MAX_ITEMS,
  PT_LINK_DELAY_MS,
  PT_N_LINK_METRICS
} PtLinkMetric;

typedef enum {
  PT_DEVICE_LOAD_PCT,
  PT_DEVICE_FREQ_MHZ,
  PT_DEVICE_MAX_FREQ_MHZ,
  PT_DEVICE_TEMP_C,
  PT_DEVICE_TRIP_C,
  PT_DEVICE_USED_BYTES,
  PT_DEVICE_TOTAL_BYTES,
  PT_DEVICE_THROTTLE_STEP,
  PT_N_DEVICE_METRICS
} PtDeviceMetric;

extern const PtMetric pt_process_metrics[PT_N_PROCESS_METRICS];
extern const PtMetric pt_thread_metrics[PT_N_THREAD_METRICS];
extern const PtMetric pt_block_metrics[PT_N_BLOCK_METRICS];
extern const PtMetric pt_input_metrics[PT_N_INPUT_METRICS];
extern const PtMetric pt_link_metrics[PT_N_LINK_METRICS];
extern const PtMetric pt_device_metrics[PT_N_DEVICE_METRICS];

/* A set of metrics of one table, as in PtBlock's `estimated` and `stale`. */
typedef guint64 PtMetricSet;
#define PT_METRIC_BIT(metric) ((PtMetricSet) 1 << (metric))
#define PT_PERCENTILE_BITS(p50) ((PtMetricSet) 7 << (p50))
