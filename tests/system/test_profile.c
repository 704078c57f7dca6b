/* pipetop profile, on programs whose functions burn 60, 30 and 10%. */
#include "config.h"
#include "export/dot.h"
#include "support/burn.h"
#include "support/follow.h"
#include "support/recordings.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
  SELF = 1,
  CUMULATIVE,
  TOTAL,
  SELF_S,
  TOTAL_S,
  CALLS
};

static void
require_sampler (void)
{
  if (!PT_HAVE_LIBDW)
    skip ();
  pt_require_perf_events ();
}

/* The number in @group of the first match of @pattern, or NAN. */
static double
match_number (const char *text, const char *pattern, int group)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *digits =
      g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, group) : NULL;

  return digits ? g_ascii_strtod (digits, NULL) : NAN;
}

/* A column of the flat profile. */
static double
flat (const PtRun *run, const char *name_pattern, int column)
{
  g_autofree char *pattern =
      g_strconcat ("^ +([\\d.]+) +([\\d.]+) +([\\d.]+) +([\\d.]+) +([\\d.]+)(?: +(\\d+))?  ",
                   name_pattern, NULL);

  return match_number (run->out, pattern, column);
}

static double
cpu_s (const PtRun *run)
{
  return match_number (run->out, ": ([\\d.]+) s of CPU", 1);
}

/* The bounds allow for the noise of a few hundred samples; the benchmark takes thousands. */
static void
assert_shares (const PtRun *run)
{
  double sixty = flat (run, "burn_sixty", SELF), thirty = flat (run, "burn_thirty", SELF);
  double ten = flat (run, "burn_ten", SELF), all = sixty + thirty + ten;

  assert_int_equal (run->status, 0);
  assert_between (all, 50, 100.2);
  assert_between (100 * sixty / all, 50, 70);
  assert_between (100 * thirty / all, 20, 40);
  assert_between (100 * ten / all, 3, 18);
}

/* The share of the folded stacks in @path that match @pattern. */
static double
folded_share (const char *path, const char *pattern)
{
  g_autoptr (GString) text = pt_file_contents (path);
  g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);
  double all = 0, matching = 0;

  for (char **line = lines; **line; line++) {
    double count = g_ascii_strtod (strrchr (*line, ' '), NULL);

    all += count;
    matching += g_regex_match_simple (pattern, *line, 0, 0) ? count : 0;
  }
  return 100 * matching / all;
}

static void
shares_are_true (void **state)
{
  require_sampler ();

  g_autoptr (PtRun) run = pt_run ("profile -- " PT_BURN ("burn") "0.8");

  assert_shares (run);
  assert_between (cpu_s (run), 0.4, 1.2);
  assert_contains (run->out, "> burn_sixty  (burn)");
  assert_contains (run->out, "< burn_all  (burn)");
}

static void
stacks_are_unwound_either_way (void **state)
{
  const char *path = pt_scratch_path ("stacks.folded");

  require_sampler ();
  pt_run_free (pt_run ("profile -o %s -- " PT_BURN ("burn") "0.3", path));
  assert_between (folded_share (path, "main;repeat;burn_all;burn_(sixty|thirty|ten)"), 80, 100);
  /* A leaf makes no frame record, so its caller is missed. */
  pt_run_free (pt_run ("profile -o %s -- " PT_BURN ("burn_pointers") "0.3", path));
  assert_between (folded_share (path, "main;repeat;(burn_all;)?burn_(sixty|thirty|ten)"), 80, 100);
  pt_run_free (pt_run ("profile -o %s -- " PT_BURN ("burn_stripped") "0.3", path));
  assert_between (folded_share (path, "(burn_stripped\\+0x[0-9a-f]+[; ]){3}"), 80, 100);
}

static gboolean
has_perf_events (int pid)
{
  g_autoptr (PtRun) list = pt_run_program ("ls -l /proc/%d/fd", pid);

  return strstr (list->out, "perf_event") != NULL;
}

static void
late_threads_and_libraries_are_named (void **state)
{
  const char *path = pt_scratch_path ("late.folded");

  require_sampler ();

  GPid target = pt_start (PT_BURN ("burn") "0.4 " PT_BURN ("libburn.so"));
  GPid pipetop = pt_start ("'" PT_TEST_PROGRAM "' profile -p %d -o %s", target, path);

  assert_soon (has_perf_events (pipetop));
  kill (target, SIGUSR1);
  assert_int_equal (pt_finish (target, 0), 0);
  assert_int_equal (pt_finish (pipetop, 0), 0);
  assert_between (folded_share (path, "repeat;.*video::scale\\(int\\);burn_all;burn_"), 70, 100);
}

static void
a_replaced_program_keeps_its_names (void **state)
{
  const char *copy = pt_scratch_path ("burn-copy");

  require_sampler ();
  pt_run_free (pt_run_program ("cp " PT_BURN ("burn") "%s", copy));

  GPid target = pt_start ("%s 20", copy);

  unlink (copy);
  pt_scratch_file ("burn-copy", "something else", -1);

  g_autoptr (PtRun) run = pt_run ("profile -t 0.4 -p %d --tid %d", target, target);

  assert_contains (run->out, "Profile of thread burn-copy");
  assert_between (flat (run, "burn_sixty  \\(burn-copy\\)", SELF), 20, 90);
  /* It was left running. */
  assert_int_equal (pt_finish (target, SIGTERM), 128 + SIGTERM);
}

