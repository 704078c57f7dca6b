#include "ui/actions.h"

#include "ui/browse.h"
#include "ui/prompt.h"
#include "ui/tools.h"

static gboolean
on_pane (PtUi *ui)
{
  return ui->page == PT_PAGE_NONE;
}

static gboolean
on_list (PtUi *ui)
{
  return on_pane (ui) && ui->pane != PT_PANE_LOG;
}

static gboolean
can_go_back (PtUi *ui)
{
  return !on_pane (ui) || ui->pane == PT_PANE_PROFILE;
}

static gboolean
at_top (PtUi *ui)
{
  return !can_go_back (ui);
}

static gboolean
on_bin (PtUi *ui)
{
  return on_pane (ui) && pt_ui_current_row (ui) && pt_ui_current_row (ui)->n_inside > 0;
}

static gboolean
has_blocks (PtUi *ui)
{
  return ui->rows->blocks->len > 0 && ui->pane != PT_PANE_PROFILE;
}

static gboolean
can_profile (PtUi *ui)
{
  return ui->pane != PT_PANE_PROFILE;
}

static gboolean
pause_matters (PtUi *ui)
{
  return ui->paused || ui->status.can_seek;
}

static void
toggle_pause (PtUi *ui, int argument)
{
  pt_ui_set_paused (ui, !ui->paused);
}

static void
ask (PtUi *ui, int kind)
{
  pt_ui_ask (ui, (PtRequest){ .kind = kind });
}

#define F PT_KEY_F

/* clang-format off */
const PtAction pt_actions[] = {
  { { F (1), 'h', '?' }, "Help: the keys, and the columns of this pane",
    pt_browse_page, PT_PAGE_HELP, PT_NEEDS_NOTHING, "Help", 98, on_pane },
  { { PT_KEY_ESCAPE, PT_KEY_BACKSPACE }, "Go back, or clear the filter",
    pt_browse_back, 0, PT_NEEDS_NOTHING, "Back", 100, can_go_back },
  { { '1', '2', '3', '4', '5', '6', '7' }, "Open that pane",
    pt_browse_pane, PT_THE_KEY, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { PT_KEY_LEFT, PT_KEY_BACK_TAB }, "The pane before or after; in a detail, the row",
    pt_browse_sideways, -1, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { PT_KEY_RIGHT, PT_KEY_TAB }, NULL,
    pt_browse_sideways, 1, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { PT_KEY_UP, PT_KEY_DOWN, PT_KEY_PAGE_UP, PT_KEY_PAGE_DOWN, PT_KEY_HOME, PT_KEY_END,
      PT_KEY_WHEEL_UP, PT_KEY_WHEEL_DOWN }, "Move the selection, or scroll",
    pt_browse_move, PT_THE_KEY, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { PT_KEY_ENTER }, "The row in detail; a function's callers and callees",
    pt_browse_enter, 0, PT_NEEDS_LIST, "Detail", 75, on_list },
  { { 'v' }, "The verdict in full: every finding, its cure, and notes",
    pt_browse_page, PT_PAGE_FINDINGS, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { F (3), '/' }, "Search names and types, or the log; F3 again finds the next",
    pt_prompt_open, PT_PROMPT_SEARCH, PT_NEEDS_NOTHING, "Search", 60, on_pane },
  { { F (4), '\\' }, "Filter names by a regular expression, in either case",
    pt_prompt_open, PT_PROMPT_FILTER, PT_NEEDS_NOTHING, "Filter", 72, on_pane },
  { { F (6), '>', '<' }, "Choose the column to sort by",
    pt_browse_choose_sort, 0, PT_NEEDS_LIST, "Sort", 70, on_list },
  { { F (5), 't' }, "Switch between flow order and the costliest first",
    pt_browse_toggle_order, 0, PT_NEEDS_LIST, "Order", 25, on_list },
  { { 'I' }, "Invert the sort",
    pt_browse_invert, 0, PT_NEEDS_LIST, NULL, 0, NULL },
  { { F (2), 'C', 'S' }, "Choose the columns of this pane",
    pt_browse_choose_columns, 0, PT_NEEDS_LIST, "Columns", 30, on_list },
  { { '-', '+', '=' }, "Fold or unfold the selected bin, or the one around the row",
    pt_browse_fold, 0, PT_NEEDS_LIST, "Fold", 85, on_bin },
  { { '*' }, "Fold or unfold all bins",
    pt_browse_fold_all, 0, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { 'y' }, "Sum the blocks of each type, or list them again",
    pt_browse_by_type, 0, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { 'z' }, "On a large terminal, show one pane or four",
    pt_browse_zoom, 0, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { ' ', 'Z' }, "Pause or go on; the pipeline is never paused",
    toggle_pause, 0, PT_NEEDS_NOTHING, "Pause", 92, pause_matters },
  { { 'd' }, "Set the interval",
    pt_prompt_open, PT_PROMPT_INTERVAL, PT_NEEDS_LIVE, NULL, 0, NULL },
  { { 'g' }, "Save the graph, with its figures, to a dated file",
    ask, PT_REQUEST_GRAPH, PT_NEEDS_NOTHING, "Graph", 88, has_blocks },
  { { 'p' }, "Run perf top on the selected block or thread; q comes back",
    pt_tools_perf_top, 0, PT_NEEDS_LIVE, "Perf", 86, can_profile },
  { { 'P' }, "Run perf record on it for 5 seconds, with call graphs",
    pt_tools_examine, PT_REQUEST_PERF_RECORD, PT_NEEDS_LIVE, NULL, 0, NULL },
  { { 'f' }, "Its hottest functions, live, with no need of perf",
    pt_tools_examine, PT_REQUEST_PROFILE, PT_NEEDS_LIVE, "Profile", 80, can_profile },
  { { 'w' }, "Make p, P and f take the whole process, or the selection",
    pt_tools_toggle_whole, 0, PT_NEEDS_LIVE, NULL, 0, NULL },
  { { 'c' }, "Turn call graphs in perf top on or off",
    pt_tools_toggle_call_graphs, 0, PT_NEEDS_LIVE, NULL, 0, NULL },
  { { 'a' }, "Attach: load the tracer into the running process",
    pt_tools_attach, 0, PT_NEEDS_LIVE, "Attach", 95, pt_ui_can_attach },
  { { 'r' }, "Start or end a recording",
    ask, PT_REQUEST_RECORD, PT_NEEDS_NOTHING, "Record", 40, NULL },
  { { 'T' }, "Start or end a Perfetto timeline",
    ask, PT_REQUEST_TIMELINE, PT_NEEDS_NOTHING, "Timeline", 35, NULL },
  { { ',' }, "Replay: step one interval back or on",
    pt_tools_step, -1, PT_NEEDS_REPLAY, "Step", 82, NULL },
  { { '.' }, NULL,
    pt_tools_step, 1, PT_NEEDS_REPLAY, NULL, 0, NULL },
  { { '[' }, "Replay: seek back or on by a twentieth of the run",
    pt_tools_seek, -1, PT_NEEDS_REPLAY, "Seek", 84, NULL },
  { { ']' }, NULL,
    pt_tools_seek, 1, PT_NEEDS_REPLAY, NULL, 0, NULL },
  { { '{' }, "Replay: half or twice the speed",
    pt_tools_change_speed, -1, PT_NEEDS_REPLAY, "Speed", 78, NULL },
  { { '}' }, NULL,
    pt_tools_change_speed, 1, PT_NEEDS_REPLAY, NULL, 0, NULL },
  { { 'j' }, "Replay: go to a time",
    pt_prompt_open, PT_PROMPT_TIME, PT_NEEDS_REPLAY, NULL, 0, NULL },
  { { 'n' }, "Replay: go to the next finding",
    pt_tools_next_finding, 0, PT_NEEDS_REPLAY, "Finding", 90, NULL },
  { { PT_KEY_CONTROL ('l') }, "Draw the screen again",
    ask, PT_REQUEST_REPAINT, PT_NEEDS_NOTHING, NULL, 0, NULL },
  { { 'q', F (10) }, "Quit, asking about a launched command; on a page, q goes back",
    pt_tools_quit, PT_THE_KEY, PT_NEEDS_NOTHING, "Quit", 99, at_top },
};
/* clang-format on */

