/* The screen's state, and how snapshots and keys reach it. */
#include "ui/state.h"

#include "model/text.h"
#include "ui/actions.h"
#include "ui/prompt.h"

typedef struct {
  PtRect area;
  PtDeed deed;
  int argument;
} Button;

PtUi *
pt_ui_new (PtRequestFunc request, gpointer data)
{
  g_autoptr (PtSnapshot) nothing = pt_snapshot_new ();
  PtUi *ui = g_new (PtUi, 1);

  *ui = (PtUi){ .request = request,
                .data = data,
                .status.end_s = PT_UNKNOWN,
                .rows = pt_rows_new (nothing),
                .series = pt_series_new (),
                .journal = pt_journal_new (),
                .speed = 1,
                .view.folded = g_hash_table_new (NULL, NULL),
                .typed = g_string_new (NULL),
                .buttons = g_array_new (FALSE, FALSE, sizeof (Button)) };
  pt_functions_init (&ui->functions);
  for (int pane = 0; pane < PT_N_PANES; pane++)
    pt_list_init (&ui->lists[pane], &pt_panes[pane]);
  return ui;
}

void
pt_ui_free (PtUi *ui)
{
  for (int pane = 0; pane < PT_N_PANES; pane++)
    pt_list_clear (&ui->lists[pane]);
  pt_functions_clear (&ui->functions);
  pt_rows_free (ui->rows);
  g_clear_pointer (&ui->latest, pt_snapshot_unref);
  pt_series_free (ui->series);
  pt_journal_free (ui->journal);
  g_clear_pointer (&ui->view.filter, g_regex_unref);
  g_hash_table_unref (ui->view.folded);
  g_clear_pointer (&ui->menu, pt_menu_free);
  g_string_free (ui->typed, TRUE);
  g_free (ui->message);
  g_array_unref (ui->buttons);
  g_free (ui);
}

PtList *
pt_ui_list (PtUi *ui, PtPaneId pane)
{
  PtList *list = &ui->lists[pane];

  if (!(ui->outdated & 1U << pane))
    return list;
  ui->outdated &= ~(1U << pane);
  if (pane == PT_PANE_PROFILE)
    pt_functions_fill (&ui->functions, &ui->view, list);
  else
    pt_view_fill (&ui->view, ui->rows, pane, list);
  return list;
}

void
pt_ui_outdate (PtUi *ui)
{
  ui->outdated = G_MAXUINT;
}

/* Menus and buttons hold the columns and rows of the pane that they were made for. */
static void
set_pane (PtUi *ui, PtPaneId pane)
{
  if (pane != ui->pane) {
    g_clear_pointer (&ui->menu, pt_menu_free);
    g_array_set_size (ui->buttons, 0);
  }
  ui->pane = pane;
}

/* With no blocks, a command that has ended has most likely said why. */
static void
follow_content (PtUi *ui)
{
  if (ui->pane_chosen || ui->menu || ui->page == PT_PAGE_DETAIL || ui->pane == PT_PANE_PROFILE)
    return;
  if (ui->rows->blocks->len > 0 || (ui->status.launched && !ui->measured && !ui->status.has_ended))
    set_pane (ui, PT_PANE_BLOCKS);
  else if (ui->status.launched && ui->status.has_ended)
    set_pane (ui, PT_PANE_LOG);
  else if (ui->rows->threads->len > 0)
    set_pane (ui, PT_PANE_THREADS);
}

void
pt_ui_set_status (PtUi *ui, const PtUiStatus *status)
{
  ui->status = *status;
  follow_content (ui);
}

void
pt_ui_set_filter (PtUi *ui, GRegex *filter)
{
  GRegex *old = ui->view.filter;

  ui->view.filter = filter ? g_regex_ref (filter) : NULL;
  g_clear_pointer (&old, g_regex_unref);
  pt_ui_outdate (ui);
}

static void
put_on_screen (PtUi *ui, const PtSnapshot *snapshot)
{
  PtRows *old = ui->rows;

  ui->rows = pt_rows_new (snapshot);
  pt_rows_free (old);
  if (ui->measured)
    pt_series_add (ui->series, ui->rows);
  pt_ui_outdate (ui);
  follow_content (ui);
}

