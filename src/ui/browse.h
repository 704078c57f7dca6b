/* The deeds that change only what is shown. ui/actions.c says what each does. */
#pragma once

#include "ui/state.h"

void pt_browse_page (PtUi *ui, int page);
void pt_browse_back (PtUi *ui, int unused);
void pt_browse_pane (PtUi *ui, int digit);
void pt_browse_sideways (PtUi *ui, int direction);
void pt_browse_move (PtUi *ui, int key);
void pt_browse_enter (PtUi *ui, int unused);
void pt_browse_zoom (PtUi *ui, int unused);

void pt_browse_fold (PtUi *ui, int unused);
void pt_browse_fold_all (PtUi *ui, int unused);
void pt_browse_by_type (PtUi *ui, int unused);

void pt_browse_choose_sort (PtUi *ui, int unused);
void pt_browse_toggle_order (PtUi *ui, int unused);
void pt_browse_invert (PtUi *ui, int unused);
void pt_browse_choose_columns (PtUi *ui, int unused);

/* For clicks. The argument is a row or a column times PT_N_PANES, plus the pane. */
void pt_browse_click_row (PtUi *ui, int place);
void pt_browse_click_heading (PtUi *ui, int place);
