#include "support/tmux.h"

#include <string.h>

#define PATIENCE_US (40 * G_TIME_SPAN_SECOND)
#define POLL_US (40 * G_TIME_SPAN_MILLISECOND)

static char *folder;
static char *screen;

const char *
pt_tmux_folder (void)
{
  return folder;
}

char *
pt_tmux (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *command = g_strdup_vprintf (format, args);
  va_end (args);

  g_autoptr (PtRun) run = pt_run_program ("tmux -u -f /dev/null -S %s/.socket %s", folder, command);

  if (run->status != 0)
    fail_msg ("tmux %s: %s", command, run->err);
  return g_steal_pointer (&run->out);
}

void
pt_tmux_keys (const char *keys)
{
  g_free (pt_tmux ("send-keys %s", keys));
}

void
pt_tmux_resize (int width, int height)
{
  g_free (pt_tmux ("resize-window -x %d -y %d", width, height));
}

/* The line goes in a file, since a terminal in canonical mode cuts long ones. */
static void
type_line (const char *line)
{
  g_autofree char *path = g_build_filename (folder, ".line", NULL);
  g_autofree char *script =
      g_strdup_printf ("printf '\\033[H\\033[2J'\n%s\necho \"status $?\"\n", line);

  assert_true (g_file_set_contents (path, script, -1, NULL));
  pt_tmux_keys ("'. ./.line' Enter");
}

void
pt_tmux_run (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);
  pt_tmux_keys ("\"printf '\\033[H\\033[2Jready\\n'\" Enter");
  pt_tmux_await ("\\Aready\\n");
  type_line (line);
}

void
pt_tmux_start (int width, int height, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);
  folder = g_dir_make_tmp ("pipetop-test-XXXXXX", NULL);
  g_free (pt_tmux ("start-server \\; set -g status off \\; new-session -d -x %d -y %d -c %s "
                   "env -u NO_COLOR -u ENV LC_ALL=C.UTF-8 TERM=screen-256color 'PS1=$ ' "
                   "XDG_CONFIG_HOME=%s/.config 'PATH=" PT_TEST_BUILD_DIR "/src:%s' "
                   "timeout --foreground -s KILL 170 sh -i",
                   width, height, folder, folder, g_getenv ("PATH")));
  pt_tmux_resize (width, height);
  pt_tmux_await ("\\$");
  type_line (line);
}

int
pt_tmux_stop (void **state)
{
  if (folder) {
    pt_run_free (pt_run_program ("tmux -S %s/.socket kill-server", folder));
    pt_run_free (pt_run_program ("rm -rf %s", folder));
  }
  g_clear_pointer (&folder, g_free);
  g_clear_pointer (&screen, g_free);
  return 0;
}

static void
await (gboolean (*holds) (const char *wanted), const char *what, const char *wanted)
{
  for (gint64 until_us = g_get_monotonic_time () + PATIENCE_US;; g_usleep (POLL_US)) {
    g_free (screen);
    screen = pt_tmux ("capture-pane -p");
    if (holds (wanted))
      return;
    if (g_get_monotonic_time () > until_us) {
      g_printerr ("Expected %s:\n%s\nThe screen is:\n%s", what, wanted, screen);
      fail_msg ("the screen is not as expected");
    }
  }
}

static gboolean
matches (const char *pattern)
{
  return g_regex_match_simple (pattern, screen, G_REGEX_MULTILINE, 0);
}

static gboolean
lacks (const char *pattern)
{
  return !matches (pattern);
}

static gboolean
equals (const char *expected)
{
  return strcmp (screen, expected) == 0;
}

const char *
pt_tmux_await (const char *pattern)
{
  await (matches, "a match of", pattern);
  return screen;
}

void
pt_tmux_await_gone (const char *pattern)
{
  await (lacks, "no match of", pattern);
}

void
pt_tmux_await_exactly (const char *expected)
{
  await (equals, "exactly", expected);
}

int
pt_tmux_await_number (const char *pattern)
{
  g_auto (GStrv) parts =
      g_regex_split_simple (pattern, pt_tmux_await (pattern), G_REGEX_MULTILINE, 0);

  return (int) g_ascii_strtoll (parts[1], NULL, 10);
}

void
pt_tmux_assert_restored (void)
{
  g_autofree char *modes =
      pt_tmux ("display -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}#{keypad_flag}'");
  g_autofree char *tty = g_strchomp (pt_tmux ("display -p '#{pane_tty}'"));
  g_autoptr (PtRun) stty = pt_run_program ("stty -a -F %s", tty);

  assert_string_equal (modes, "0100\n");
  assert_contains (stty->out, "icanon");
  assert_false (g_regex_match_simple ("-(icanon|echo|icrnl|onlcr)\\b", stty->out, 0, 0));
}

void
pt_tmux_await_exit (int status)
{
  assert_int_equal (pt_tmux_await_number ("^status (\\d+)$"), status);
  pt_tmux_assert_restored ();
}
