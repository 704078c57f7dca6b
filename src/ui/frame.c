/* Puts a frame together: header, tabs, panes or a page, message, footer and menu. */
#include "model/format.h"
#include "ui/actions.h"
#include "ui/browse.h"
#include "ui/header.h"
#include "ui/pages.h"
#include "ui/prompt.h"
#include "ui/strip.h"

static void
draw_tabs (PtUi *ui, PtCanvas *canvas, PtRect line)
{
  const PtList *list = pt_ui_list (ui, ui->pane);
  PtStrip strip;

  strip.count = 0;
  for (int pane = 0; pane < PT_PANE_PROFILE; pane++) {
    gboolean open = pane == (int) ui->pane;
    PtStripItem *tab =
        pt_strip_add (&strip, open ? 100 : 50 - pane, open ? PT_STYLE_SELECTED : PT_STYLE_PLAIN,
                      "%s", pt_panes[pane].title);

    tab->key[0] = (char) ('1' + pane);
    tab->deed = pt_ui_open_pane;
    tab->argument = pane;
  }
  strip.n_left = strip.count;
  if (ui->view.filter && ui->pane != PT_PANE_SYSTEM)
    pt_strip_add (&strip, 90, PT_STYLE_WARN, "filter %s", g_regex_get_pattern (ui->view.filter));
  if (ui->view.by_type && ui->pane <= PT_PANE_RATES)
    pt_strip_add (&strip, 80, PT_STYLE_WARN, "by type");
  if (ui->page == PT_PAGE_NONE && (int) list->rows->len >= ui->body_height)
    pt_strip_add (&strip, 10, PT_STYLE_DIM, "%d/%u", list->selected + 1, list->rows->len);
  pt_strip_draw (&strip, ui, canvas, line);
}

static void
draw_profile_title (PtUi *ui, PtCanvas *canvas, PtRect line)
{
  const PtProfile *profile = ui->functions.profile;
  PtStrip strip;

  strip.count = strip.n_left = 0;
  pt_strip_add (&strip, 100, PT_STYLE_SELECTED, "Profile of %s", profile->subject);
  pt_strip_add (&strip, 50, PT_STYLE_PLAIN, "%s sample%s in %s s",
                pt_format (PT_UNIT_COUNT, profile->samples).text, profile->samples == 1 ? "" : "s",
                pt_format (PT_UNIT_COUNT, profile->elapsed_s).text);
  if (ui->view.filter)
    pt_strip_add (&strip, 90, PT_STYLE_WARN, "filter %s", g_regex_get_pattern (ui->view.filter));
  pt_strip_draw (&strip, ui, canvas, line);
}

/* Draws @text at the foot of @area, and takes those lines from it. */
static void
draw_below (PtCanvas *canvas, PtRect *area, PtStyle style, const char *text)
{
  int margin = area->width > 20, width = area->width - 2 * margin;
  int height = MIN (pt_text_height (text, width), MAX (area->height - 3, MIN (area->height, 2)));

  area->height -= height;
  for (int line = 0; text && line < height; line++) {
    PtPen pen = { canvas, area->x + margin, area->y + area->height + line,
                  area->x + margin + width };

    text = pt_pen_words (&pen, style, text);
  }
}

static void
draw_emptiness (PtUi *ui, PtCanvas *canvas, PtRect area, PtPaneId pane)
{
  PtPen pen = pt_pen_in (canvas, area, MIN (area.height - 1, 2));
  const char *why = pt_panes[pane].empty;

  if (ui->view.filter && pane != PT_PANE_SYSTEM)
    why = "Nothing matches the filter; Esc clears it.";
  else if (!ui->measured && !ui->status.has_ended && pane != PT_PANE_LOG)
    why = "";
  pt_pen_printf (&pen, PT_STYLE_DIM, " %s", why);
}

static void
draw_list (PtUi *ui, PtCanvas *canvas, PtRect area, PtPaneId pane)
{
  const PtRow *current = pt_ui_current_row (ui);
  PtList *list = pt_ui_list (ui, pane);
  int top = area.height > 1;

  pt_list_draw (list, canvas, area, ui->series, pane == ui->pane, current ? current->key : 0);
  if (list->rows->len == 0)
    draw_emptiness (ui, canvas, area, pane);
  pt_ui_add_button (ui, area, pt_ui_open_pane, pane);
  for (int i = 0; i < list->pane->n_columns; i++)
    pt_ui_add_button (ui, list->columns[i], pt_browse_click_heading, i * PT_N_PANES + (int) pane);
  for (int i = 0; i < area.height - top && list->first + i < (int) list->rows->len; i++)
    pt_ui_add_button (ui, (PtRect){ area.x, area.y + top + i, area.width, 1 }, pt_browse_click_row,
                      (list->first + i) * PT_N_PANES + (int) pane);
}

