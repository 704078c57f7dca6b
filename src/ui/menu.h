/* A box in the middle of the screen with some text and a list to choose from. */
#pragma once

#include "ui/canvas.h"
#include "ui/keys.h"

typedef struct {
  int key; /* chooses it at once; optional */
  int value;
  char *label;
} PtMenuItem;

typedef struct {
  char *title;
  char *text;    /* wrapped above the items; optional */
  char *heading; /* in line with their labels; optional */
  GArray *items;
  int selected;

  /*< private >*/
  int first;
  PtRect list;
} PtMenu;

PtMenu *pt_menu_new (const char *title, const char *text);
void pt_menu_free (PtMenu *menu);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtMenu, pt_menu_free)
void pt_menu_add (PtMenu *menu, int key, int value, const char *format, ...) G_GNUC_PRINTF (4, 5);

typedef enum {
  PT_MENU_OPEN,
  PT_MENU_CANCELLED,
  PT_MENU_CHOSEN,
} PtMenuResult;

/* Sets @value to that of the item that is chosen. */
PtMenuResult pt_menu_press (PtMenu *menu, PtPress press, int *value);
void pt_menu_draw (PtMenu *menu, PtCanvas *canvas);
