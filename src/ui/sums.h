/* Rows that stand for several blocks: a folded bin, and all blocks of one type. */
#pragma once

#include "ui/rows.h"

/* Sets `folded` on the bins of @rows, and fills its `types`. @by_id maps block ids to rows. */
void pt_sums_add (PtRows *rows, GHashTable *by_id);
