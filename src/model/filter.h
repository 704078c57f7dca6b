/* Leaves things out of a snapshot. */
#pragma once

#include "model/snapshot.h"

/* A NULL @filter matches every name. */
gboolean pt_filter_matches (const GRegex *filter, const char *name);

/* A snapshot with only the blocks and threads whose names match, and the links between those
 * blocks. It borrows its strings, so @snapshot must outlive it. */
PtSnapshot *pt_filter_snapshot (const PtSnapshot *snapshot, const GRegex *filter);

/* Makes unknown every figure that takes an interval to measure. */
void pt_filter_forget_rates (PtSnapshot *snapshot);
