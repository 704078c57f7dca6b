/* Writes a flowgraph into a snapshot, as blocks and links. */
#pragma once

#include "collectors/gnuradio/tracker.h"

/* @tracks are those of @scan. */
void pt_gr_rows_add (PtSnapshot *snapshot, int pid, const PtGrScan *scan, const GPtrArray *tracks);
