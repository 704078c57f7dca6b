/* A page that is written from top to bottom, of which only a part is in view. */
#pragma once

#include "ui/canvas.h"

typedef struct {
  PtCanvas *canvas;
  PtRect area;
  int first; /* the line at the top of the area */
  int count; /* of the lines written so far */
} PtSheet;

/* Adds a line. */
PtPen pt_sheet_line (PtSheet *sheet);
/* A pen for line @line, whether it is added yet or not. */
PtPen pt_sheet_pen (const PtSheet *sheet, int line);

void pt_sheet_title (PtSheet *sheet, const char *text);
/* @label in a margin of @indent cells, and beside it @text, wrapped. */
void pt_sheet_entry (PtSheet *sheet, const char *label, int indent, PtStyle style,
                     const char *text);