const guint pt_n_actions = G_N_ELEMENTS (pt_actions);

char *
pt_action_spell_keys (const PtAction *action)
{
  GString *text = g_string_new (NULL);

  do {
    for (gsize i = 0; i < G_N_ELEMENTS (action->keys) && action->keys[i]; i++) {
      if (action->keys[i] != PT_KEY_WHEEL_UP && action->keys[i] != PT_KEY_WHEEL_DOWN)
        g_string_append_printf (text, text->len ? " %s" : "%s", pt_key_name (action->keys[i]).text);
    }
  } while (++action < pt_actions + pt_n_actions && !action->help);
  return g_string_free (text, FALSE);
}

const char *
pt_action_obstacle (PtUi *ui, const PtAction *action)
{
  switch (action->needs) {
  case PT_NEEDS_LIST:
    return ui->pane == PT_PANE_LOG ? "The log has no rows or columns." : NULL;
  case PT_NEEDS_LIVE:
    if (!ui->status.live)
      return "That needs a live process; the pids in a recording or a log are not this machine's.";
    return ui->status.has_ended ? "The process has ended." : NULL;
  case PT_NEEDS_REPLAY:
    return ui->status.can_seek ? NULL : "That needs a file, given with --replay or --log.";
  default:
    return NULL;
  }
}

void
pt_actions_press (PtUi *ui, int key)
{
  for (const PtAction *action = pt_actions; action < pt_actions + pt_n_actions; action++) {
    for (gsize i = 0; i < G_N_ELEMENTS (action->keys) && action->keys[i]; i++) {
      if (action->keys[i] != key)
        continue;

      const char *obstacle = pt_action_obstacle (ui, action);

      if (obstacle)
        pt_ui_say (ui, PT_SAY_HINT, "%s", obstacle);
      else
        action->deed (ui, action->argument == PT_THE_KEY ? key : action->argument);
      return;
    }
  }
}
