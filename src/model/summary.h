/* A whole run as one snapshot, made of its snapshots in memory that does not grow with their
 * number. docs/recording.md says how each figure is merged. */
#pragma once

#include "model/snapshot.h"

typedef struct PtSummary PtSummary;

PtSummary *pt_summary_new (void);
void pt_summary_free (PtSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtSummary, pt_summary_free)

void pt_summary_add (PtSummary *summary, const PtSnapshot *snapshot);

/* Its `interval_s` is the length of the run. NULL if nothing was added. */
PtSnapshot *pt_summary_result (const PtSummary *summary);

/* How a metric varied from one interval to the next. */
typedef struct {
  double variance; /* 0 with a single interval */
  double count;    /* of intervals; a short one counts less */
} PtSpread;

PtSpread pt_summary_block_spread (const PtSummary *summary, PtBlockId block, PtBlockMetric metric);
PtSpread pt_summary_process_spread (const PtSummary *summary, int pid, PtProcessMetric metric);

/* For how long a finding of the result held, in seconds. */
double pt_summary_finding_s (const PtSummary *summary, const PtFinding *finding);

/* The buffers or items a second that PT_BLOCK_BUFFERS counts: those sent, or on a sink received. */
PtBlockMetric pt_block_rate_metric (const PtBlock *block);
