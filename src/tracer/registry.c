#include "tracer/registry.h"

#include "tracer/attach/stuck.h"
#include "tracer/describe.h"
#include "tracer/pads.h"
#include "tracer/sharing.h"
#include "tracer/threads.h"

typedef struct {
  GMutex lock;
  PtSlots block_slots;
  PtBlock blocks[PT_FEED_MAX_BLOCKS];
} Registry;

static Registry *registry;
GQuark pt_registry_quark;

gboolean
pt_registry_open (PtFeed *feed)
{
  static guint generation;
  Registry *made = pt_map_sparse (sizeof (Registry), -1);
  PtFeedHeader *header = &feed->header;

  if (!made || !pt_pads_open (feed) || !pt_threads_open (feed))
    return FALSE;

  /* Objects inherited through a fork keep their old records, under the old quark. */
  g_autofree char *name = g_strdup_printf ("pipetop-record-%u", generation++);

  pt_registry_quark = g_quark_from_string (name);
  made->block_slots = (PtSlots){ header, PT_FEED_BLOCKS, PT_FEED_MAX_BLOCKS, .rest = 128 };
  registry = made;
  return TRUE;
}

void
pt_registry_forget (void)
{
  registry = NULL;
  pt_registry_quark = 0;
  pt_pads_forget ();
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
    pt_record_clear (&block->feed->identity, sizeof block->feed->identity);
    pt_record_clear (&block->feed->readings, sizeof block->feed->readings);
    pt_record_clear (&block->feed->texts, sizeof block->feed->texts);
    block->flags = 0;
    block->drops = (PtDrops){ 0 };
    block->inspection = (PtInspection){ 0 };
  }
  block->serial = serial;
  g_weak_ref_set (&block->element, element);
  g_object_set_qdata_full (G_OBJECT (element), pt_registry_quark, block, block_finalized);
  return block;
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
    pt_record_update (&block->feed->identity, &wanted, sizeof wanted);
  }
  pt_registry_unlock ();
  return block;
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
    pt_pads_track (pads->pdata[i]);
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
