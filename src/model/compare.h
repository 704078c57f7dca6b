/* What changed between two runs, beyond the noise within each. */
#pragma once

#include "model/summary.h"

typedef enum {
  PT_CHANGE_WORSE,
  PT_CHANGE_BETTER,
  PT_CHANGE_NEUTRAL,
  PT_CHANGE_REMOVED,
  PT_CHANGE_ADDED,
  PT_N_CHANGE_KINDS
} PtChangeKind;

extern const char *const pt_change_kind_names[PT_N_CHANGE_KINDS];

typedef struct {
  PtChangeKind kind;
  gboolean of_process;
  const char *name;       /* a block's has its bins, but the outermost, before it */
  const PtMetric *metric; /* NULL if it was added or removed */
  double before, after;
} PtChange;

typedef struct {
  GArray *changes;             /* PtChange: findings, processes, then blocks along the stream */
  guint n_processes, n_blocks; /* that both runs have */
  guint n_unpaired_blocks;
  double length_s[2];

  /*< private >*/
  GStringChunk *strings;
} PtComparison;

/* Each summary holds a snapshot at least. @filter, if given, picks blocks by name. */
PtComparison *pt_compare (const PtSummary *before, const PtSummary *after, const GRegex *filter);
void pt_comparison_free (PtComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtComparison, pt_comparison_free)

/* The change in percent of the earlier value; infinite if that was 0. */
double pt_change_pct (const PtChange *change);
