/* The latest snapshots, whole. */
#pragma once

#include "model/snapshot.h"

#define PT_HISTORY_LENGTH 8

typedef struct {
  PtSnapshot *snapshots[PT_HISTORY_LENGTH]; /* newest first; NULL past the oldest */
} PtHistory;

/* Takes a reference. A zeroed PtHistory is empty. */
void pt_history_push (PtHistory *history, PtSnapshot *snapshot);
void pt_history_clear (PtHistory *history);
