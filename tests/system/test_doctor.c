/* pipetop doctor, on this machine and on boards made of files. */
#include "support/board.h"
#include "support/run.h"

#include <string.h>

static const char *
verdict (const PtRun *run, const char *feature)
{
  static char line[1024];
  const char *name, *status, *text;
  json_t *result;
  size_t i;

  json_array_foreach (run->snapshots, i, result) {
    assert_int_equal (
        json_unpack (result, "{ss ss ss}", "feature", &name, "status", &status, "text", &text), 0);
    if (strcmp (name, feature) == 0) {
      g_snprintf (line, sizeof line, "%s: %s", status, text);
      return line;
    }
  }
  return "nothing";
}

static void
tries_the_real_things (void **state)
{
  g_autoptr (PtRun) run =
      pt_run_program ("env TERM=xterm LC_ALL=C.UTF-8 %s doctor --json", PT_TEST_PROGRAM);

  assert_int_equal (run->status, 0);
  assert_string_equal (run->err, "");
  assert_contains (verdict (run, "gstreamer"), "works: 1.");
  assert_contains (verdict (run, "launch"), "works");
  assert_contains (verdict (run, "services"), "start them with GST_TRACERS=pipetop");
  assert_contains (verdict (run, "graph svg"), "works");
  assert_contains (verdict (run, "locale"), "works");
  assert_contains (verdict (run, "terminal"), "works: xterm");
  assert_contains (verdict (run, "accelerators"), "absent");

  gboolean may_debug = g_str_has_prefix (verdict (run, "ptrace"), "works");

  assert_contains (verdict (run, "attach"), may_debug ? "works" : "fails");
}

static void
names_a_remedy_for_each_fault (void **state)
{
  pt_board_put ("/sys/module/galcore/parameters/gpuProfiler", "0\n");
  pt_board_put ("/sys/module/galcore/parameters/powerManagement", "1\n");
  pt_board_put ("/dev/hailo0", "\n");

  g_autoptr (PtRun) run = pt_run_program ("env TERM=no-such\x1b LC_ALL=C PATH=/nowhere "
                                          "GST_PLUGIN_SYSTEM_PATH_1_0= GST_REGISTRY_1_0='%s' "
                                          "%s doctor --json",
                                          pt_board_path ("/registry"), PT_TEST_PROGRAM);

  assert_int_equal (run->status, 0);
  assert_contains (verdict (run, "launch"), "fails: ");
  assert_contains (verdict (run, "perf"), "fails: install linux-perf");
  assert_contains (verdict (run, "locale"), "limited");
  assert_contains (verdict (run, "terminal"), "fails: TERM=no-such\\x1b cannot");
  assert_contains (verdict (run, "vivante"), "limited: run pipetop as root");
  assert_contains (verdict (run, "vprofiler"), "galcore.gpuProfiler=1 galcore.powerManagement=0");
  assert_contains (verdict (run, "hailo"), "limited: start the application with HAILO_MONITOR=1");
}

static void
knows_that_new_vivante_drivers_have_no_profiler_switch (void **state)
{
  pt_board_put ("/sys/module/galcore/parameters/powerManagement", "0\n");
  pt_board_put ("/sys/kernel/debug/gc/version", "6.4.11.p2.745085 built at host\n");

  g_autoptr (PtRun) run = pt_run ("doctor -f vprofiler");

  assert_true (
      g_str_has_prefix (run->out, "vprofiler    works    galcore 6.4.11.p2.745085 is set"));
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    pt_board_test (tries_the_real_things),
    pt_board_test (names_a_remedy_for_each_fault),
    pt_board_test (knows_that_new_vivante_drivers_have_no_profiler_switch),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
