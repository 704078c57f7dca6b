/* Turns the tracer's events into moments, slow calls, and the block that a thread was in. */
#pragma once

#include "collectors/gstreamer/gstreamer.h"
#include "collectors/timeline/pool.h"
#include "model/moment.h"

typedef struct PtTimeline PtTimeline;

/* As pt_gstreamer_collector_name(). */
typedef gboolean (*PtDescribeFunc) (PtCollector *gstreamer, guint32 serial, PtBlockName *name);

/* Takes @pool, which is that of process @pid. */
PtTimeline *pt_timeline_new (int pid, PtPool *pool, PtDescribeFunc describe,
                             PtCollector *gstreamer);
void pt_timeline_free (PtTimeline *timeline);

typedef struct {
  PtBlockId block;
  const char *name;
  int pid;
  guint64 end_ns;
  guint64 own_ns; /* without the calls that it made */
} PtSlowCall;

typedef struct {
  void (*moment) (const PtMoment *moment, gpointer data); /* optional */
  /* Gets each buffer's call that took over @slow_ns, unless that is 0 or it waited by design. */
  void (*slow_call) (const PtSlowCall *call, gpointer data);
  guint64 slow_ns;
  /* Serves pt_timeline_block_at() for times from this one on; 0 for not at all. */
  guint64 remember_from_ns;
  gpointer data;
} PtTimelineSink;

void pt_timeline_read (PtTimeline *timeline, const PtTimelineSink *sink);

/* Makes each thread's next moment a PT_MOMENT_THREAD again, for a reader that came late. */
void pt_timeline_introduce_threads (PtTimeline *timeline);

/* The block that thread @tid worked for at that time, or PT_NO_BLOCK if that is not known. */
PtBlockId pt_timeline_block_at (PtTimeline *timeline, int tid, guint64 time_ns);

guint64 pt_timeline_dropped (const PtTimeline *timeline);
