/* What the parts of the screen share. Nothing outside src/ui includes it. */
#pragma once

#include "ui/functions.h"
#include "ui/journal.h"
#include "ui/menu.h"
#include "ui/ui.h"

/* What a key, a click or a choice in a menu does. */
typedef void (*PtDeed) (PtUi *ui, int argument);

/* Pages cover the panes. */
typedef enum {
  PT_PAGE_NONE,
  PT_PAGE_HELP,
  PT_PAGE_FINDINGS,
  PT_PAGE_DETAIL,
} PtPageId;

typedef struct PtPromptKind PtPromptKind;

struct PtUi {
  PtRequestFunc request;
  gpointer data;
  PtUiStatus status;

  PtRows *rows;      /* on the screen; never NULL */
  gboolean measured; /* they are more than a preview */
  PtSnapshot *latest;
  PtSeries *series;
  PtJournal *journal;
  PtFunctions functions;
  gboolean paused;
  double speed;

  PtView view;
  PtList lists[PT_N_PANES];
  guint outdated; /* lists to refill, a bit each */
  PtPaneId pane, pane_before_profile;
  gboolean pane_chosen; /* until then, the pane follows what there is to see */
  gboolean zoomed;      /* one pane, though four would fit */
  gboolean call_graphs, whole_process, attach_explained;

  PtPageId page;
  int page_first;
  guint64 detail_key;
  PtMenu *menu;
  PtDeed menu_deed;
  const PtPromptKind *prompt;
  GString *typed;
  gboolean typed_is_bad;
  char *message;
  PtSayKind message_kind;

  /* As last drawn. */
  int body_height;
  GArray *buttons;
};

/* The list of @pane, refilled if need be. */
PtList *pt_ui_list (PtUi *ui, PtPaneId pane);
/* To be called when the rows or the view have changed. */
void pt_ui_outdate (PtUi *ui);
void pt_ui_open_pane (PtUi *ui, int pane);
void pt_ui_set_paused (PtUi *ui, gboolean paused);

/* The row whose detail is open, else the selected one; NULL if there is none. */
const PtRow *pt_ui_current_row (PtUi *ui);
/* That row's process, else the one that matters most; NULL if there is none. */
const PtProcess *pt_ui_current_process (PtUi *ui);
gboolean pt_ui_can_attach (PtUi *ui);

void pt_ui_ask (PtUi *ui, PtRequest request);
/* Takes @menu. The value of the item that is chosen goes to @deed. */
void pt_ui_open_menu (PtUi *ui, PtMenu *menu, PtDeed deed);

/* Makes a part of the frame that is being drawn answer a click. Later ones lie on top. */
void pt_ui_add_button (PtUi *ui, PtRect area, PtDeed deed, int argument);
