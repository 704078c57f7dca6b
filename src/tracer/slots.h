/* Hands out the slots of one of the feed's tables. The caller holds the registry's lock. */
#pragma once

#include "feed/feed.h"

#include <glib.h>

typedef struct {
  PtFeedHeader *header;
  PtFeedTable table;
  guint capacity;
  guint rest; /* a freed slot waits behind this many others, so that monitors see its last totals */
  guint used;
  GQueue freed; /* of serials, oldest first */
} PtSlots;

/* Returns 0 if there is none left, and the feed then says so. */
PtFeedSerial pt_slots_take (PtSlots *slots);
void pt_slots_give_back (PtSlots *slots, PtFeedSerial serial);

/* Whether the slot of @serial holds an earlier record, which must be cleared. */
#define PT_SLOT_WAS_USED(serial) ((serial) >> PT_FEED_SLOT_BITS != 1)

/* For a record of the feed, all but its counter: zeroes it, or makes it @wanted if that differs. */
void pt_record_clear (gpointer record, gsize size);
void pt_record_update (gpointer record, gconstpointer wanted, gsize size);
