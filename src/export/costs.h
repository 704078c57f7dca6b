/* The rows of a report, for its text and its CSV alike. */
#pragma once

#include "model/snapshot.h"

/* The blocks of one process, costliest first, and then what is left of its CPU. */
typedef struct {
  const PtProcess *process; /* NULL for blocks whose process has no row */
  GPtrArray *blocks;
  GHashTable *names; /* of its blocks: the bin and the name, for those whose name is not enough */
  double total_cpu_pct;
  PtBlock rest; /* not in the snapshot; its CPU is unknown if it has no place in the report */
} PtCosts;

/* A GArray of PtCosts: one for each process, and a last one for blocks of none. */
GArray *pt_costs_list (const PtSnapshot *whole, const GRegex *filter);

/* The block's name, after its bin's if another block has the same. */
const char *pt_costs_name (const PtCosts *costs, const PtBlock *block);
/* Its share of the process's CPU. */
double pt_costs_share_pct (const PtCosts *costs, const PtBlock *block);
