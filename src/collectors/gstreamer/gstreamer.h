/* Turns the tracer's feed into blocks and links. */
#pragma once

#include "collectors/collector.h"

/* Opens the feed of process @pid, which makes its tracer measure, and waits briefly until it does.
 * Returns NULL without an error if the process has no feed, and with one if it cannot be read.
 *
 * With @from_start, totals and the first interval count from the start of the process, which is
 * held until the main context next runs. Otherwise collect once into a snapshot that is thrown
 * away, after the threads collector: the baseline. */
PtCollector *pt_gstreamer_collector_new (int pid, gboolean from_start, GError **error);

/* Asks for the properties of @block to be read afresh. Blocks of other processes are ignored. */
void pt_gstreamer_collector_refresh (PtCollector *collector, PtBlockId block);

/* The CPU clock of a process that has ended by exit(), or 0. */
guint64 pt_gstreamer_collector_exit_cpu_ns (PtCollector *collector);

/* Makes the tracer take a turn now, and waits briefly until it has. */
void pt_gstreamer_collector_ring (PtCollector *collector);

typedef struct {
  PtBlockId id;
  guint roles;      /* of PtRole */
  const char *name; /* as the process spelled it; holds until the collector's next call */
} PtBlockName;

/* The block that the tracer calls @serial, at any time until its slot is used again. */
gboolean pt_gstreamer_collector_name (PtCollector *collector, guint32 serial, PtBlockName *name);
