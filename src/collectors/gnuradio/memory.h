/* Reads C++ objects of another process in batches, trusting none of them.
 *
 * It knows the Itanium ABI and libstdc++'s containers, and nothing of GNU Radio. Whatever it hands
 * out lives until pt_gr_memory_reset(). The process runs on meanwhile, so any object may have been
 * freed by the time it is read. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  int pid;
  guint word;  /* the size of the process's pointers */
  int failure; /* EPERM or ESRCH if a read since the last reset failed with it, or 0 */

  /*< private >*/
  GArray *queue;
  GPtrArray *allocations;
  gsize n_bytes;
  GHashTable *class_names;
} PtGrMemory;

/* The value of one node of a std::map. */
typedef struct {
  guint64 address;
  const guint8 *bytes;
} PtGrEntry;

#define PT_GR_MAP_SIZE(word) (6 * (word))
#define PT_GR_STRING_SIZE(word) (2 * (word) + 16)

PtGrMemory *pt_gr_memory_new (int pid, guint word);
void pt_gr_memory_free (PtGrMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtGrMemory, pt_gr_memory_free)
void pt_gr_memory_reset (PtGrMemory *memory);

/* Zeroed room that lives as long as what was read. */
gpointer pt_gr_memory_alloc (PtGrMemory *memory, gsize size);

/* Sets *@bytes to NULL now, and to the bytes at the next flush if they can be read. Reads happen in
 * the order of the queue. Address 0 is never read, nor more than 64 MB between resets. */
void pt_gr_memory_queue (PtGrMemory *memory, guint64 address, gsize size, const guint8 **bytes);
/* The same for the text of the std::string that was read from @address into @string. */
void pt_gr_memory_queue_string (PtGrMemory *memory, guint64 address, const guint8 *string,
                                const char **text);
void pt_gr_memory_flush (PtGrMemory *memory);
/* Queues and flushes. */
const guint8 *pt_gr_memory_read (PtGrMemory *memory, guint64 address, gsize size);

/* The PtGrEntry of each node of the std::map at @address, in no order. NULL if it is no map, has
 * more than @max_entries or changed while it was read. */
GArray *pt_gr_memory_read_map (PtGrMemory *memory, guint64 address, gsize entry_size,
                               guint max_entries);

/* The mangled name of the class of a polymorphic @object, or "". */
const char *pt_gr_memory_class_name (PtGrMemory *memory, const guint8 *object);

static inline guint32
pt_gr_u32 (const guint8 *bytes)
{
  guint32 value;

  memcpy (&value, bytes, sizeof value);
  return value;
}

static inline guint64
pt_gr_u64 (const guint8 *bytes)
{
  guint64 value;

  memcpy (&value, bytes, sizeof value);
  return value;
}

/* The pointer, size_t or long that lies @index words after @bytes. */
static inline guint64
pt_gr_word (const PtGrMemory *memory, const guint8 *bytes, guint index)
{
  return memory->word == 8 ? pt_gr_u64 (bytes + 8 * index) : pt_gr_u32 (bytes + 4 * index);
}
