#include "tracer/registry.h"

#include "tracer/attach/stuck.h"
#include "tracer/describe.h"
#include "tracer/threads.h"

#include <pthread.h>

typedef struct {
  GMutex lock;
  PtSlots block_slots, inlet_slots, outlet_slots;
  PtBlock blocks[PT_FEED_MAX_BLOCKS];
  PtPad inlets[PT_FEED_MAX_PADS];
  PtPad outlets[PT_FEED_MAX_PADS];
} Registry;

static Registry *registry;
GQuark pt_registry_quark;

gboolean
pt_registry_open (PtFeed *feed)
{
  static guint generation;
  Registry *made = pt_map_sparse (sizeof (Registry), -1);
  PtFeedHeader *header = &feed->header;

  if (!made || !pt_threads_open (feed))
    return FALSE;

  /* Objects inherited through a fork keep their old records, under the old quark. */
  g_autofree char *name = g_strdup_printf ("pipetop-record-%u", generation++);

  pt_registry_quark = g_quark_from_string (name);
  made->block_slots = (PtSlots){ header, PT_FEED_BLOCKS, PT_FEED_MAX_BLOCKS, .rest = 128 };
  made->inlet_slots = (PtSlots){ header, PT_FEED_INLETS, PT_FEED_MAX_PADS, .rest = 128 };
  made->outlet_slots = (PtSlots){ header, PT_FEED_OUTLETS, PT_FEED_MAX_PADS, .rest = 128 };
  registry = made;
  return TRUE;
}

void
pt_registry_forget (void)
{
  registry = NULL;
  pt_registry_quark = 0;
}

void
pt_registry_lock (void)
{
  g_mutex_lock (&registry->lock);
}

void
pt_registry_unlock (void)
{
  g_mutex_unlock (&registry->lock);
}

static gboolean
is_ours (gconstpointer record)
{
  return registry && (guintptr) record - (guintptr) registry < sizeof (Registry);
}

/* Zeroes a record of the feed, all but its counter. */
static void
clear_record (gpointer record, gsize size)
{
  pt_write_begin (record);
  memset ((guint32 *) record + 1, 0, size - sizeof (guint32));
  pt_write_end (record);
}

static void
set_flags_locked (PtBlock *block, guint32 mask, guint32 flags)
{
  PtFeedIdentity *identity = &block->feed->identity;

  flags |= block->flags & ~mask;
  if (flags == block->flags)
    return;
  pt_store (block->flags, flags);
  pt_write_begin (&identity->sequence);
  identity->flags = flags;
  pt_write_end (&identity->sequence);
}

void
pt_registry_set_flags (PtBlock *block, guint32 mask, guint32 flags)
{
  pt_registry_lock ();
  set_flags_locked (block, mask, flags);
  pt_registry_unlock ();
}

static void
block_finalized (gpointer data)
{
  PtBlock *block = data;

  if (!is_ours (block))
    return;
  g_weak_ref_set (&block->element, NULL);
  pt_registry_lock ();
  set_flags_locked (block, 0, PT_FEED_DEAD);
  pt_store (block->state, GST_STATE_NULL);
  for (PtPad *pad = block->inlets; pad; pad = pad->next_inlet)
    pt_store (pad->block, NULL);
  pt_store (block->inlets, NULL);
  pt_slots_give_back (&registry->block_slots, block->serial);
  pt_registry_unlock ();
}

static PtBlock *
add_block_locked (GstElement *element)
{
  PtFeedSerial serial = pt_slots_take (&registry->block_slots);

  if (!serial)
    return NULL;

  PtBlock *block = &registry->blocks[PT_FEED_SLOT (serial)];

  block->feed = &pt_feed->blocks[PT_FEED_SLOT (serial)];
  if (PT_SLOT_WAS_USED (serial)) {
    pt_accounts_release (block);
    clear_record (&block->feed->identity, sizeof block->feed->identity);
    clear_record (&block->feed->readings, sizeof block->feed->readings);
    clear_record (&block->feed->texts, sizeof block->feed->texts);
    block->flags = 0;
    block->drops = (PtDrops){ 0 };
    block->inspection = (PtInspection){ 0 };
  }
  block->serial = serial;
  g_weak_ref_set (&block->element, element);
  g_object_set_qdata_full (G_OBJECT (element), pt_registry_quark, block, block_finalized);
  return block;
}

/* Replaces the feed's @record, after its counter, by @wanted if that differs. */
static void
update_record (gpointer record, gconstpointer wanted, gsize size)
{
  guint32 *to = (guint32 *) record + 1;
  const guint32 *from = (const guint32 *) wanted + 1;

  if (memcmp (to, from, size - sizeof (guint32)) == 0)
    return;
  pt_write_begin (record);
  memcpy (to, from, size - sizeof (guint32));
  pt_write_end (record);
}

