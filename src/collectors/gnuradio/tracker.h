/* Follows blocks from one scan to the next: which thread runs each, whether it is still part of a
 * flowgraph, and how its counters have moved. */
#pragma once

#include "collectors/gnuradio/meter.h"
#include "collectors/gnuradio/scan.h"
#include "model/snapshot.h"

typedef struct {
  /* Of the latest scan. */
  const PtGrBlock *block;
  PtThread *thread; /* NULL while it is locked, stopped or finished */
  gboolean shown;
  gboolean restarted; /* its thread is new, so its rates cover only part of the interval */
  PtGrMeter *inputs;
  PtGrMeter *outputs;
  double silent_s; /* unknown if an item moved, or if that cannot be told */

  /* For whoever makes its row; these start as 0. */
  PtBlockId id;
  double total_items;
  double total_bytes;
  double total_cpu_ns;

  /*< private >*/
  guint n_inputs;
  guint n_meters;
  int tid;         /* as the last scan had it */
  int counted_tid; /* the thread since whose start the meters have run */
  guint32 serial;  /* of the last thread that was proved to be its own */
  double moved_s;
  guint n_scans_unseen;
  gboolean belonged;      /* to a flowgraph; a row outlasts that by one scan */
  gboolean from_baseline; /* and it has not been seen with a thread since */
  gboolean has_link;
  gboolean has_sure_neighbour;
} PtGrTrack;

typedef struct PtGrTracker PtGrTracker;

PtGrTracker *pt_gr_tracker_new (int pid);
void pt_gr_tracker_free (PtGrTracker *tracker);

/* @snapshot has the process's threads, or is NULL to take only
 * a baseline. Returns a PtGrTrack for each block of the scan, in its order, until the next call. */
const GPtrArray *pt_gr_tracker_update (PtGrTracker *tracker, const PtGrScan *scan,
                                       const PtSnapshot *snapshot);

/* The track of a block of @scan, from what pt_gr_tracker_update() returned. */
static inline PtGrTrack *
pt_gr_track_of (const GPtrArray *tracks, const PtGrScan *scan, const PtGrBlock *block)
{
  return tracks->pdata[block - &g_array_index (scan->blocks, PtGrBlock, 0)];
}
