/* One pane's list of rows: its order, its columns, its selection and its scrolling. */
#pragma once

#include "ui/columns.h"

#define PT_OWN_ORDER (-1)

typedef struct {
  const PtPane *pane;
  int sort; /* a column, or PT_OWN_ORDER */
  gboolean reversed;
  guint32 hidden, pinned; /* columns that the user took out, or put in; a bit each */

  GPtrArray *rows; /* of PtRow, borrowed */
  int selected;    /* -1 if there is no row */
  guint64 key;     /* of the row that the selection follows; 0 until the user moves it */

  guint32 seen; /* columns that have had something to show */

  /* As last drawn. */
  PtRect area;
  int first;
  PtRect columns[PT_MAX_COLUMNS]; /* their headings; no width if left out */

  /*< private >*/
  int text_widths[PT_MAX_COLUMNS];
  double largest[PT_MAX_COLUMNS];
} PtList;

void pt_list_init (PtList *list, const PtPane *pane);
void pt_list_clear (PtList *list);

/* Call it after refilling `rows`. It sorts those between headings, and finds the selection. */
void pt_list_arrange (PtList *list);

/* NULL if there is no row. */
const PtRow *pt_list_selection (const PtList *list);
/* Selects the nearest row to @index that can be selected, looking first in @direction (1 or -1). */
void pt_list_select (PtList *list, int index, int direction);
gboolean pt_list_select_key (PtList *list, guint64 key);

/* @focused lists show their selection; the others mark the row with the key @echo. */
void pt_list_draw (PtList *list, PtCanvas *canvas, PtRect area, const PtSeries *series,
                   gboolean focused, guint64 echo);