PtBlock *
pt_registry_track_identity (GstElement *element)
{
  g_autoptr (GstObject) parent = pt_stuck_ref_field (element, &GST_OBJECT_PARENT (element));
  PtBlock *parent_block = GST_IS_ELEMENT (parent) ? pt_registry_find (parent) : NULL;
  PtBlock *block = pt_registry_find (element);
  PtFeedIdentity wanted = { 0 };
  guint32 traits = block ? 0 : pt_traits_of (element);
  guint32 roles = block ? 0 : pt_roles_of_type (element, traits);

  if (!parent_block && GST_IS_ELEMENT (parent))
    parent_block = pt_registry_track_identity (GST_ELEMENT_CAST (parent));
  pt_describe_type (element, wanted.type, sizeof wanted.type);

  gboolean locked = pt_stuck_lock (element);

  pt_copy_text (wanted.name, sizeof wanted.name, GST_OBJECT_NAME (element));
  pt_stuck_unlock (element, locked);

  pt_registry_lock ();
  block = pt_registry_find (element);
  if (!block && (block = add_block_locked (element))) {
    block->flags = roles;
    block->traits = traits;
  }
  if (block) {
    /* Read under the lock, so that the last to publish has the latest state. */
    wanted.state = pt_load (GST_STATE (element));
    wanted.pending = pt_load (GST_STATE_PENDING (element));
    wanted.serial = block->serial;
    wanted.parent = parent_block ? parent_block->serial : block->feed->identity.parent;
    wanted.starts =
        block->feed->identity.starts +
        (block->state <= GST_STATE_NULL && MAX (wanted.state, wanted.pending) > GST_STATE_NULL);
    wanted.flags = block->flags;
    pt_store (block->state, (GstState) MAX (wanted.state, wanted.pending));
    update_record (&block->feed->identity, &wanted, sizeof wanted);
  }
  pt_registry_unlock ();
  return block;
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
pt_registry_unlink (GstPad *object)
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
  pt_slots_give_back (pad->inlet ? &registry->inlet_slots : &registry->outlet_slots, pad->serial);
  pt_registry_unlock ();
}

static void
clear_durations (PtFeedDurations *durations)
{
  guint end = MIN (durations->end, PT_FEED_BUCKETS);

  for (guint i = durations->first; i < end; i++)
    durations->buckets[i] = (PtFeedBucket){ 0, 0 };
  durations->first = durations->end = durations->estimates = 0;
}

static PtPad *
add_pad_locked (GstPad *object)
{
  gboolean is_inlet = GST_PAD_IS_SINK (object);
  PtFeedSerial serial = pt_slots_take (is_inlet ? &registry->inlet_slots : &registry->outlet_slots);
  guint slot = PT_FEED_SLOT (serial);

  if (!serial)
    return NULL;

  PtPad *pad = is_inlet ? &registry->inlets[slot] : &registry->outlets[slot];

  *pad = (PtPad){ .serial = serial,
                  .object = object,
                  .internal = GST_IS_PROXY_PAD (object) && !GST_IS_GHOST_PAD (object),
                  .inlet = is_inlet ? &pt_feed->inlets[slot] : NULL,
                  .outlet = is_inlet ? NULL : &pt_feed->outlets[slot],
                  .feed = is_inlet ? &pt_feed->inlets[slot].pad : &pt_feed->outlets[slot].pad,
                  .trail.marks = pad->trail.marks };
  clear_record (pad->feed, sizeof *pad->feed);
  if (is_inlet) {
    pt_trail_init (&pad->trail);
    pad->inlet->holder_tid = pad->inlet->eos = 0;
    clear_record (&pad->inlet->flow, sizeof pad->inlet->flow);
    clear_record (&pad->inlet->caps, sizeof pad->inlet->caps);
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
    update_record (pad->feed, &wanted, sizeof wanted);
  }
  pt_registry_unlock ();
  return pad;
}

PtPad *
pt_registry_track_pad (GstPad *object)
{
  if (GST_PAD_DIRECTION (object) == GST_PAD_UNKNOWN)
    return NULL;

  g_autoptr (GstPad) twin = ref_twin (object);

  if (twin)
    track_one_pad (twin, object);
  return track_one_pad (object, twin);
}

static GPtrArray *
list_under_lock (GstElement *element, GList *const *list)
{
  GPtrArray *objects = g_ptr_array_new_with_free_func (gst_object_unref);

  gboolean locked = pt_stuck_lock (element);

  for (GList *item = *list; item; item = item->next)
    g_ptr_array_add (objects, gst_object_ref (item->data));
  pt_stuck_unlock (element, locked);
  return objects;
}

GPtrArray *
pt_element_list_pads (GstElement *element)
{
  return list_under_lock (element, &element->pads);
}

PtBlock *
pt_registry_track_element (GstElement *element)
{
  PtBlock *block = pt_registry_track_identity (element);
  g_autoptr (GPtrArray) pads = pt_element_list_pads (element);

  for (guint i = 0; i < pads->len; i++)
    pt_registry_track_pad (pads->pdata[i]);
  return block;
}

void
pt_registry_adopt (GstElement *element)
{
  pt_registry_track_element (element);
  if (!GST_IS_BIN (element))
    return;

  g_autoptr (GPtrArray) children = list_under_lock (element, &GST_BIN_CAST (element)->children);

  for (guint i = children->len; i > 0; i--)
    pt_registry_adopt (children->pdata[i - 1]);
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
pt_registry_sweep_pads (void)
{
  sweep_table (registry->inlets, &registry->inlet_slots);
  sweep_table (registry->outlets, &registry->outlet_slots);
}

guint
pt_registry_count_slots (void)
{
  return pt_load (registry->block_slots.used);
}

PtBlock *
pt_registry_block_at (guint slot)
{
  return &registry->blocks[slot];
}

GstElement *
pt_registry_ref_element (PtBlock *block)
{
  /* An element in NULL may be released at any moment, and should not be finalized by our thread. */
  return pt_load (block->state) > GST_STATE_NULL ? g_weak_ref_get (&block->element) : NULL;
}

GPtrArray *
pt_registry_list_elements (void)
{
  GPtrArray *elements = g_ptr_array_new_with_free_func (gst_object_unref);

  for (guint slot = 0; slot < pt_registry_count_slots (); slot++) {
    GstElement *element = pt_registry_ref_element (&registry->blocks[slot]);

    if (element)
      g_ptr_array_add (elements, element);
  }
  return elements;
}
