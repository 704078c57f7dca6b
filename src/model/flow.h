/* Puts a snapshot's blocks in reading order: along the stream, branch by branch, bin by bin. */
#pragma once

#include "model/snapshot.h"

typedef struct {
  const PtBlock *block;
  guint depth; /* how many bins enclose it; a bin's row precedes its children's */
  const char
      *branch; /* a letter per open branch: '+' starts one, 'L' the last, '|' or ' ' goes on */
} PtFlowRow;

/* A GArray of PtFlowRow with every block once. It borrows from @snapshot. */
GArray *pt_flow_order (const PtSnapshot *snapshot);
