/* A small, sound feed that tests and the fuzzer can damage. */
#pragma once

#include "feed/feed.h"
#include "model/snapshot.h"

/* Reads three intervals of a feed with a source, a queue and a sink in a bin. Before each it
 * applies a third of @damage: records of 8 bytes that each overwrite one word. Returns the last
 * snapshot. */
PtSnapshot *pt_test_read_damaged_feed (const guint8 *damage, gsize size);
