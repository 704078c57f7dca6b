/* Object locks in a process that may have deadlocked before the attach. The element that is stuck
 * with its lock held is the one that the user has come to see, so it must not be left out. */
#pragma once

#include <gst/gst.h>

/* Between these two, the calling thread does without a lock that stays taken: its holder is not
 * changing the object either. Every other thread locks as usual. */
void pt_stuck_tolerate_begin (void);
void pt_stuck_tolerate_end (void);

/* GST_OBJECT_LOCK, for reading. Returns whether it took the lock, which the second wants to know.
 */
gboolean pt_stuck_lock (gpointer object);
void pt_stuck_unlock (gpointer object, gboolean locked);

/* A reference to the object, such as a parent or a peer, that the lock of @object guards in the
 * pointer at @field. May be NULL. */
gpointer pt_stuck_ref_field (gpointer object, gpointer field);
