#include "tracer/attach/stuck.h"

/* Longer than a busy machine keeps the holder of a lock off the CPU. */
#define STUCK_US 150000
#define RETRY_US 100

/* The objects that this thread has given up on; NULL unless it tolerates that. */
static __thread GHashTable *stuck;

void
pt_stuck_tolerate_begin (void)
{
  stuck = g_hash_table_new (NULL, NULL);
}

void
pt_stuck_tolerate_end (void)
{
  g_clear_pointer (&stuck, g_hash_table_unref);
}

gboolean
pt_stuck_lock (gpointer object)
{
  if (!stuck) {
    GST_OBJECT_LOCK (object);
    return TRUE;
  }

  gint64 deadline_us = g_get_monotonic_time () + STUCK_US;

  while (!GST_OBJECT_TRYLOCK (object)) {
    if (g_hash_table_contains (stuck, object) || g_get_monotonic_time () > deadline_us) {
      g_hash_table_add (stuck, object);
      return FALSE;
    }
    g_usleep (RETRY_US);
  }
  g_hash_table_remove (stuck, object);
  return TRUE;
}

void
pt_stuck_unlock (gpointer object, gboolean locked)
{
  if (locked)
    GST_OBJECT_UNLOCK (object);
}

gpointer
pt_stuck_ref_field (gpointer object, gpointer field)
{
  gboolean locked = pt_stuck_lock (object);
  gpointer other = g_atomic_pointer_get ((gpointer *) field);

  if (other)
    gst_object_ref (other);
  pt_stuck_unlock (object, locked);
  return other;
}