static void
draw_four (PtUi *ui, PtCanvas *canvas, PtRect body)
{
  for (int pane = 0; pane < PT_N_BLOCK_PANES; pane++) {
    PtRect area = pt_layout_cell (body, 2, 2, 2, pane);
    PtPen pen = pt_pen_in (canvas, area, 0);

    pt_pen_text (&pen, PT_STYLE_DIM, "─ ");
    pt_pen_printf (&pen, pane == (int) ui->pane ? PT_STYLE_BOLD : PT_STYLE_DIM, "%s ",
                   pt_panes[pane].title);
    while (pen.x < pen.end)
      pt_pen_put (&pen, PT_STYLE_DIM, L'─');
    draw_list (ui, canvas, (PtRect){ area.x, area.y + 1, area.width, area.height - 1 }, pane);
  }
}

static void
draw_body (PtUi *ui, PtCanvas *canvas, PtRect body, gboolean fits_four)
{
  if (ui->page != PT_PAGE_NONE) {
    pt_pages_draw (ui, canvas, body);
  } else if (ui->pane == PT_PANE_LOG) {
    int margin = body.width > 20;

    if (!pt_journal_draw (ui->journal, &ui->view, canvas,
                          (PtRect){ margin, body.y, body.width - margin, body.height }))
      draw_emptiness (ui, canvas, body, PT_PANE_LOG);
  } else if (fits_four && !ui->zoomed && ui->pane < PT_N_BLOCK_PANES) {
    draw_four (ui, canvas, body);
  } else {
    const PtRow *row = pt_ui_current_row (ui);
    const char *note = ui->pane == PT_PANE_PROFILE ? ui->functions.profile->note
                       : row && row->device        ? row->device->note
                                                   : NULL;

    if (note)
      draw_below (canvas, &body, PT_STYLE_WARN, note);
    draw_list (ui, canvas, body, ui->pane);
  }
}

static void
draw_footer (PtUi *ui, PtCanvas *canvas, PtRect line)
{
  PtStrip strip;

  strip.count = strip.n_left = 0;
  for (const PtAction *action = pt_actions; action < pt_actions + pt_n_actions; action++) {
    if (!action->label || pt_action_obstacle (ui, action) ||
        (action->offered && !action->offered (ui)))
      continue;

    PtStripItem *item =
        pt_strip_add (&strip, action->priority, PT_STYLE_PLAIN, "%s", action->label);
    gboolean paired = action + 1 < pt_actions + pt_n_actions && !action[1].help;

    g_snprintf (item->key, sizeof item->key, "%s%s", pt_key_name (action->keys[0]).text,
                paired ? pt_key_name (action[1].keys[0]).text : "");
    item->deed = pt_actions_press;
    item->argument = action[paired].keys[0];
  }
  pt_strip_draw (&strip, ui, canvas, line);
}

void
pt_ui_draw (PtUi *ui, PtCanvas *canvas)
{
  static const PtStyle said[] = {
    [PT_SAY_HINT] = PT_STYLE_WARN, [PT_SAY_NEWS] = PT_STYLE_BOLD, [PT_SAY_FAILURE] = PT_STYLE_BAD
  };
  PtLayout layout =
      pt_layout_screen (canvas->width, canvas->height, pt_header_count_meters (ui->rows->snapshot));

  g_array_set_size (ui->buttons, 0);
  if (ui->message)
    draw_below (canvas, &layout.body, said[ui->message_kind], ui->message);
  ui->body_height = layout.body.height;
  pt_header_draw (ui, canvas, &layout);
  (ui->pane == PT_PANE_PROFILE ? draw_profile_title : draw_tabs) (ui, canvas, layout.tabs);
  draw_body (ui, canvas, layout.body, layout.fits_four);
  if (ui->prompt)
    pt_prompt_draw (ui, pt_pen_in (canvas, layout.footer, 0));
  else
    draw_footer (ui, canvas, layout.footer);
  if (ui->menu)
    pt_menu_draw (ui->menu, canvas);
}
