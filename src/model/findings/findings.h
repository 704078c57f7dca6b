/* The verdict: what is wrong with the pipeline, as a pure function of its history. */
#pragma once

#include "model/history.h"

/* A shorter run may end before a finding can begin. */
#define PT_SHORTEST_JUDGED_S 4.9

/* Adds findings to the newest snapshot, gravest first. Older snapshots hold theirs already. */
void pt_findings_derive (const PtHistory *history);

/* What to say of a snapshot that has blocks and no findings. */
char *pt_findings_all_clear (const PtSnapshot *snapshot);
