/* The keys. One table drives what they do, the footer, the help and the manual's test. */
#pragma once

#include "ui/state.h"

typedef enum {
  PT_NEEDS_NOTHING,
  PT_NEEDS_LIST,
  PT_NEEDS_LIVE,
  PT_NEEDS_REPLAY,
} PtNeeds;

typedef struct {
  int keys[8];      /* up to the first 0 */
  const char *help; /* NULL if the entry before it speaks for both */
  PtDeed deed;
  int argument; /* PT_THE_KEY for the key that was pressed */
  PtNeeds needs;
  const char *label;              /* in the footer; optional */
  int priority;                   /* a narrow footer sheds the lowest first */
  gboolean (*offered) (PtUi *ui); /* whether it is in the footer now; NULL for always */
} PtAction;

#define PT_THE_KEY G_MININT

extern const PtAction pt_actions[];
extern const guint pt_n_actions;

/* The keys of @action and of those that it speaks for: "F3 /". */
char *pt_action_spell_keys (const PtAction *action);
/* Why @action cannot be done now, or NULL. */
const char *pt_action_obstacle (PtUi *ui, const PtAction *action);

void pt_actions_press (PtUi *ui, int key);
