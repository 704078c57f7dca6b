/* Looks at this process's own memory without trusting any address. */
#pragma once

#include <glib.h>

typedef struct {
  guintptr start;
  guintptr end;
} PtRange;

/* Copies all of @size bytes, or returns FALSE where a plain read would crash. */
gboolean pt_memory_read (guintptr address, void *buffer, gsize size);

/* The private, writable memory that no file backs, as PtRange by rising address. */
GArray *pt_memory_list_heaps (void);

/* The element that holds @address in a sorted array whose elements each start with a PtRange, or
 * NULL. */
gpointer pt_memory_find_range (GArray *ranges, guintptr address);

/* The ids of this process's threads, as int. */
GArray *pt_memory_list_threads (void);

/* A copy of the outermost @size bytes or so of a thread's stack, as guintptr by rising address.
 * Empty if the stack cannot be found. Pointers into that same stack are set to 0. */
GArray *pt_memory_copy_stack (int tid, gsize size);
