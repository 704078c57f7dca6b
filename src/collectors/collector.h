/* A live source of facts. Making one takes its baseline, and each `collect` covers the time since
 * the last. For one process the threads collector runs first, so the others find its PtProcess and
 * PtThread rows in the snapshot and complete them. The snapshot's times are set already. */
#pragma once

#include "model/snapshot.h"

typedef struct PtCollector PtCollector;

struct PtCollector {
  /* Never fails and never waits: what cannot be read is unknown, with the reason in a note. */
  void (*collect) (PtCollector *self, PtSnapshot *snapshot);
  void (*free) (PtCollector *self);
};

static inline void
pt_collector_free (PtCollector *collector)
{
  collector->free (collector);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtCollector, pt_collector_free)
