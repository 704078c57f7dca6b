/* What the tracer tells the timeline. Unless noted, calls come on the thread that they are about,
 * and only while pt_timeline_on is set; a call that has begun always gets its end. */
#pragma once

#include "tracer/threads.h"

typedef enum {
  PT_TIMELINE_PUSH,
  PT_TIMELINE_PULL,
  PT_TIMELINE_EVENT,
} PtTimelineCall;

/* While it is set, every call is timed; a fast thread notices within a kernel tick. */
extern int pt_timeline_on;

/* @frame is the same for a buffer and for what is made of it downstream; 0 if unknown. */
void pt_timeline_begin (PtThread *thread, guint64 now, const PtBlock *block, PtTimelineCall kind,
                        guint buffers, guint32 frame);
void pt_timeline_end (PtThread *thread, guint64 now);

/* Outside any call, @thread works for @block from now on, or for nobody if that is NULL. */
void pt_timeline_work_for (PtThread *thread, guint64 now, const PtBlock *block,
                           PtFeedAccountKind kind);

/* These three come whether it is on or not. */
void pt_timeline_thread_ends (PtThread *thread);
/* Once before the feed is announced. Then on the service thread: when a monitor rings, before it
 * gets its answer; twice a second while @watched; and once after. */
void pt_timeline_tick (gboolean watched);
/* In a forked child; only async-signal-safe calls are allowed. */
void pt_timeline_forget (void);
