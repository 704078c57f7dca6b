/* Wrong usage and wrong sources: one line that names the cause, and the right status. */
#include "support/recordings.h"
#include "support/run.h"

#include <string.h>

static void
assert_refused (const char *arguments, int status, const char *part)
{
  g_autoptr (PtRun) run = pt_run ("%s", arguments);

  assert_contains (run->err, part);
  assert_true (g_str_has_prefix (run->err, "pipetop: "));
  assert_string_equal (strchr (run->err, '\n'), "\n");
  assert_string_equal (run->out, "");
  assert_int_equal (run->status, status);
}

static void
wrong_usage_exits_2 (void **state)
{
  static const char *const cases[][2] = {
    { "--nonsense", "--nonsense; see pipetop --help" },
    { "report --nonsense", "see pipetop report --help" },
    { "gst-launch-1.0 -v fakesrc", "gst-launch-1.0 is not a command" },
    { "report sleep 1", "goes after --" },
    { "reprot -- true", "--help lists them" },
    { "record -- true", "write --record" },
    { "help", "write --help" },
    { "4194305", "put -p before it" },
    { "--attach no-such-name", "put -p before it" },
    { "report /etc/passwd", "a recording goes after --replay" },
    { "-n0 -- true", "-n takes a whole number above 0, not \"0\"" },
    { "-n -d1 -- true", "not \"-d1\"" },
    { "--count -d1 -- true", "not \"-d1\"" },
    { "-p", "-p" },
    { "-p ''", "empty" },
    { "--", "Nothing follows --" },
    { "-p 1 --demo", "two sources" },
    { "--replay a --log b", "two sources" },
    { "--attach -- true", "--attach is for a running process" },
    { "-d 0 -- true", "-d takes seconds" },
    { "-d nan -- true", "-d takes seconds" },
    { "-d 1,5 -- true", "-d takes seconds" },
    { "-t -1 -- true", "-t takes seconds" },
    { "-t inf -- true", "-t takes seconds" },
    { "-n 0 -- true", "-n takes a whole number" },
    { "-n 1.5 -- true", "-n takes a whole number" },
    { "-n 99999999999 -- true", "-n takes a whole number" },
    { "-f '(' -- true", "-f takes a regular expression" },
    { "-f '\xff' -- true", "-f takes a regular expression" },
    { "--when-slower-than 20 -- true", "such as 20ms" },
    { "--when-slower-than 20ms --replay a", "needs a live process" },
    { "-o a -- true", "--record" },
    { "--replay a --record ./a --force", "both name" },
    { "--record a --metrics a -- true", "both name" },
    { "doctor --demo", "--demo" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], 2, cases[i][1]);
}

static void
a_wrong_source_exits_1 (void **state)
{
  static const char *const cases[][2] = {
    { "-p 0", "No process has pid 0" },
    { "-p 4194305", "No process has pid 4194305" },
    { "-p 99999999999999999999", "No process has pid" },
    { "-p no-such-name", "No process is named no-such-name" },
    { "-p 'a\033[2J\nb'", "a\\x1b[2J\\x0ab" },
    { "-- no-such-program", "Cannot run no-such-program: no such program" },
    { "-- no-such-source ! fakesink", "put gst-launch-1.0 before it" },
    { "-- 'sleep 1'", "without quotes" },
    { "-p4194305", "No process has pid 4194305" },
    { "-- /etc/passwd", "not executable" },
    { "--replay /no/such/file", "/no/such/file" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], 1, cases[i][1]);
}

static void
a_refusal_leaves_nothing_behind (void **state)
{
  const char *path = pt_scratch_path ("left");
  g_autofree char *no_process = g_strdup_printf ("-p 4194305 --record '%s'", path);
  g_autofree char *no_folder = g_strdup_printf ("--record /no/such/file -- touch '%s'", path);

  assert_refused (no_process, 1, "No process");
  assert_refused (no_folder, 1, "/no/such/file");
  assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

/* Every option that @help lists is in the manual page. */
static void
assert_options_documented (const char *help)
{
  g_autoptr (GString) manual = pt_file_contents (PT_TEST_SOURCE_DIR "/../share/pipetop.1");
  g_autoptr (GRegex) option = g_regex_new ("^  (-., )?(--[a-z-]+)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  assert_true (g_regex_match (option, help, 0, &match));
  do {
    g_autofree char *name = g_match_info_fetch (match, 2);
    g_auto (GStrv) words = g_strsplit (name, "-", -1);
    g_autofree char *escaped = g_strjoinv ("\\-", words);

    assert_contains (manual->str, escaped);
  } while (g_match_info_next (match, NULL));
}

static void
every_command_has_help (void **state)
{
  static const char *const names[] = { "report", "graph", "profile", "trace", "diff", "doctor" };
  g_autoptr (PtRun) help = pt_run ("--help");
  g_autoptr (PtRun) version = pt_run ("--version");

  assert_int_equal (help->status + version->status, 0);
  assert_true (g_regex_match_simple ("^pipetop \\d+\\.\\d+\\.\\d+\n$", version->out, 0, 0));
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (PtRun) run = pt_run ("%s --help", names[i]);
    g_autofree char *usage = g_strconcat ("pipetop ", names[i], " [OPTION", NULL);

    assert_contains (help->out, names[i]);
    assert_contains (run->out, usage);
    assert_options_documented (run->out);
    assert_int_equal (run->status, 0);
  }
}

static void
what_follows_the_dashes_is_the_programs (void **state)
{
  g_autoptr (PtRun) run = pt_run ("-d 250ms -- printf '[%%s]' --help -- -n '' '$HOME;*'");

  assert_string_equal (run->err, "[--help][--][-n][][$HOME;*]");
  assert_contains (run->out, "PROCESS");
  assert_int_equal (run->status, 0);
}

static void
a_value_may_touch_its_letter (void **state)
{
  g_autoptr (PtRun) run = pt_run ("-bn1 -d0.05 -- sleep 20");

  assert_true (g_str_has_prefix (run->out, "== "));
  assert_null (strstr (run->out, "\n== "));
  assert_int_equal (run->status, 0);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (wrong_usage_exits_2),
    cmocka_unit_test (a_value_may_touch_its_letter),
    cmocka_unit_test (a_wrong_source_exits_1),
    cmocka_unit_test (a_refusal_leaves_nothing_behind),
    cmocka_unit_test (every_command_has_help),
    cmocka_unit_test (what_follows_the_dashes_is_the_programs),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