void
pt_ui_preview (PtUi *ui, const PtSnapshot *snapshot)
{
  if (!ui->measured)
    put_on_screen (ui, snapshot);
}

static void
log_news (PtUi *ui, const PtSnapshot *snapshot, const PtSnapshot *before)
{
  PT_EACH (PtEvent, event, snapshot->events) {
    g_autofree char *text = pt_snapshot_describe_event (snapshot, event);

    pt_journal_add (ui->journal, snapshot->time_s, PT_STYLE_WARN, text);
  }
  PT_EACH (PtFinding, finding, snapshot->findings) {
    if (!pt_snapshot_find_finding (before, finding->kind, finding->block))
      pt_journal_add (ui->journal, snapshot->time_s, PT_STYLE_BAD, finding->text);
  }
}

/* The short last interval of a run shows a pipeline being taken apart, not its work. */
static gboolean
is_aftermath (const PtUi *ui, const PtSnapshot *snapshot)
{
  const PtSnapshot *shown = ui->rows->snapshot;

  if (!snapshot->partial || !ui->measured || snapshot->time_s <= shown->time_s)
    return FALSE;
  PT_EACH (PtFinding, finding, snapshot->findings) {
    if (finding->kind == PT_FINDING_ERROR &&
        !pt_snapshot_find_finding (shown, finding->kind, finding->block))
      return FALSE;
  }
  return shown->blocks->len > 0 || snapshot->blocks->len == 0;
}

void
pt_ui_show (PtUi *ui, const PtSnapshot *snapshot)
{
  g_autoptr (PtSnapshot) before = g_steal_pointer (&ui->latest);
  gboolean went_back = before && snapshot->time_s <= before->time_s;
  gboolean jumped = before && snapshot->time_s > before->time_s + 2 * snapshot->interval_s;

  if (went_back)
    pt_journal_rewind (ui->journal, snapshot->time_s);
  if (ui->status.can_seek && (went_back || (jumped && !snapshot->partial)))
    pt_series_clear (ui->series);
  log_news (ui, snapshot, went_back ? NULL : before);
  if (is_aftermath (ui, snapshot) && !(ui->paused && ui->status.can_seek)) {
    ui->latest = g_steal_pointer (&before);
    return;
  }
  ui->latest = pt_snapshot_ref (snapshot);
  if (ui->paused && ui->measured && !ui->status.can_seek)
    return;
  ui->measured = TRUE;
  put_on_screen (ui, snapshot);

  const PtRow *row = ui->page == PT_PAGE_DETAIL ? pt_ui_current_row (ui) : NULL;

  if (row && row->kind == PT_ROW_BLOCK)
    pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_REFRESH_BLOCK, .block = row->block->id });
}

void
pt_ui_set_paused (PtUi *ui, gboolean paused)
{
  ui->paused = paused;
  if (ui->status.can_seek)
    pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_SPEED, .number = paused ? 0 : ui->speed });
  else if (!paused && ui->latest && ui->latest != ui->rows->snapshot)
    put_on_screen (ui, ui->latest);
}

void
pt_ui_show_profile (PtUi *ui, PtProfile *profile)
{
  if (ui->pane != PT_PANE_PROFILE) {
    ui->pane_before_profile = ui->pane;
    pt_ui_open_pane (ui, PT_PANE_PROFILE);
  } else if (ui->paused) {
    pt_profile_free (profile);
    return;
  }
  g_clear_pointer (&ui->functions.profile, pt_profile_free);
  ui->functions.profile = profile;
  ui->outdated |= 1U << PT_PANE_PROFILE;
}

void
pt_ui_open_pane (PtUi *ui, int pane)
{
  guint64 key = ui->lists[ui->pane].key;

  if (ui->pane == PT_PANE_PROFILE && pane != PT_PANE_PROFILE) {
    pt_functions_clear (&ui->functions);
    pt_functions_init (&ui->functions);
    ui->lists[PT_PANE_PROFILE].key = 0;
    pt_ui_outdate (ui);
    pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_END_PROFILE });
  }
  if (key)
    pt_list_select_key (pt_ui_list (ui, pane), key);
  set_pane (ui, pane);
  ui->pane_chosen = TRUE;
  ui->page = PT_PAGE_NONE;
}

