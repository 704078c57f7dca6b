#include "tracer/attach/claim.h"

#include "tracer/attach/memory.h"
#include "tracer/attach/stuck.h"

#include <unistd.h>

#define MAX_NESTING 1000

struct PtClaims {
  GHashTable *pad_classes;
  guintptr lowest_class, highest_class;
  guintptr task_class;
  guintptr private_distance; /* from any pad to its `priv` */
  GHashTable *top_levels;
};

/* While the gate is closed, no GstObject is freed. It holds our pid, so that the child of a fork
 * finds it open. Either a finalizer sees it closed, or we see that object's count at zero. */
static gint gate;
static void (*finalize_object) (GObject *object);

static void
gated_finalize (GObject *object)
{
  for (int closer; (closer = g_atomic_int_get (&gate)) && closer == getpid ();)
    g_usleep (20);
  finalize_object (object);
}

static GObjectClass *
object_class (void)
{
  return g_type_class_peek (GST_TYPE_OBJECT);
}

static void
add_pad_classes (PtClaims *self)
{
  GQueue types = G_QUEUE_INIT;

  for (GType type = GST_TYPE_PAD; type; type = GPOINTER_TO_SIZE (g_queue_pop_head (&types))) {
    g_autofree GType *children = g_type_children (type, NULL);
    gpointer class = g_type_class_peek (type);

    if (!class)
      continue;
    g_hash_table_add (self->pad_classes, class);
    self->lowest_class = MIN (self->lowest_class, (guintptr) class);
    self->highest_class = MAX (self->highest_class, (guintptr) class);
    for (GType *child = children; *child; child++)
      g_queue_push_tail (&types, GSIZE_TO_POINTER (*child));
  }
}

PtClaims *
pt_claims_new (void)
{
  PtClaims *self = g_new0 (PtClaims, 1);
  GstPad *sample = gst_object_ref_sink (gst_pad_new ("pipetop", GST_PAD_SRC));

  self->private_distance = (guintptr) sample->priv - (guintptr) sample;
  gst_object_unref (sample);
  self->pad_classes = g_hash_table_new (NULL, NULL);
  self->lowest_class = G_MAXSIZE;
  add_pad_classes (self);
  self->task_class = (guintptr) g_type_class_peek (GST_TYPE_TASK);
  self->top_levels = g_hash_table_new (NULL, NULL);

  if (!finalize_object)
    finalize_object = object_class ()->finalize;
  __sync_bool_compare_and_swap (&object_class ()->finalize, finalize_object, gated_finalize);
  return self;
}

static inline gboolean
is_pad_class (const PtClaims *self, guintptr word)
{
  return word - self->lowest_class <= self->highest_class - self->lowest_class &&
         g_hash_table_contains (self->pad_classes, (gpointer) word);
}

/* A pad points at its own private part, which no copy of it and no chance bytes do. */
static gboolean
is_live_pad (const PtClaims *self, guintptr address)
{
  GstPad copy;
  const GObject *object = (const GObject *) &copy;

  return pt_memory_read (address, &copy, sizeof copy) &&
         is_pad_class (self, (guintptr) object->g_type_instance.g_class) &&
         (guintptr) copy.priv - address == self->private_distance && object->ref_count > 0;
}

static gboolean
ref_unless_dying (GstObject *object)
{
  gint *count = (gint *) &((GObject *) object)->ref_count;

  for (gint seen; (seen = g_atomic_int_get (count)) > 0;) {
    if (g_atomic_int_compare_and_exchange (count, seen, seen + 1))
      return TRUE;
  }
  return FALSE;
}

/* Under the closed gate, where whatever is seen as a parent stays in memory: it gives up its
 * children before it is finalized. The reference goes to a child, whose parent also holds one,
 * since a language binding must be told when the count of an object that only it holds goes up. */
static GstObject *
ref_child_of_new_top_level (const PtClaims *self, GstObject *pad)
{
  GstObject *child = NULL, *top = pad;

  for (guint depth = 0; depth < MAX_NESTING; depth++) {
    GstObject *parent = g_atomic_pointer_get (&top->parent);

    if (!parent) {
      gboolean wanted = child && GST_IS_ELEMENT (top) &&
                        MAX (GST_STATE (top), GST_STATE_TARGET (top)) > GST_STATE_NULL &&
                        !g_hash_table_contains (self->top_levels, top);

      return wanted && ref_unless_dying (child) ? child : NULL;
    }
    child = top;
    top = parent;
  }
  return NULL;
}

static void
try_pad (PtClaims *self, guintptr address)
{
  if (!is_live_pad (self, address))
    return;

  g_atomic_int_set (&gate, getpid ());
  __sync_synchronize ();
  GstObject *child =
      is_live_pad (self, address) ? ref_child_of_new_top_level (self, (GstObject *) address) : NULL;
  g_atomic_int_set (&gate, 0);

  if (!child)
    return;

  GstObject *top = pt_stuck_ref_field (child, &child->parent);

  gst_object_unref (child);
  if (top && (!GST_IS_ELEMENT (top) || top->parent || !g_hash_table_add (self->top_levels, top)))
    gst_object_unref (top);
}

void
pt_claims_try (PtClaims *self, guintptr address)
{
  guintptr class, lock;

  if (!pt_memory_read (address, &class, sizeof class))
    return;
  if (is_pad_class (self, class))
    try_pad (self, address);
  /* The lock of a pad's task is that pad's stream lock. */
  else if (class == self->task_class &&
           pt_memory_read (address + G_STRUCT_OFFSET (GstTask, lock), &lock, sizeof lock))
    try_pad (self, lock - G_STRUCT_OFFSET (GstPad, stream_rec_lock));
}

void
pt_claims_try_copy (PtClaims *self, guintptr start, const guintptr *copy, gsize n_words)
{
  /* GLib aligns an instance to two words. */
  for (gsize i = 0; i < n_words; i += 2) {
    if (G_UNLIKELY (is_pad_class (self, copy[i])))
      try_pad (self, start + i * sizeof *copy);
  }
}

guint
pt_claims_count (const PtClaims *self)
{
  return g_hash_table_size (self->top_levels);
}

GList *
pt_claims_finish (PtClaims *self)
{
  GList *top_levels = g_hash_table_get_keys (self->top_levels);

  __sync_bool_compare_and_swap (&object_class ()->finalize, gated_finalize, finalize_object);
  g_hash_table_unref (self->top_levels);
  g_hash_table_unref (self->pad_classes);
  g_free (self);
  return top_levels;
}
