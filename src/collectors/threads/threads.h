/* A process and its threads, from /proc. It works on any process, whoever owns it. */
#pragma once

#include "collectors/collector.h"
#include "target/proc.h"

typedef struct {
  gboolean from_start;        /* totals count from the start of the process */
  gint64 interval_start_us;   /* monotonic; with @from_start, a younger process counts from then */
  gboolean without_schedstat; /* as on a kernel that has none */
} PtThreadsSettings;

/* It follows this very process, and never a later one with the same pid. */
PtCollector *pt_threads_collector_new (int pid, const PtThreadsSettings *settings, GError **error);

/* Adds the rows without their rates, and leaves the interval running. */
void pt_threads_collector_peek (PtCollector *collector, PtSnapshot *snapshot);

/* Looks now. Once the process is gone, the result is the last one with the state 'X'. */
const PtProcStat *pt_threads_collector_stat (PtCollector *collector);

/* The process's CPU clock as it exited, or 0. It completes the last row of a process that is reaped
 * before it can be read. */
void pt_threads_collector_set_exit_cpu (PtCollector *collector, guint64 cpu_ns);

/* How many threads it has ever seen. */
guint32 pt_threads_collector_n_born (PtCollector *collector);
