/* The deeds that make a request of the run. ui/actions.c says what each does. */
#pragma once

#include "ui/state.h"

void pt_tools_quit (PtUi *ui, int key);
void pt_tools_attach (PtUi *ui, int unused);

/* Makes a request of this kind about the selected block or thread, else the process. */
void pt_tools_examine (PtUi *ui, int kind);
void pt_tools_perf_top (PtUi *ui, int unused);
void pt_tools_toggle_whole (PtUi *ui, int unused);
void pt_tools_toggle_call_graphs (PtUi *ui, int unused);

void pt_tools_step (PtUi *ui, int direction);
void pt_tools_seek (PtUi *ui, int direction);
void pt_tools_change_speed (PtUi *ui, int direction);
void pt_tools_next_finding (PtUi *ui, int unused);
