/* Where things go, as plain arithmetic. */
#pragma once

#include <glib.h>

typedef struct {
  int x, y, width, height;
} PtRect;

/* The parts of the screen. One that has no room has no height. */
typedef struct {
  PtRect title, meters, verdict, tabs, body, footer;
  int meters_per_line;
  gboolean fits_four; /* the body has room for four panes */
} PtLayout;

PtLayout pt_layout_screen (int width, int height, int n_meters);

/* Part @index of @area, cut into @columns by @rows with @gap cells between columns. */
PtRect pt_layout_cell (PtRect area, int columns, int rows, int gap, int index);

/* One of several things that share a line. */
typedef struct {
  int least, most; /* its width */
  int priority;
  int width; /* the result; 0 if it is left out */
} PtSlot;

/* Keeps the slots of the highest priority that fit in @width with @gap cells between them, then
 * widens them, in the same order. The very highest is cut rather than left out. */
void pt_layout_slots (PtSlot *slots, guint count, int width, int gap);

/* The first line to show of @count, moved from @first as little as keeps @selected in view. */
int pt_layout_scroll (int first, int selected, int count, int height);

gboolean pt_rect_contains (PtRect rect, int x, int y);
