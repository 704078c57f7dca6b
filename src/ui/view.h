/* Which rows each pane lists: the filter, folded bins, and sums by type. */
#pragma once

#include "model/filter.h"
#include "ui/list.h"

typedef struct {
  GRegex *filter;     /* or NULL */
  GHashTable *folded; /* a set of block ids */
  gboolean by_type;
} PtView;

/* Refills @list, which is that of @pane and not the profile's, and arranges it. */
void pt_view_fill (const PtView *view, const PtRows *rows, PtPaneId pane, PtList *list);
