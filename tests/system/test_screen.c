/* The screen in a real terminal, on a recording. PIPETOP_UPDATE_SCREENS=1 rewrites the expected
 * screens in tests/fixtures/screens; read the difference before committing it. */
#include "support/tmux.h"

#include <signal.h>
#include <string.h>

#define RECORDING PT_TEST_FIXTURE ("screens/camera.jsonl")
#define REPLAY "pipetop --replay '" RECORDING "'"

static void
assert_screen (const char *keys, const char *name)
{
  g_autofree char *path = g_strdup_printf (PT_TEST_FIXTURE ("screens/%s.txt"), name);
  g_autofree char *expected = NULL;

  pt_tmux_keys (keys);
  if (g_getenv ("PIPETOP_UPDATE_SCREENS")) {
    g_usleep (G_USEC_PER_SEC / 2);
    assert_true (g_file_set_contents (path, pt_tmux_await (""), -1, NULL));
  }
  assert_true (g_file_get_contents (path, &expected, NULL, NULL));
  pt_tmux_await_exactly (expected);
}

/* Leaves it paused on the last snapshot, with all the others in its history. */
static void
step_through (void)
{
  pt_tmux_await ("camera");
  pt_tmux_keys ("Space j 0 Enter . . . . .");
  pt_tmux_await ("paused +replay 00:06");
}

static void
shows_each_pane_and_page (void **state)
{
  pt_tmux_start (80, 24, REPLAY);
  step_through ();
  assert_screen ("1", "blocks");
  assert_screen ("2", "rates");
  assert_screen ("3", "queues");
  assert_screen ("4", "latency");
  assert_screen ("5", "threads");
  assert_screen ("6 End", "system");
  assert_screen ("7", "log");
  assert_screen ("v", "verdict");
  assert_screen ("1 Enter", "detail");
  assert_screen ("End", "detail-end");
  assert_screen ("q '*' y y", "folded");
  pt_tmux_resize (160, 42);
  assert_screen ("'*'", "four-panes");
  pt_tmux_resize (40, 10);
  assert_screen ("1", "small");
  pt_tmux_resize (1, 1);
  pt_tmux_keys ("2 Enter F1 F6 Down Enter / e n Enter 7");
  pt_tmux_resize (80, 24);
  assert_screen ("7", "log");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);
}

static void
keeps_to_ascii_where_it_must (void **state)
{
  pt_tmux_start (80, 24, "LC_ALL=C " REPLAY);
  step_through ();
  assert_screen ("1", "ascii");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);
  pt_tmux_run ("TERM=vt100 " REPLAY);
  step_through ();
  assert_true (g_str_is_ascii (pt_tmux_await ("q_enc +queue .*######")));
  pt_tmux_keys ("F6");
  assert_true (g_str_is_ascii (pt_tmux_await ("Sort by")));
}

static gboolean
has_colours (void)
{
  g_autofree char *styled = pt_tmux ("capture-pane -e -p");

  return g_regex_match_simple ("\\e\\[(\\d+;)*[34][0-8][;m]", styled, 0, 0);
}

static void
heeds_no_color (void **state)
{
  pt_tmux_start (80, 24, REPLAY);
  pt_tmux_await ("unattributed");
  assert_true (has_colours ());
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);
  pt_tmux_run ("NO_COLOR=1 " REPLAY);
  pt_tmux_await ("unattributed");
  assert_false (has_colours ());
}

/* Clicks the first place where @text stands, on a line that is ASCII up to there. */
static void
click (const char *text)
{
  const char *screen = pt_tmux_await (text), *at = strstr (screen, text);
  int x = 0, y = 0;

  for (; screen < at; screen++) {
    y += *screen == '\n';
    x = *screen == '\n' ? 0 : x + 1;
  }
  /* In the oldest encoding: press, then release. */
  g_free (
      pt_tmux ("send-keys -H 1b 5b 4d 20 %x %x 1b 5b 4d 23 %x %x", 33 + x, 33 + y, 33 + x, 33 + y));
}

static void
answers_the_mouse (void **state)
{
  pt_tmux_start (80, 24, REPLAY);
  step_through ();
  click ("Threads");
  click ("THREAD ");
  pt_tmux_await ("THREAD△(.*\\n).*cam:src");
  click ("cam:src");
  click ("cam:src");
  pt_tmux_await ("cam:src \\(4319\\)");
  click ("Back");
  click ("Quit");
  pt_tmux_await_exit (0);
}

static void
plays_a_recording (void **state)
{
  pt_tmux_start (80, 24, REPLAY);
  step_through ();
  pt_tmux_keys (",");
  pt_tmux_await ("replay 00:05/00:06");
  pt_tmux_keys ("[");
  pt_tmux_await ("replay 00:01(.*\\n)+ No fault found");
  pt_tmux_keys ("n");
  pt_tmux_await ("replay 00:04(.*\\n)+ ! enc passes");
  pt_tmux_keys ("p");
  pt_tmux_await ("needs a live process");
  pt_tmux_keys ("} } }");
  pt_tmux_await ("x8 +replay 00:06(.*\\n)+ The recording has ended");
  pt_tmux_keys ("g");
  pt_tmux_await ("The graph is in");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);
  pt_tmux_run ("grep -l x264enc pipetop-camera-*");
  pt_tmux_await_exit (0);
}

