#include "cli/screen/screen.h"

#include "cli/command.h"
#include "cli/message.h"

#include <glib/gstdio.h>

/* How long a lost terminal waits for the hang-up signal, which a launched command should get. */
#define HANG_UP_MS 500
#define OUTPUT_MS 250

void
pt_screen_update (PtScreen *screen)
{
  PtSession *session = screen->session;
  PtUiStatus status = { .live = pt_session_is_live (session),
                        .launched = screen->output != NULL,
                        .command_running = pt_session_command_is_running (session),
                        .can_seek = pt_session_can_seek (session),
                        .recording = pt_session_is_recording (session),
                        .tracing = pt_inspector_is_tracing (screen->inspector),
                        .has_ended = screen->has_ended,
                        .lacks_perf = screen->lacks_perf,
                        .end_s = pt_session_end_s (session) };

  pt_ui_set_status (screen->ui, &status);
  pt_terminal_queue_draw (screen->terminal);
}

static void
add_output (const char *line, gpointer ui)
{
  pt_ui_add_output (ui, line);
}

static gboolean
read_output (PtScreen *screen)
{
  return screen->output && pt_output_tail_read (screen->output, add_output, screen->ui);
}

/* Output is read with each snapshot, and more often only while it is in view. */
static gboolean
follow_output (gpointer data)
{
  PtScreen *screen = data;

  if (read_output (screen))
    pt_terminal_queue_draw (screen->terminal);
  if (!pt_ui_shows_output (screen->ui))
    screen->output_timer = 0;
  return screen->output_timer != 0;
}

static void
draw (PtCanvas *canvas, gpointer data)
{
  PtScreen *screen = data;

  if (screen->output && !screen->output_timer && pt_ui_shows_output (screen->ui)) {
    read_output (screen);
    screen->output_timer = g_timeout_add (OUTPUT_MS, follow_output, screen);
  }
  pt_ui_draw (screen->ui, canvas);
}

static void
press (PtPress key, gpointer data)
{
  pt_ui_press (((PtScreen *) data)->ui, key);
}

static gboolean
give_up (gpointer data)
{
  PtScreen *screen = data;

  screen->hang_up_timer = 0;
  pt_session_quit (screen->session, FALSE);
  return G_SOURCE_REMOVE;
}

static void
hang_up (gpointer data)
{
  PtScreen *screen = data;

  if (!screen->hang_up_timer)
    screen->hang_up_timer = g_timeout_add (HANG_UP_MS, give_up, screen);
}

static gboolean
show (const PtSnapshot *snapshot, gpointer data, GError **error)
{
  PtScreen *screen = data;

  if (screen->recording_path && !pt_session_is_recording (screen->session)) {
    pt_ui_say (screen->ui, PT_SAY_FAILURE, "The recording to %s has failed; Log says why.",
               screen->recording_path);
    g_clear_pointer (&screen->recording_path, g_free);
  }
  screen->has_ended = FALSE;
  read_output (screen);
  pt_screen_update (screen);
  pt_ui_show (screen->ui, snapshot);
  if (screen->profiling)
    pt_ui_show_profile (screen->ui, pt_inspector_profile (screen->inspector));
  return TRUE;
}

static void
end (const char *how, gpointer data)
{
  PtScreen *screen = data;

  if (screen->has_ended)
    return;
  screen->has_ended = TRUE;
  read_output (screen);
  pt_screen_update (screen);
  pt_ui_say (screen->ui, pt_session_is_live (screen->session) ? PT_SAY_NEWS : PT_SAY_HINT, "%s",
             how);
}

/* The terminal comes first, so that no command is launched for a screen that cannot open. */
static gboolean
open_screen (PtScreen *screen, GError **error)
{
  static const PtTerminalHandlers handlers = { draw, press, hang_up };
  g_autoptr (GError) failure = NULL;

  screen->ui = pt_ui_new (pt_screen_serve, screen);
  screen->settings = pt_settings_load (screen->ui, &screen->options, &failure);
  if (failure)
    pt_ui_say (screen->ui, PT_SAY_FAILURE, "%s", failure->message);
  pt_ui_set_filter (screen->ui, screen->options.filter);
  if (!pt_terminal_check (error) ||
      !(screen->session = pt_session_new (&screen->options, TRUE, error)) ||
      !(screen->terminal = pt_terminal_open (&handlers, screen, error)))
    return FALSE;
  screen->inspector = pt_inspector_new (screen->session, &screen->options);
  screen->recording_path = g_strdup (screen->options.record);
  screen->lacks_perf = pt_session_is_live (screen->session) && !pt_perf_is_installed ();
  if (pt_session_output_path (screen->session))
    screen->output = pt_output_tail_new (pt_session_output_path (screen->session));

  g_autoptr (PtSnapshot) preview = pt_session_preview (screen->session);

  pt_screen_update (screen);
  if (preview)
    pt_ui_preview (screen->ui, preview);
  return TRUE;
}

static void
say_farewell (PtScreen *screen)
{
  const char *traces = screen->inspector ? pt_inspector_farewell (screen->inspector) : NULL;
  g_autoptr (GError) failure = NULL;

  g_string_append (screen->farewell, traces ? traces : "");

  g_auto (GStrv) lines = g_strsplit (screen->farewell->str, "\n", -1);

  for (char **line = lines; *line; line++) {
    if (**line)
      pt_message ("%s", *line);
  }
  if (!pt_settings_save (screen->settings, screen->ui, &failure))
    pt_message ("%s", failure->message);
}

static void
close_screen (PtScreen *screen)
{
  g_clear_handle_id (&screen->output_timer, g_source_remove);
  g_clear_handle_id (&screen->hang_up_timer, g_source_remove);
  g_clear_pointer (&screen->perf, pt_perf_free);
  if (screen->perf_path)
    g_unlink (screen->perf_path);
  g_clear_pointer (&screen->terminal, pt_terminal_close);
  say_farewell (screen);
  g_clear_pointer (&screen->output, pt_output_tail_free);
  g_clear_pointer (&screen->inspector, pt_inspector_free);
  g_clear_pointer (&screen->session, pt_session_free);
  pt_settings_free (screen->settings);
  pt_ui_free (screen->ui);
  g_string_free (screen->farewell, TRUE);
  g_free (screen->perf_path);
  g_free (screen->recording_path);
}

int
pt_screen_run (const PtOptions *options, GError **error)
{
  static const PtSessionHandlers handlers = { .snapshot = show, .ended = end };
  PtScreen screen = { .options = *options };
  g_autofree char *picked = NULL;
  int pid;

  if (options->source == PT_SOURCE_PICK) {
    if (!pt_screen_pick (&pid, error))
      return 1;
    if (pid == 0)
      return 0;
    screen.options.source = PT_SOURCE_PROCESS;
    picked = g_strdup_printf ("%d", pid);
    screen.options.process = picked;
  }
  screen.farewell = g_string_new (NULL);

  int status = open_screen (&screen, error)
                   ? pt_inspector_run (screen.inspector, &handlers, &screen, error)
                   : 1;

  close_screen (&screen);
  return status;
}
