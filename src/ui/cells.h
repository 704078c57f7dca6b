/* The ways of drawing a cell of a table. */
#pragma once

#include "ui/columns.h"

/* As the column says. */
void pt_cell_draw (PtPen *pen, const PtSpot *spot);

void pt_cell_name (PtPen *pen, const PtSpot *spot);
void pt_cell_id (PtPen *pen, const PtSpot *spot);
void pt_cell_history (PtPen *pen, const PtSpot *spot);
/* A bar for a percentage, and one against the column's largest value. */
void pt_cell_gauge (PtPen *pen, const PtSpot *spot);
void pt_cell_share (PtPen *pen, const PtSpot *spot);
/* A bar and "5/200". */
void pt_cell_queue (PtPen *pen, const PtSpot *spot);

/* A value against the right edge: "~" marks an estimate, and "?" one that is stale. */
void pt_cell_figure (PtPen *pen, PtStyle style, const PtRow *row, PtSubject of, int metric);
