/* Puts a snapshot's blocks in reading order: along the stream, branch by branch, bin by bin. */
#pragma once

#include "model/snapshot.h"

/* Deeper branches and bins keep their order and are indented no further. */
#define PT_FLOW_MAX_INDENT 8

typedef struct {
  const PtBlock *block;
  guint depth; /* how many bins enclose it; a bin's row precedes its children's */
  /* The row's whole indentation, a letter per level: '+' starts a branch, 'L' the last one, '|'
   * goes on, and ' ' goes on in the last branch or stands for a bin. Outermost bins add none. */
  char branch[PT_FLOW_MAX_INDENT + 1];
} PtFlowRow;

/* A GArray of PtFlowRow with every block once, process by process. It borrows from @snapshot. */
GArray *pt_flow_order (const PtSnapshot *snapshot);
