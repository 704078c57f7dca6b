/* The kernel's sampling clock, and why it may be refused. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

/* A software clock that ticks while a thread runs. Every kernel with perf events has it, and its
 * samples stand for equal times on big and little cores alike. It starts disabled. */
struct perf_event_attr pt_event_clock (void);

/* A descriptor, or -1 with errno set. */
int pt_event_open (const struct perf_event_attr *attr, int tid, int cpu);

/* Sets @error for the errno @code that profiling @pid met: G_FILE_ERROR_NOENT if it has ended. */
void pt_event_explain (int code, int pid, GError **error);

/* The threads of @pid (of int) that have not ended: those among @tids, or all if that is NULL. */
GArray *pt_event_live_threads (int pid, const GArray *tids);
