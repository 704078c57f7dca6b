/* Follows buffers through blocks without touching them.
 *
 * Each sink pad keeps a trail of marks, one for each buffer that came in. When its block sends a
 * buffer on, the mark that it was made of is looked up: by identity, else by running time, else, as
 * an estimate, by shared memory, by the latest input at or before its time, or by call order. The
 * mark gives the block's latency, and hands on the moment at which the buffer left its source. */
#pragma once

#include <gst/gst.h>

#define PT_NO_RUNNING_TIME G_MININT64

typedef struct PtPad PtPad;

typedef struct {
  gint64 running_ns;
  guint64 arrival_ns;
  guint64 origin_ns; /* when it left its source, or 0 */
  guint32 identity;
  guint32 memory;
  guint32 call;
  guint32 frame : 29; /* the same for a buffer and what is made of it; 0 if unknown */
  guint32 origin_is_estimate : 1;
  guint8 counted; /* its latency is in the histogram; set by the thread that sends it on */
} PtMark;

/* Written under the pad's stream lock, but for `cursor`, and read by the threads that send on. */
typedef struct {
  PtMark *marks;         /* a ring, but for `first`; NULL if there was no memory for it */
  PtMark *open;          /* the mark of the call in progress, or NULL if that is not timed */
  guint32 head;          /* published after the mark before it is written */
  guint32 floor;         /* marks before this one were flushed */
  guint32 cursor;        /* follows the newest mark that was found */
  guint32 segment_spell; /* the spell of measuring in which `segment` was read, or 0 */
  gboolean reuse_newest; /* it left within its own call, so its place is free */
  PtMark first[2];       /* all that a block needs if it sends each buffer on at once */
  PtMark unlisted;
  GstSegment segment;
} PtTrail;

void pt_trail_init (PtTrail *trail);
/* A new segment or stream; with @flush, what came in before will not leave. */
void pt_trail_restart (PtTrail *trail, gboolean flush);
gint64 pt_trail_running_time (PtTrail *trail, GstPad *pad, GstBuffer *buffer);

/* @buffer arrives at @pad, within the call on @outer if that is not NULL. Returns its frame id. */
guint32 pt_latency_follow (PtPad *pad, PtPad *outer, GstBuffer *buffer, gint64 running_ns,
                           guint64 now);

/* Whether @buffer, leaving a queue by @outlet, is the next that has a mark. */
gboolean pt_latency_is_awaited (const PtPad *outlet, GstBuffer *buffer);
