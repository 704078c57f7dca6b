/* The line that the user types on, in place of the footer. */
#pragma once

#include "ui/state.h"

typedef enum {
  PT_PROMPT_SEARCH,
  PT_PROMPT_FILTER,
  PT_PROMPT_INTERVAL,
  PT_PROMPT_TIME,
} PtPromptId;

void pt_prompt_open (PtUi *ui, int id);
/* Returns FALSE for a key that is left to the panes. */
gboolean pt_prompt_press (PtUi *ui, int key);
void pt_prompt_draw (const PtUi *ui, PtPen pen);
