/* Completion in real shells, against the real --help. */
#include "support/run.h"

static PtRun *
complete (const char *shell, const char *typed)
{
  return pt_run_program ("zsh -f '%s' %s '%s/../share/completions' '%s/src' 'pipetop %s'",
                         PT_TEST_FIXTURE ("complete.zsh"), shell, PT_TEST_SOURCE_DIR,
                         PT_TEST_BUILD_DIR, typed);
}

static void
completes_each_kind_of_word (void **state)
{
  static const char *const cases[][2] = {
    { "doc", "pipetop doctor" },
    { "--dem", "pipetop --demo" },
    { "report --atta", "pipetop report --attach" },
    { "--replay /proc/cpuinf", "pipetop --replay /proc/cpuinfo" },
    { "graph -o /proc/cpuinf", "pipetop graph -o /proc/cpuinfo" },
    { "--log=/proc/cpuinf", "pipetop --log=/proc/cpuinfo" },
    { "diff /proc/cpuinf", "pipetop diff /proc/cpuinfo" },
    { "-d /proc/cpuinf", "pipetop -d /proc/cpuinf" },
    { "doctor --atta", "pipetop doctor --atta" },
    { "-d 2 -- gst-launch-1.", "pipetop -d 2 -- gst-launch-1.0" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PtRun) run = complete (*state, cases[i][0]);

    assert_string_equal (g_strchomp (run->out), cases[i][1]);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    { .name = "bash", .test_func = completes_each_kind_of_word, .initial_state = (void *) "bash" },
    { .name = "zsh", .test_func = completes_each_kind_of_word, .initial_state = (void *) "zsh" },
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