static void
takes_keys_while_reading_a_pipe (void **state)
{
  pt_tmux_start (80, 24, "cat '" RECORDING "' | pipetop --replay -");
  pt_tmux_await ("enc passes");
  pt_tmux_keys ("5");
  pt_tmux_await ("4321 +q_enc:src +127.0");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);
}

/* Starts the replay, and returns its process once it has drawn. */
static pid_t
run_with_known_pid (void)
{
  g_autofree char *path = g_build_filename (pt_tmux_folder (), "pid", NULL), *pid = NULL;

  pt_tmux_run ("sh -c 'echo $$ > pid; exec \"$@\"' - " REPLAY);
  pt_tmux_await ("unattributed");
  assert_true (g_file_get_contents (path, &pid, NULL, NULL));
  return (pid_t) g_ascii_strtoll (pid, NULL, 10);
}

static double
count_writes (pid_t pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/io", pid), *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    skip ();
  return g_ascii_strtod (strstr (text, "syscw:") + strlen ("syscw:"), NULL);
}

/* Each write can become a packet of its own. */
static void
sends_a_frame_in_one_piece (void **state)
{
  pt_tmux_start (80, 24, "true");
  pt_tmux_await_exit (0);

  pid_t pid = run_with_known_pid ();

  step_through ();

  double before = count_writes (pid);

  pt_tmux_keys ("2");
  pt_tmux_await ("OUT/s");
  assert_between (count_writes (pid) - before, 0, 5);
}

static void
restores_the_terminal (void **state)
{
  static const int signals[][2] = {
    { SIGTERM, 0 }, { SIGINT, 0 }, { SIGQUIT, 128 + SIGQUIT }, { SIGUSR1, 128 + SIGUSR1 }
  };

  pt_tmux_start (80, 24, "ulimit -c 0; " REPLAY);
  pt_tmux_await ("unattributed");
  pt_tmux_keys ("C-z");
  pt_tmux_await ("Stopped|status 148");
  pt_tmux_assert_restored ();
  pt_tmux_run ("fg");
  pt_tmux_await ("unattributed");
  pt_tmux_keys ("F3 m i c Enter Enter");
  pt_tmux_await ("mic +alsasrc +PLAYING");
  pt_tmux_keys ("F10");
  pt_tmux_await_exit (0);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++) {
    kill (run_with_known_pid (), signals[i][0]);
    pt_tmux_await_exit (signals[i][1]);
  }
}

static void
refuses_a_terminal_that_it_cannot_draw_on (void **state)
{
  pt_tmux_start (100, 24, "TERM=dumb pipetop -- touch launched");
  pt_tmux_await ("type \"dumb\"; set TERM=xterm, or use -b");
  pt_tmux_await_exit (1);
  pt_tmux_run ("TERM=no-such pipetop -- touch launched; test -e launched");
  pt_tmux_await ("type \"no-such\"");
  pt_tmux_await_exit (1);
}

static void
keeps_settings (void **state)
{
  pt_tmux_start (80, 24, REPLAY);
  pt_tmux_await ("TYPE");
  pt_tmux_keys ("t F2 Enter q");
  pt_tmux_await_gone ("TYPE|Columns");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);
  pt_tmux_run (REPLAY);
  assert_null (strstr (pt_tmux_await ("CPU%▽.*\\n.enc "), "TYPE"));
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);

  pt_tmux_run ("printf '\\357\\273\\277[Blocks]\\r\\nsort=WAIT%%%% \\r\\n' > "
               ".config/pipetop/settings.ini; " REPLAY);
  pt_tmux_await ("WAIT%▽");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);

  pt_tmux_run ("echo 'my notes' > .config/pipetop/settings.ini; " REPLAY);
  pt_tmux_await ("TYPE(.*\\n)+ Not using");
  pt_tmux_keys ("t q");
  pt_tmux_await_exit (0);
  pt_tmux_run ("grep -x 'my notes' .config/pipetop/settings.ini");
  pt_tmux_await_exit (0);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test_teardown (shows_each_pane_and_page, pt_tmux_stop),
    cmocka_unit_test_teardown (keeps_to_ascii_where_it_must, pt_tmux_stop),
    cmocka_unit_test_teardown (heeds_no_color, pt_tmux_stop),
    cmocka_unit_test_teardown (answers_the_mouse, pt_tmux_stop),
    cmocka_unit_test_teardown (plays_a_recording, pt_tmux_stop),
    cmocka_unit_test_teardown (takes_keys_while_reading_a_pipe, pt_tmux_stop),
    cmocka_unit_test_teardown (sends_a_frame_in_one_piece, pt_tmux_stop),
    cmocka_unit_test_teardown (restores_the_terminal, pt_tmux_stop),
    cmocka_unit_test_teardown (refuses_a_terminal_that_it_cannot_draw_on, pt_tmux_stop),
    cmocka_unit_test_teardown (keeps_settings, pt_tmux_stop),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
