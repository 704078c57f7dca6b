#include "tracer/slots.h"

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
