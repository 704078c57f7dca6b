/* The top of the screen: the process, the machine's meters, and the verdict. */
#pragma once

#include "ui/state.h"

int pt_header_count_meters (const PtSnapshot *snapshot);
void pt_header_draw (PtUi *ui, PtCanvas *canvas, const PtLayout *layout);
