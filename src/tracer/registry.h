/* The tracer's private record of each element and pad, and their identities in the feed.
 *
 * Records live in memory that is never freed, so streaming threads follow pointers between them
 * without a lock. The registry's lock orders all changes of structure. It is a leaf: no object is
 * locked, read through a getter or released while it is held, and no buffer ever waits for it but
 * the first that a thread brings to a block. */
#pragma once

#include "tracer/drops.h"
#include "tracer/latency.h"
#include "tracer/roles.h"
#include "tracer/slots.h"
#include "tracer/thunks.h"
#include "tracer/tracer.h"

typedef struct PtAccount PtAccount;
typedef struct PtBlock PtBlock;
typedef struct PtPad PtPad;

/* What the inspector keeps of a block between its visits. */
typedef struct {
  int busy; /* an inspector is in it, and may be stuck there */
  guint32 measuring;
  gboolean described;
  guint polled; /* what readings.c finds worth taking each round */
  guint thorough_visits;
  GstClockTime base_time;
  guint64 playing_since_ns;
} PtInspection;

struct PtBlock {
  PtFeedSerial serial;
  guint32 flags;  /* of PtFeedBlockFlag */
  guint32 traits; /* of PtTrait */
  GstState state;
  PtFeedBlock *feed;
  GWeakRef element;
  PtPad *inlets;       /* published with pt_publish(), as are the lists' links */
  PtAccount *accounts; /* only grows while the block lives */
  PtDrops drops;
  PtInspection inspection;
};

struct PtPad {
  /* Up to the trail's ring, these belong to the slot and outlast the pad. */
  PtFeedPad *feed;
  PtFeedOutlet *outlet; /* one of these two is NULL */
  PtFeedInlet *inlet;
  PtTrail trail;

  PtBlock *block;
  PtAccount *account; /* of the thread that called last */
  PtPad *peer;
  guint32 calls;
  guint32 timed_call; /* the number of the last call that was timed, to know a gap from two */
  guint32 measuring;  /* the spell of measuring that the flow's `first` fields belong to */
  PtFeedSerial serial;
  gboolean internal;
  PtPad *twin;
  PtPad *next_inlet;
  PtPad *fed_by;  /* of a queue's source pad: the sink pad that its buffers come in by */
  GstPad *object; /* valid under the registry's lock; NULL once disposed of */
  GCallback thunks[PT_N_PAD_FUNCTIONS];
};

extern GQuark pt_registry_quark;

static inline gpointer
pt_registry_find (gpointer element_or_pad)
{
  return g_datalist_id_get_data (&((GObject *) element_or_pad)->qdata, pt_registry_quark);
}

gboolean pt_registry_open (PtFeed *feed);
/* In a forked child: none of the records is this process's. */
void pt_registry_forget (void);

void pt_registry_lock (void);
void pt_registry_unlock (void);

/* These take object locks for a moment. The caller holds a reference and none of those locks. */
PtBlock *pt_registry_track_element (GstElement *element);  /* with its ancestors and its pads */
PtBlock *pt_registry_track_identity (GstElement *element); /* without its pads */
void pt_registry_adopt (GstElement *top_level);            /* with everything in it */

void pt_registry_set_flags (PtBlock *block, guint32 mask, guint32 flags);

/* Slots run from 0 to this count. A slot's element comes with a reference, or is NULL. */
guint pt_registry_count_slots (void);
PtBlock *pt_registry_block_at (guint slot);
GstElement *pt_registry_ref_element (PtBlock *block);

/* References to all elements that have left the NULL state; pt_registry_find() gives their blocks.
 */
GPtrArray *pt_registry_list_elements (void);

/* References to the pads of @element. */
GPtrArray *pt_element_list_pads (GstElement *element);
