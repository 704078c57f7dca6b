/* The pages that cover the panes: help, the verdict in full, and a row's detail. */
#pragma once

#include "ui/state.h"

void pt_pages_draw (PtUi *ui, PtCanvas *canvas, PtRect area);
