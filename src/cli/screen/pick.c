/* The list that bare `pipetop` shows when several pipelines or flowgraphs are running. */
#include "cli/screen/screen.h"

#include "target/find.h"
#include "ui/menu.h"
#include "ui/words.h"

#define LINE "%7s %-9s %-8s %8s %s"

typedef struct {
  PtMenu *menu;
  PtMenuResult result;
  int pid;
} Picker;

static void
draw (PtCanvas *canvas, gpointer data)
{
  pt_menu_draw (((Picker *) data)->menu, canvas);
}

static void
press (PtPress key, gpointer data)
{
  Picker *picker = data;

  if (picker->result == PT_MENU_OPEN)
    picker->result = pt_menu_press (picker->menu, key, &picker->pid);
}

static void
hang_up (gpointer data)
{
  ((Picker *) data)->result = PT_MENU_CANCELLED;
}

static PtMenu *
list_candidates (const GArray *candidates)
{
  PtMenu *menu = pt_menu_new ("Which process should pipetop watch?", NULL);

  menu->heading = g_strdup_printf (LINE, "PID", "KIND", "USER", "CPU TIME", "COMMAND");
  PT_EACH (PtCandidate, candidate, candidates) {
    g_autofree char *pid = g_strdup_printf ("%d", candidate->pid);

    pt_menu_add (menu, 0, candidate->pid, LINE, pid, pt_process_kind_names[candidate->kind],
                 candidate->user, pt_words_clock (candidate->cpu_s).text, candidate->command);
  }
  return menu;
}

gboolean
pt_screen_pick (int *pid, GError **error)
{
  static const PtTerminalHandlers handlers = { draw, press, hang_up };
  g_autoptr (GArray) candidates = pt_find_candidates (error);

  if (!candidates)
    return FALSE;
  if (candidates->len < 2) {
    *pid = candidates->len ? g_array_index (candidates, PtCandidate, 0).pid
                           : pt_find_only_candidate (error);
    return *pid > 0;
  }

  g_autoptr (PtMenu) menu = list_candidates (candidates);
  Picker picker = { menu, PT_MENU_OPEN, 0 };
  g_autoptr (PtTerminal) terminal = pt_terminal_open (&handlers, &picker, error);

  if (!terminal)
    return FALSE;
  pt_terminal_draw (terminal);
  while (picker.result == PT_MENU_OPEN)
    g_main_context_iteration (NULL, TRUE);
  *pid = picker.pid;
  return TRUE;
}
