#include "ui/tools.h"

#include "ui/browse.h"

#define SEEK_PARTS 20
#define SLOWEST (1.0 / 8)
#define FASTEST 64

static void
quit (PtUi *ui, int leave_running)
{
  pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_QUIT, .flag = leave_running });
}

void
pt_tools_quit (PtUi *ui, int key)
{
  if (key == 'q' && (ui->page != PT_PAGE_NONE || ui->pane == PT_PANE_PROFILE)) {
    pt_browse_back (ui, 0);
    return;
  }
  if (!ui->status.command_running) {
    quit (ui, FALSE);
    return;
  }

  PtMenu *menu = pt_menu_new ("Quit", "The command that pipetop launched is still running.");

  pt_menu_add (menu, 's', FALSE, "Stop it");
  pt_menu_add (menu, 'l', TRUE, "Leave it running");
  pt_ui_open_menu (ui, menu, quit);
}

static void
attach (PtUi *ui, int pid)
{
  if (!pid)
    return;
  ui->attach_explained = TRUE;
  ui->pane_chosen = FALSE;
  pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_ATTACH, .pid = pid });
}

void
pt_tools_attach (PtUi *ui, int unused)
{
  const PtProcess *process = pt_ui_current_process (ui);

  if (!process)
    return;
  if (process->kind == PT_KIND_GNURADIO) {
    pt_ui_say (ui, PT_SAY_HINT, "GNU Radio is read from outside; there is nothing to attach.");
  } else if (process->traced) {
    pt_ui_say (ui, PT_SAY_HINT, "%s is traced already.", process->name);
  } else if (ui->attach_explained) {
    attach (ui, process->pid);
  } else {
    PtMenu *menu = pt_menu_new (
        "Attach", "This stops one idle thread for a moment, as a debugger would, to load the "
                  "tracer. The tracer stays loaded, and stops measuring when pipetop leaves.");

    pt_menu_add (menu, 'y', process->pid, "Attach to %s (%d)", process->name, process->pid);
    pt_menu_add (menu, 'n', 0, "Leave it untouched");
    pt_ui_open_menu (ui, menu, attach);
  }
}

static void
add_tids (GArray *tids, GHashTable *added, const PtBlock *block)
{
  PT_EACH (int, tid, block->tids) {
    if (g_hash_table_add (added, GINT_TO_POINTER (*tid)))
      g_array_append_vals (tids, tid, 1);
  }
}

/* The threads of @block and of all that it holds, their workers included. */
static GArray *
threads_of (const PtRows *rows, const PtBlock *block)
{
  g_autoptr (GHashTable) blocks = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) added = g_hash_table_new (NULL, NULL);
  const PtRow *first = pt_rows_find (rows, pt_row_key (PT_ROW_BLOCK, block->id, 0));
  GArray *tids = g_array_new (FALSE, FALSE, sizeof (int));

  for (const PtRow *row = first; first && row <= first + first->n_inside; row++) {
    if (!row->block)
      continue;
    g_hash_table_add (blocks, GUINT_TO_POINTER (row->block->id));
    add_tids (tids, added, row->block);
  }
  PT_EACH (PtThread, thread, rows->snapshot->threads) {
    if (g_hash_table_contains (blocks, GUINT_TO_POINTER (thread->block)) &&
        g_hash_table_add (added, GINT_TO_POINTER (thread->tid)))
      g_array_append_val (tids, thread->tid);
  }
  return tids;
}

/* A selection that rests on the first row for want of a better one is nobody's choice. */
static const PtRow *
meant_row (PtUi *ui)
{
  const PtRow *row = pt_ui_current_row (ui);
  const PtList *list = pt_ui_list (ui, ui->pane);

  return row && (list->key || list->sort != PT_OWN_ORDER || row->at_fault) ? row : NULL;
}

void
pt_tools_examine (PtUi *ui, int kind)
{
  if (ui->pane == PT_PANE_PROFILE)
    pt_ui_open_pane (ui, ui->pane_before_profile);

  const PtProcess *process = pt_ui_current_process (ui);
  const PtRow *row = ui->whole_process ? NULL : meant_row (ui);
  PtRequest request = { .kind = kind, .flag = ui->call_graphs };
  g_autoptr (GArray) tids = NULL;

  if (!process)
    return;
  if (row && row->thread) {
    request.tid = row->thread->tid;
    tids = g_array_append_val (g_array_new (FALSE, FALSE, sizeof (int)), request.tid);
  } else if (row && row->block) {
    request.block = row->block->id;
    tids = threads_of (ui->rows, row->block);
    if (tids->len == 0 && kind != PT_REQUEST_PROFILE) {
      pt_ui_say (ui, PT_SAY_HINT, "No thread has run %s in this interval; w takes the process.",
                 row->block->name);
      return;
    }
  }
  request.pid = process->pid;
  request.tids = tids;
  pt_ui_ask (ui, request);
}

static void
take_offer (PtUi *ui, int accepted)
{
  if (accepted)
    pt_tools_examine (ui, PT_REQUEST_PROFILE);
}

void
pt_tools_perf_top (PtUi *ui, int unused)
{
  if (!ui->status.lacks_perf) {
    pt_tools_examine (ui, PT_REQUEST_PERF_TOP);
    return;
  }

  PtMenu *menu = pt_menu_new ("perf is not installed",
                              "It is in the package linux-perf on Debian and linux-tools-generic "
                              "on Ubuntu. The built-in profile needs no other program.");

  pt_menu_add (menu, 'f', TRUE, "Open the built-in profile");
  pt_menu_add (menu, 'n', FALSE, "Not now");
  pt_ui_open_menu (ui, menu, take_offer);
}

void
pt_tools_toggle_whole (PtUi *ui, int unused)
{
  ui->whole_process = !ui->whole_process;
  pt_ui_say (ui, PT_SAY_HINT, "p, P and f now take %s.",
             ui->whole_process ? "the whole process" : "the selected block or thread");
}

void
pt_tools_toggle_call_graphs (PtUi *ui, int unused)
{
  ui->call_graphs = !ui->call_graphs;
  pt_ui_say (ui, PT_SAY_HINT, "perf top now runs %s call graphs.",
             ui->call_graphs ? "with" : "without");
}

static void
seek_to (PtUi *ui, double time_s)
{
  pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_SEEK, .number = MAX (time_s, 0) });
}

/* A seek lands on the first snapshot at or after its time, and times are rounded. */
void
pt_tools_step (PtUi *ui, int direction)
{
  const PtSnapshot *shown = ui->rows->snapshot;
  double time_s = shown->time_s + (direction > 0 ? 0.002 : -shown->interval_s - 0.01);

  pt_ui_set_paused (ui, TRUE);
  seek_to (ui, time_s);
}

void
pt_tools_seek (PtUi *ui, int direction)
{
  const PtSnapshot *shown = ui->rows->snapshot;
  double part = fmax (ui->status.end_s / SEEK_PARTS, 5 * shown->interval_s);

  seek_to (ui, shown->time_s + direction * part - shown->interval_s / 2);
}

void
pt_tools_change_speed (PtUi *ui, int direction)
{
  ui->speed = CLAMP (ldexp (ui->speed, direction), SLOWEST, FASTEST);
  pt_ui_set_paused (ui, FALSE);
}

void
pt_tools_next_finding (PtUi *ui, int unused)
{
  pt_ui_set_paused (ui, TRUE);
  pt_ui_ask (ui, (PtRequest){ .kind = PT_REQUEST_NEXT_FINDING });
}
