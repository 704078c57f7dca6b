#include "ui/pages.h"

#include "config.h"
#include "ui/actions.h"
#include "ui/detail.h"

#define KEYS_WIDTH 17
#define TITLE_WIDTH 11
#define KIND_WIDTH 12

static void
write_help (PtUi *ui, PtSheet *sheet)
{
  const PtPane *pane = &pt_panes[ui->pane];

  for (const PtAction *action = pt_actions; action < pt_actions + pt_n_actions; action++) {
    g_autofree char *keys = pt_action_spell_keys (action);

    if (action->help)
      pt_sheet_entry (sheet, keys, KEYS_WIDTH,
                      pt_action_obstacle (ui, action) ? PT_STYLE_DIM : PT_STYLE_PLAIN,
                      action->help);
  }
  pt_sheet_entry (sheet, "Mouse", KEYS_WIDTH, PT_STYLE_PLAIN,
                  "Click a tab, a heading, a key or a row; click the row again to open it");
  pt_sheet_title (sheet, "Marks");
  pt_sheet_entry (sheet, "-", TITLE_WIDTH, PT_STYLE_PLAIN, "Unknown");
  pt_sheet_entry (sheet, "~", TITLE_WIDTH, PT_STYLE_PLAIN, "An estimate");
  pt_sheet_entry (sheet, "?", TITLE_WIDTH, PT_STYLE_PLAIN, "Stale: it could not be read again");
  pt_sheet_entry (sheet, "!", TITLE_WIDTH, PT_STYLE_PLAIN, "A finding names this block");
  pt_sheet_entry (sheet, "*", TITLE_WIDTH, PT_STYLE_PLAIN, "A note on what is not measured");
  if (pane->n_columns > 0)
    pt_sheet_title (sheet, "Columns of this pane");
  for (const PtColumn *column = pane->columns; column && column < pane->columns + pane->n_columns;
       column++)
    pt_sheet_entry (sheet, pt_column_title (column), TITLE_WIDTH, PT_STYLE_PLAIN,
                    pt_column_help (column));
}

static void
write_finding (PtSheet *sheet, const PtFinding *finding)
{
  pt_sheet_entry (sheet, pt_finding_kind_names[finding->kind], KIND_WIDTH, PT_STYLE_BAD,
                  finding->text);
  if (finding->cure)
    pt_sheet_entry (sheet, "cure", KIND_WIDTH, PT_STYLE_PLAIN, finding->cure);
  sheet->count++;
}

static void
write_findings (PtUi *ui, PtSheet *sheet)
{
  const PtSnapshot *snapshot = ui->rows->snapshot;

  PT_EACH (PtFinding, finding, snapshot->findings)
    write_finding (sheet, finding);
  if (snapshot->findings->len == 0) {
    pt_sheet_entry (sheet, "", 0, PT_STYLE_PLAIN, "There is no finding now. Log keeps past ones.");
    sheet->count++;
  }
  PT_EACH (PtProcess, process, snapshot->processes) {
    if (process->note)
      pt_sheet_entry (sheet, process->name, KIND_WIDTH, PT_STYLE_WARN, process->note);
  }
  PT_EACH (PtDevice, device, snapshot->devices) {
    if (device->note)
      pt_sheet_entry (sheet, device->name, KIND_WIDTH, PT_STYLE_DIM, device->note);
  }
}

static const struct {
  const char *title; /* NULL for the row's */
  void (*write) (PtUi *ui, PtSheet *sheet);
} pages[] = {
  [PT_PAGE_HELP] = { "Keys of pipetop " PT_VERSION, write_help },
  [PT_PAGE_FINDINGS] = { "Verdict", write_findings },
  [PT_PAGE_DETAIL] = { NULL, pt_detail_write },
};

void
pt_pages_draw (PtUi *ui, PtCanvas *canvas, PtRect area)
{
  int top = area.height > 1, margin = area.width > 20;
  PtRect bar = { area.x, area.y, area.width, top };
  PtRect inner = { area.x + margin, area.y + top, area.width - 2 * margin, area.height - top };
  /* The first writing is out of view, and only counts the lines. */
  PtSheet sheet = { canvas, inner, G_MAXINT / 2, 0 };
  PtPen pen = pt_pen_in (canvas, (PtRect){ inner.x, area.y, inner.width, top }, 0);

  pages[ui->page].write (ui, &sheet);
  ui->page_first = CLAMP (ui->page_first, 0, MAX (0, sheet.count - inner.height));
  sheet = (PtSheet){ canvas, inner, ui->page_first, 0 };
  pages[ui->page].write (ui, &sheet);

  g_autofree char *title =
      pages[ui->page].title ? g_strdup (pages[ui->page].title) : pt_detail_title (ui);

  pt_canvas_fill (canvas, bar, ' ', PT_STYLE_HEADING);
  if (sheet.count > inner.height && inner.width > 40) {
    PtPen right = pen;
    g_autofree char *place = g_strdup_printf (" %d-%d of %d lines", sheet.first + 1,
                                              sheet.first + inner.height, sheet.count);

    pt_pen_right (&right, PT_STYLE_HEADING, place);
    pen.end -= pt_text_width (place);
  }
  pt_pen_name (&pen, PT_STYLE_HEADING, title);
}
