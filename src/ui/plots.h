/* The larger charts of a detail. */
#pragma once

#include "ui/series.h"
#include "ui/sheet.h"

/* A chart for each track of @row that has a past. */
void pt_plots_write_history (PtSheet *sheet, const PtSeries *series, const PtRow *row);

/* Nothing if @histogram is empty. */
void pt_plots_write_histogram (PtSheet *sheet, const char *title, const PtHistogram *histogram);
