/* A line of short texts, of which a narrow screen sheds the least important. */
#pragma once

#include "ui/state.h"

#define PT_STRIP_ITEMS 48

typedef struct {
  char key[16]; /* drawn before the text; may be empty */
  char text[160];
  PtStyle style;
  PtDeed deed; /* for a click; optional */
  int argument;
} PtStripItem;

typedef struct {
  PtStripItem items[PT_STRIP_ITEMS];
  PtSlot slots[PT_STRIP_ITEMS];
  int count;
  int n_left; /* the items after these stand against the right edge; 0 if none do */
} PtStrip;

PtStripItem *pt_strip_add (PtStrip *strip, int priority, PtStyle style, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
void pt_strip_draw (PtStrip *strip, PtUi *ui, PtCanvas *canvas, PtRect line);
