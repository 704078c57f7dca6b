#include "ui/sheet.h"

PtPen
pt_sheet_pen (const PtSheet *sheet, int line)
{
  return pt_pen_in (sheet->canvas, sheet->area, line - sheet->first);
}

PtPen
pt_sheet_line (PtSheet *sheet)
{
  return pt_sheet_pen (sheet, sheet->count++);
}

void
pt_sheet_title (PtSheet *sheet, const char *text)
{
  sheet->count += sheet->count > 0;

  PtPen pen = pt_sheet_line (sheet);

  pt_pen_name (&pen, PT_STYLE_BOLD, text);
}

void
pt_sheet_entry (PtSheet *sheet, const char *label, int indent, PtStyle style, const char *text)
{
  PtPen pen = pt_sheet_pen (sheet, sheet->count);

  indent = MIN (indent, sheet->area.width / 2);
  pt_pen_name (&pen, PT_STYLE_ACCENT, label);
  sheet->count += *label && pt_text_width (label) >= indent;
  while (text) {
    pen = pt_sheet_line (sheet);
    pen.x += indent;
    text = pt_pen_words (&pen, style, text);
  }
}
