/* Bars and charts. */
#pragma once

#include "ui/canvas.h"

/* Fills the rest of @pen with a bar for a @share from 0 to 1. */
void pt_chart_bar (PtPen *pen, PtStyle style, double share);

/* "[|||||    text]", as htop draws it, in the rest of @pen. */
void pt_chart_meter (PtPen *pen, double share, const char *text);

/* One column for each of the last @values that fit, against the right edge of @pen, which is line
 * @line (from the top) of a chart of @height lines that reaches up to @top. Unknown is blank. */
void pt_chart_columns (PtPen *pen, PtStyle style, const float *values, int count, double top,
                       int line, int height);

/* A round number at or above @least and all of @values. */
double pt_chart_top (const float *values, int count, double least);

/* The colour for a load from 0 to 1. */
PtStyle pt_chart_heat (double share);