const PtRow *
pt_ui_current_row (PtUi *ui)
{
  if (ui->page != PT_PAGE_DETAIL)
    return pt_list_selection (pt_ui_list (ui, ui->pane));

  const PtRow *row = pt_rows_find (ui->rows, ui->detail_key);

  return row && row->folded ? row->folded : row;
}

const PtProcess *
pt_ui_current_process (PtUi *ui)
{
  const PtRow *row = pt_ui_current_row (ui);
  const PtProcess *best = row ? pt_snapshot_find_process (ui->rows->snapshot, row->pid) : NULL;
  int best_rank = best ? G_MAXINT : -1;

  PT_EACH (PtProcess, process, ui->rows->snapshot->processes) {
    int rank = 2 * (process->traced != FALSE) + (process->kind != PT_KIND_OTHER);

    if (rank > best_rank) {
      best = process;
      best_rank = rank;
    }
  }
  return best;
}

gboolean
pt_ui_can_attach (PtUi *ui)
{
  const PtProcess *process = pt_ui_current_process (ui);

  return ui->status.live && !ui->status.has_ended && process && !process->traced &&
         process->kind == PT_KIND_GSTREAMER;
}

void
pt_ui_add_output (PtUi *ui, const char *line)
{
  pt_journal_add (ui->journal, PT_UNKNOWN, PT_STYLE_PLAIN, line);
}

gboolean
pt_ui_shows_output (const PtUi *ui)
{
  return ui->pane == PT_PANE_LOG && ui->page == PT_PAGE_NONE;
}

void
pt_ui_say (PtUi *ui, PtSayKind kind, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  g_free (ui->message);
  ui->message = pt_text_make_printable (text);
  ui->message_kind = kind;
  if (kind != PT_SAY_HINT)
    pt_journal_add (ui->journal, ui->latest ? ui->latest->time_s : 0,
                    kind == PT_SAY_NEWS ? PT_STYLE_ACCENT : PT_STYLE_BAD, ui->message);
}

void
pt_ui_ask (PtUi *ui, PtRequest request)
{
  g_autoptr (PtSnapshot) shown = pt_snapshot_ref (ui->rows->snapshot);

  request.snapshot = shown;
  ui->request (&request, ui->data);
}

void
pt_ui_open_menu (PtUi *ui, PtMenu *menu, PtDeed deed)
{
  g_clear_pointer (&ui->menu, pt_menu_free);
  ui->menu = menu;
  ui->menu_deed = deed;
}

void
pt_ui_add_button (PtUi *ui, PtRect area, PtDeed deed, int argument)
{
  Button button = { area, deed, argument };

  g_array_append_val (ui->buttons, button);
}

static void
press_in_menu (PtUi *ui, PtPress press)
{
  int value;
  PtMenuResult result = pt_menu_press (ui->menu, press, &value);

  if (result != PT_MENU_OPEN)
    g_clear_pointer (&ui->menu, pt_menu_free);
  if (result == PT_MENU_CHOSEN)
    ui->menu_deed (ui, value);
}

static void
click (PtUi *ui, PtPress press)
{
  for (guint i = ui->buttons->len; i-- > 0;) {
    Button button = g_array_index (ui->buttons, Button, i);

    if (pt_rect_contains (button.area, press.x, press.y)) {
      button.deed (ui, button.argument);
      return;
    }
  }
}

void
pt_ui_press (PtUi *ui, PtPress press)
{
  g_clear_pointer (&ui->message, g_free);
  if (ui->menu)
    press_in_menu (ui, press);
  else if (ui->prompt && pt_prompt_press (ui, press.key))
    return;
  else if (press.key == PT_KEY_CLICK)
    click (ui, press);
  else
    pt_actions_press (ui, press.key);
}
