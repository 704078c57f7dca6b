/* The rows of a live profile: the hottest functions, or one function's callers and callees. */
#pragma once

#include "ui/view.h"

typedef struct {
  PtProfile *profile; /* NULL while none is open */
  GPtrArray *trail;   /* the name and the library of each function entered, the latest last */
  GArray *rows;
  GPtrArray *owned;
} PtFunctions;

void pt_functions_init (PtFunctions *functions);
void pt_functions_clear (PtFunctions *functions);

/* Refills @list and arranges it. */
void pt_functions_fill (PtFunctions *functions, const PtView *view, PtList *list);

void pt_functions_enter (PtFunctions *functions, const PtRow *row);
/* Returns the key of the function that it left, or 0 if it was at the hottest ones. */
guint64 pt_functions_leave (PtFunctions *functions);
