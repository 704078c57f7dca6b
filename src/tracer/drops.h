/* Counts dropped buffers: from an element's own counter, from its QoS messages, or, for a leaky
 * queue, which tells nothing, as what went in and neither came out nor waits. */
#pragma once

#include <gst/gst.h>

typedef struct PtBlock PtBlock;
typedef struct PtPad PtPad;

/* Under the registry's lock. */
typedef struct {
  guint64 total;
  gboolean has_counter;
  guint64 counter;     /* the element's own, as last read */
  gint64 unexplained;  /* a queue's missing buffers that were no drops: flushed, or never seen */
  gint64 last_missing; /* at the poll before */
  guint32 measuring;   /* the spell in which `unexplained` was set */
  PtPad *outlet;
  guint32 peer; /* the serial of the pad at which its output was counted */
} PtDrops;

/* These two read properties, so they may block. The first returns whether there is a counter. */
gboolean pt_drops_poll_counter (PtBlock *block, GstElement *element);
void pt_drops_poll_queue (PtBlock *block, GstElement *element);

void pt_drops_note_qos (PtBlock *block, GstMessage *message);
/* If @block is a queue: it was flushed or stopped, and is empty. May be NULL. */
void pt_drops_note_emptied (PtBlock *block);
/* The end of the stream leaves by @outlet, which may be NULL. */
void pt_drops_note_drained (PtPad *outlet);
