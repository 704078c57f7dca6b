#include "tracer/pads.h"

#include "tracer/attach/stuck.h"
#include "tracer/describe.h"
#include "tracer/sharing.h"

#include <pthread.h>

/* Under the registry's lock. */
typedef struct {
  PtSlots inlet_slots, outlet_slots;
  PtPad inlets[PT_FEED_MAX_PADS];
  PtPad outlets[PT_FEED_MAX_PADS];
} Tables;

static Tables *tables;

gboolean
pt_pads_open (PtFeed *feed)
{
  tables = pt_map_sparse (sizeof (Tables), -1);
  if (!tables)
    return FALSE;
  tables->inlet_slots = (PtSlots){ &feed->header, PT_FEED_INLETS, PT_FEED_MAX_PADS, .rest = 128 };
  tables->outlet_slots = (PtSlots){ &feed->header, PT_FEED_OUTLETS, PT_FEED_MAX_PADS, .rest = 128 };
  return TRUE;
}

void
pt_pads_forget (void)
{
  tables = NULL;
}

/* Not so for a pad that was inherited through a fork. */
static gboolean
is_ours (const PtPad *pad)
{
  return tables && (guintptr) pad - (guintptr) tables < sizeof (Tables);
}

static void
set_owner_locked (PtPad *pad, PtBlock *block)
{
  if (pad->block == block)
    return;
  if (pad->inlet && !pad->internal) {
    for (PtPad **link = pad->block ? &pad->block->inlets : NULL; link && *link;
         link = &(*link)->next_inlet) {
      if (*link == pad) {
        pt_publish (*link, pad->next_inlet);
        break;
      }
    }
    if (block) {
      pt_store (pad->next_inlet, block->inlets);
      pt_publish (block->inlets, pad);
    }
  }
  pt_store (pad->account, NULL);
  pt_store (pad->block, block);
}

static guint32 *
holder_of (const PtPad *pad)
{
  return pad->inlet ? &pad->inlet->holder_tid : &pad->outlet->holder_tid;
}

static void
unlink_locked (PtPad *pad)
{
  pt_store (pad->peer, NULL);
  pt_write_begin (&pad->feed->sequence);
  pad->feed->flags &= ~(guint32) PT_FEED_LINKED;
  pt_write_end (&pad->feed->sequence);
}

void
pt_pads_unlink (GstPad *object)
{
  PtPad *pad = pt_registry_find (object);

  if (!pad)
    return;
  pt_registry_lock ();
  unlink_locked (pad);
  pt_registry_unlock ();
}

/* By the time that its qdata goes, a pad's stream lock is gone. */
static void
pad_disposed (gpointer data, GObject *object)
{
  PtPad *pad = data;

  if (!is_ours (pad))
    return;
  pt_registry_lock ();
  pad->object = NULL;
  *holder_of (pad) = 0;
  pt_registry_unlock ();
}

static void
pad_finalized (gpointer data)
{
  PtPad *pad = data;

  if (!is_ours (pad))
    return;
  pt_registry_lock ();
  unlink_locked (pad);
  set_owner_locked (pad, NULL);
  pad->object = NULL;
  pt_slots_give_back (pad->inlet ? &tables->inlet_slots : &tables->outlet_slots, pad->serial);
  pt_registry_unlock ();
}

static void
clear_durations (PtFeedDurations *durations)
{
  guint end = MIN (durations->end, PT_FEED_BUCKETS);

  for (guint i = durations->first; i < end; i++)
    durations->buckets[i] = (PtFeedBucket){ 0, 0 };
  durations->first = durations->end = durations->estimates = durations->longest = 0;
}

static PtPad *
add_pad_locked (GstPad *object)
{
  gboolean is_inlet = GST_PAD_IS_SINK (object);
  PtFeedSerial serial = pt_slots_take (is_inlet ? &tables->inlet_slots : &tables->outlet_slots);
  guint slot = PT_FEED_SLOT (serial);

  if (!serial)
    return NULL;

  PtPad *pad = is_inlet ? &tables->inlets[slot] : &tables->outlets[slot];

  /* A thread may still be following a pointer to the slot's last pad. */
  memset (G_STRUCT_MEMBER_P (pad, offsetof (PtPad, trail.open)), 0,
          sizeof *pad - offsetof (PtPad, trail.open));
  pad->inlet = is_inlet ? &pt_feed->inlets[slot] : NULL;
  pad->outlet = is_inlet ? NULL : &pt_feed->outlets[slot];
  pad->feed = is_inlet ? &pad->inlet->pad : &pad->outlet->pad;
  pad->serial = serial;
  pad->object = object;
  pad->internal = GST_IS_PROXY_PAD (object) && !GST_IS_GHOST_PAD (object);
  pt_record_clear (pad->feed, sizeof *pad->feed);
  if (is_inlet) {
    pt_trail_init (&pad->trail);
    pad->inlet->holder_tid = pad->inlet->eos = 0;
    pt_record_clear (&pad->inlet->flow, sizeof pad->inlet->flow);
    pt_record_clear (&pad->inlet->caps, sizeof pad->inlet->caps);
  } else {
    pad->outlet->holder_tid = pad->outlet->latency_us = 0;
  }
  if (is_inlet && PT_SLOT_WAS_USED (serial)) {
    clear_durations (&pad->inlet->latency);
    clear_durations (&pad->inlet->end_to_end);
  }
  g_object_set_qdata_full (G_OBJECT (object), pt_registry_quark, pad, pad_finalized);
  g_object_weak_ref (G_OBJECT (object), pad_disposed, pad);
  return pad;
}

