/* All that is known of the current row. */
#pragma once

#include "ui/sheet.h"
#include "ui/state.h"

char *pt_detail_title (PtUi *ui);
void pt_detail_write (PtUi *ui, PtSheet *sheet);
