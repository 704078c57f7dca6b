/* The verdict: what is wrong with the pipeline, as a pure function of its history. */
#pragma once

#include "model/history.h"

/* Adds findings to the newest snapshot, gravest first. Older snapshots hold theirs already. */
void pt_findings_derive (const PtHistory *history);
