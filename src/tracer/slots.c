#include "tracer/slots.h"

#include <sys/mman.h>

PtFeedSerial
pt_slots_take (PtSlots *slots)
{
  const PtFeedSerial step = 1 << PT_FEED_SLOT_BITS;

  if (slots->freed.length <= slots->rest && slots->used < slots->capacity) {
    pt_store (slots->header->used[slots->table], slots->used + 1);
    return step + slots->used++;
  }
  if (slots->freed.length == 0) {
    slots->header->full |= 1u << slots->table;
    return 0;
  }

  PtFeedSerial serial = GPOINTER_TO_UINT (g_queue_pop_head (&slots->freed)) + step;

  return serial < step ? serial + 2 * step : serial;
}

void
pt_slots_give_back (PtSlots *slots, PtFeedSerial serial)
{
  g_queue_push_tail (&slots->freed, GUINT_TO_POINTER (serial));
}

gpointer
pt_map_sparse (gsize size, int fd)
{
  int flags = MAP_NORESERVE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
  gpointer memory = mmap (NULL, size, PROT_NONE, flags, fd, 0);

  if (memory == MAP_FAILED)
    return NULL;
  munlock (memory, size);
  madvise (memory, size, MADV_DONTDUMP);
  madvise (memory, size, MADV_NOHUGEPAGE);
  if (mprotect (memory, size, PROT_READ | PROT_WRITE) != 0) {
    munmap (memory, size);
    return NULL;
  }
  return memory;
}

void
pt_record_clear (gpointer record, gsize size)
{
  pt_write_begin (record);
  memset ((guint32 *) record + 1, 0, size - sizeof (guint32));
  pt_write_end (record);
}

void
pt_record_update (gpointer record, gconstpointer wanted, gsize size)
{
  guint32 *to = (guint32 *) record + 1;
  const guint32 *from = (const guint32 *) wanted + 1;

  if (memcmp (to, from, size - sizeof (guint32)) == 0)
    return;
  pt_write_begin (record);
  memcpy (to, from, size - sizeof (guint32));
  pt_write_end (record);
}