static PtPad *
find_or_add_pad_locked (GstPad *object)
{
  return object ? pt_registry_find (object) ?: add_pad_locked (object) : NULL;
}

static GstPad *
ref_twin (GstPad *object)
{
  return GST_IS_PROXY_PAD (object)
             ? GST_PAD_CAST (gst_proxy_pad_get_internal (GST_PROXY_PAD (object)))
             : NULL;
}

static PtBlock *
track_owner (GstPad *object)
{
  g_autoptr (GstObject) parent = pt_stuck_ref_field (object, &GST_OBJECT_PARENT (object));

  if (GST_IS_PAD (parent))
    return track_owner (GST_PAD_CAST (parent));
  if (!GST_IS_ELEMENT (parent))
    return NULL;
  return pt_registry_find (parent) ?: pt_registry_track_identity (GST_ELEMENT_CAST (parent));
}

static PtPad *
track_one_pad (GstPad *object, GstPad *twin)
{
  PtBlock *block = track_owner (object);
  g_autoptr (GstPad) peer = pt_stuck_ref_field (object, &GST_PAD_PEER (object));
  PtFeedPad wanted = { 0 };

  gboolean locked = pt_stuck_lock (object);

  pt_copy_text (wanted.name, sizeof wanted.name, GST_OBJECT_NAME (object));
  pt_stuck_unlock (object, locked);

  pt_registry_lock ();

  PtPad *pad = find_or_add_pad_locked (object);

  /* If the link changed meanwhile, its own signal brings the news. */
  if (pad && pt_load (GST_PAD_PEER (object)) == peer) {
    pt_store (pad->peer, find_or_add_pad_locked (peer));
    pt_store (pad->twin, find_or_add_pad_locked (twin));
    if (block)
      set_owner_locked (pad, block);
    wanted.serial = pad->serial;
    wanted.block = pad->block ? pad->block->serial : 0;
    wanted.peer = pad->peer ? pad->peer->serial : pad->feed->peer;
    wanted.twin = pad->twin ? pad->twin->serial : 0;
    wanted.flags = (pad->peer ? PT_FEED_LINKED : 0) | (pad->internal ? PT_FEED_INTERNAL : 0);
    if (!pt_thunks_update (object, pad->thunks, pt_load (pt_measuring) != 0))
      wanted.flags |= PT_FEED_UNMEASURED;
    pt_record_update (pad->feed, &wanted, sizeof wanted);
  }
  pt_registry_unlock ();
  return pad;
}

PtPad *
pt_pads_track (GstPad *object)
{
  if (GST_PAD_DIRECTION (object) == GST_PAD_UNKNOWN)
    return NULL;

  g_autoptr (GstPad) twin = ref_twin (object);

  if (twin)
    track_one_pad (twin, object);
  return track_one_pad (object, twin);
}

/* The thread that has the stream lock of @pad gives away a call that began before the wrapping. */
static guint32
find_holder (GstPad *pad)
{
#ifdef __GLIBC__
  const pthread_mutex_t *mutex = pt_acquire (GST_PAD_GET_STREAM_LOCK (pad)->p);

  return mutex ? (guint32) pt_load (mutex->__data.__owner) : 0;
#else
  return 0;
#endif
}

static void
sweep_table (PtPad *pads, const PtSlots *slots)
{
  /* The lock is dropped between pads, so that nobody waits for the whole walk. */
  for (guint slot = 0; slot < pt_load (slots->used); slot++) {
    pt_registry_lock ();
    if (pads[slot].object) {
      pt_thunks_update (pads[slot].object, pads[slot].thunks, pt_load (pt_measuring) != 0);
      pt_store (*holder_of (&pads[slot]), find_holder (pads[slot].object));
    }
    pt_registry_unlock ();
  }
}

void
pt_pads_sweep (void)
{
  sweep_table (tables->inlets, &tables->inlet_slots);
  sweep_table (tables->outlets, &tables->outlet_slots);
}
