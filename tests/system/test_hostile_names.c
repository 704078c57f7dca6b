/* Names from the observed process stay text in every output. */
#include "support/tmux.h"

#include "config.h"

#include <string.h>

/* Each trap has a mark that must survive: escape sequences, quotes, markup, wide and broken UTF-8.
 */
#define NAME "=E1\033]0;x\007\033[2J\n\"];Q2<b>&M3\\\xe6\x97\xa5W4\xff{$(id)}I5"

static char *folder;
static int n_until_named; /* snapshots, up to the first that has the name */

static int
make_recording (void **state)
{
  folder = g_dir_make_tmp (NULL, NULL);
  g_setenv ("ELEMENT_NAME", NAME, TRUE);

  g_autoptr (PtRun) run =
      pt_run ("--json -d 0.2 --record %s/run.gz --metrics %s/run.prom -- '%s' named 20", folder,
              folder, PT_TEST_BUILT ("lifecycle"));

  for (const char *at = run->out, *end = strstr (at, "Q2"); end && at < end;
       at = strchr (at, '\n') + 1)
    n_until_named++;
  return run->status;
}

static int
remove_folder (void **state)
{
  g_autoptr (PtRun) run = pt_run_program ("rm -r %s", folder);

  g_free (folder);
  return run->status;
}

static void
assert_plain (const char *text)
{
  static const char *const marks[] = { "E1", "Q2", "M3", "\xe6\x97\xa5W4", "I5" };

  assert_true (g_utf8_validate (text, -1, NULL));
  assert_null (strpbrk (text, "\033\007"));
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    assert_contains (text, marks[i]);
}

static char *
read_output (const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
in_json_text_and_csv (void **state)
{
  static const char *const commands[] = { "--json", "-b", "report", "report --json",
                                          "report --csv" };

  g_setenv ("LC_ALL", "C.UTF-8", TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    g_autoptr (PtRun) run = pt_run ("%s --replay %s/run.gz", commands[i], folder);

    assert_int_equal (run->status, 0);
    assert_plain (run->out);
    if (strstr (commands[i], "--json"))
      assert_non_null (pt_run_snapshot (run, 0));
    /* A spreadsheet would take it for a formula. */
    if (strstr (commands[i], "--csv"))
      assert_false (g_regex_match_simple ("(^|,)\"?=E1", run->out, G_REGEX_MULTILINE, 0));
  }
}

static void
in_metrics (void **state)
{
  g_autoptr (PtRun) run = pt_run ("-b -n %d --replay %s/run.gz --metrics %s/replayed.prom",
                                  n_until_named, folder, folder);
  g_autofree char *text = read_output ("replayed.prom");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  assert_plain (text);
  for (char **line = lines; *line; line++) {
    if (!g_regex_match_simple (
            "^(|#.*|\\w+(\\{(\\w+=\"([^\"\\\\]|\\\\[\"\\\\n])*\",?)*\\})? \\S+)$", *line, 0, 0))
      fail_msg ("not a line of metrics: %s", *line);
  }
}

static void
in_graphs (void **state)
{
  g_autoptr (PtRun) run = pt_run ("graph --replay %s/run.gz -o %s/graph.%s", folder, folder,
                                  PT_HAVE_GRAPHVIZ ? "svg" : "dot");
  g_autofree char *text = read_output (PT_HAVE_GRAPHVIZ ? "graph.svg" : "graph.dot");

  assert_int_equal (run->status, 0);
  assert_true (g_utf8_validate (text, -1, NULL));
  assert_contains (text, "E1");
  assert_null (strpbrk (text, "\033\007"));
  if (PT_HAVE_GRAPHVIZ) {
    assert_null (strstr (text, "<b>"));
    assert_contains (text, "&lt;b&gt;&amp;M3");
  }
}

static void
on_the_screen (void **state)
{
  pt_tmux_start (200, 24, "pipetop --replay %s/run.gz", folder);
  pt_tmux_await ("=E1\\\\x1b\\]0;x\\\\x07");

  g_autofree char *title = pt_tmux ("display -p '#{pane_title}'");

  assert_string_not_equal (title, "x\n");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (0);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (in_json_text_and_csv),
    cmocka_unit_test (in_metrics),
    cmocka_unit_test (in_graphs),
    cmocka_unit_test_teardown (on_the_screen, pt_tmux_stop),
  };

  return cmocka_run_group_tests (tests, make_recording, remove_folder);
}