static void
elements_on_one_thread_are_told_apart (void **state)
{
  double seconds[2];

  require_sampler ();
  for (int i = 0; i < 2; i++) {
    g_autoptr (PtRun) run =
        pt_run ("profile -d 0.25 --block %s -- " PT_BURN_LAUNCH "fakesrc num-buffers=600 ! "
                "ptburn name=heavy rounds=9 ! ptburn name=light rounds=3 ! fakesink",
                i ? "light" : "heavy");

    assert_int_equal (run->status, 0);
    seconds[i] = cpu_s (run);
  }
  assert_between (seconds[0] / seconds[1], 1.8, 5);
}

static void
a_block_has_its_workers_and_not_its_neighbours (void **state)
{
  const char *path = pt_scratch_path ("block.folded");

  require_sampler ();
  pt_run_free (pt_run ("profile -d 0.25 --block boss -o %s -- " PT_BURN_LAUNCH
                       "fakesrc num-buffers=200 ! ptburn name=boss worker=1 rounds=10 ! "
                       "ptburn rounds=10 ! fakesink",
                       path));
  assert_between (folded_share (path, ";work;.*burn_all"), 60, 100);
  assert_between (folded_share (path, "transform;.*burn_all"), 0, 0);
}

static void
a_bin_has_its_children (void **state)
{
  require_sampler ();

  g_autoptr (PtRun) run =
      pt_run ("profile -d 0.25 --block box -- " PT_BURN_LAUNCH
              "fakesrc num-buffers=500 ! bin.( name=box ptburn rounds=10 ) ! fakesink");

  assert_contains (run->out, "Profile of block box");
  assert_shares (run);
}

static void
what_cannot_be_sampled_is_no_failure (void **state)
{
  require_sampler ();

  g_autoptr (PtRun) brief = pt_run ("profile -- true");
  g_autoptr (PtRun) parent =
      pt_run ("profile -- sh -c 'sleep 0.3; \"$0\" 0.2; true' " PT_BURN ("burn"));

  assert_int_equal (brief->status, 0);
  assert_contains (parent->out, "in child processes is left out");
}

static void
pictures_are_drawn (void **state)
{
  const char *path = pt_scratch_path (PT_HAVE_GRAPHVIZ ? "graph.svg" : "graph.dot");

  require_sampler ();

  g_autoptr (PtRun) run = pt_run ("profile -o %s -- " PT_BURN ("burn") "0.2", path);
  g_autoptr (GString) picture = pt_file_contents (path);

  assert_contains (run->out, path);
  assert_contains (picture->str, "burn_thirty");
  assert_contains (picture->str, pt_dot_heat_colour (1));
}

static void
gmon_agrees_with_gprof (void **state)
{
  g_autofree char *gprof = g_find_program_in_path ("gprof");
  g_autofree char *folder = g_path_get_dirname (pt_scratch_path ("gmon.out"));

  if (!gprof)
    skip ();

  g_autoptr (PtRun) burn = pt_run_program ("env -C %s " PT_BURN ("burn_gprof") "0.8", folder);
  g_autoptr (PtRun) ours = pt_run ("profile --gmon %s/gmon.out " PT_BURN ("burn_gprof"), folder);
  g_autoptr (PtRun) theirs =
      pt_run_program ("env LC_ALL=C gprof -b -p " PT_BURN ("burn_gprof") "%s/gmon.out", folder);
  double calls = g_ascii_strtod (burn->out, NULL);
  double seconds = match_number (theirs->out, "^ *[\\d.]+ +[\\d.]+ +([\\d.]+) .* burn_sixty$", 1);

  assert_between (flat (ours, "burn_sixty", SELF_S), seconds, seconds);
  assert_between (flat (ours, "burn_sixty", CALLS), calls, calls);
  assert_between (flat (ours, "burn_all", CALLS), calls, calls);
}

static void
assert_refusal (PtRun *run, int status, const char *words)
{
  assert_contains (run->err, words);
  assert_int_equal (run->status, status);
  assert_ptr_equal (strchr (run->err, '\n'), run->err + strlen (run->err) - 1);
  pt_run_free (run);
}

static void
mistakes_get_one_line (void **state)
{
  assert_refusal (pt_run ("profile --gmon gmon.out"), 2, "PROGRAM");
  assert_refusal (pt_run ("profile -o x.pdf -- true"), 2, ".folded");
  assert_refusal (pt_run ("profile --replay x"), 2, "no samples");
  assert_refusal (pt_run ("profile -o /no/such/x.folded -- true"), 1, "/no/such");
  require_sampler ();

  GPid target =
      pt_start (PT_BURN_SERVICE "videotestsrc is-live=1 num-buffers=900 ! fakesink name=end");

  pt_wait_for_threads (target, 4);
  assert_refusal (pt_run ("profile -d 0.1 -p %d --block nope", target), 1, "end");
  assert_refusal (pt_run ("profile -d 0.1 -p %d --tid %d", target, getpid ()), 1, "no thread");
  pt_finish (target, SIGKILL);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (shares_are_true),
    cmocka_unit_test (stacks_are_unwound_either_way),
    cmocka_unit_test (late_threads_and_libraries_are_named),
    cmocka_unit_test (a_replaced_program_keeps_its_names),
    cmocka_unit_test (elements_on_one_thread_are_told_apart),
    cmocka_unit_test (a_block_has_its_workers_and_not_its_neighbours),
    cmocka_unit_test (a_bin_has_its_children),
    cmocka_unit_test (what_cannot_be_sampled_is_no_failure),
    cmocka_unit_test (pictures_are_drawn),
    cmocka_unit_test (gmon_agrees_with_gprof),
    cmocka_unit_test (mistakes_get_one_line),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
