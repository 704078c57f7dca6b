/* The screen in a real terminal, on real pipelines. */
#include "profile/perf.h"
#include "support/burn.h"
#include "support/host.h"
#include "support/tmux.h"
#include "target/proc.h"

#include <signal.h>

#define LAUNCH "gst-launch-1.0 --no-fault videotestsrc name=src is-live=true num-buffers=1800 ! "
#define HEALTHY LAUNCH "fakesink name=sink"
#define SLOW                                                                                       \
  LAUNCH "queue name=q max-size-buffers=5 leaky=downstream ! "                                     \
         "identity name=slow sleep-time=100000 ! fakesink name=sink"
#define BUSY                                                                                       \
  LAUNCH "ptspin name=spin cpu-us=10000 ! fakesink --gst-plugin-load='" PT_TEST_BUILT (            \
      "libgstpttest.so") "'"
#define ALONE "unshare --user --map-root-user --pid --fork --kill-child --mount-proc "

static int
await_pid (void)
{
  return pt_tmux_await_number ("gst-launch-1.0 \\((\\d+)\\) +PLAYING");
}

static gboolean
is_running (int pid)
{
  PtProcStat stat;

  return pt_proc_stat (pid, &stat) && !pt_proc_stat_has_ended (&stat);
}

static void
assert_ends (int pid)
{
  for (int i = 0; i < 3000 && is_running (pid); i++)
    g_usleep (10000);
  assert_false (is_running (pid));
}

static void
shows_a_launched_pipeline (void **state)
{
  pt_tmux_start (80, 24, "pipetop -d 0.25 -- " SLOW);

  int pid = await_pid ();

  pt_tmux_await ("^ ! slow (.*\\n)+.q +queue .*█.*\\n!slow +identity");
  pt_tmux_keys ("/ s l o w Enter Enter");
  pt_tmux_await ("video/x-raw");
  pt_tmux_keys ("NPage");
  pt_tmux_await ("sleep-time +100000");
  pt_tmux_keys ("7");
  pt_tmux_await ("Setting pipeline to PLAYING");
  pt_tmux_keys ("r");
  pt_tmux_await ("REC");
  pt_tmux_keys ("T");
  pt_tmux_await ("TIMELINE");
  pt_tmux_keys ("3 Enter");

  /* Two intervals pass. */
  for (int drops = 0, round = 0; round < 3; round++) {
    g_autofree char *same = g_strdup_printf ("DROPS +%d\\b", drops);
    pt_tmux_await_gone (same);
    drops = pt_tmux_await_number ("DROPS +(\\d+)");
  }
  pt_tmux_keys ("d 0.1 Enter F10");
  pt_tmux_await ("Stop it");
  pt_tmux_keys ("s");
  pt_tmux_await ("\\.pftrace|trace-\\d");
  pt_tmux_await_exit (0);
  assert_ends (pid);
  pt_tmux_run ("grep interval=0.1 .config/pipetop/settings.ini && test -s *.jsonl.gz");
  pt_tmux_await_exit (0);
}

static void
stops_or_leaves_its_command (void **state)
{
  pt_tmux_start (80, 24, "pipetop -d 0.25 -- " HEALTHY);

  int pid = await_pid ();

  pt_tmux_keys ("q");
  pt_tmux_await ("Stop it");
  pt_tmux_keys ("Escape");
  pt_tmux_await_gone ("Stop it");
  pt_tmux_await ("No fault found");
  pt_tmux_keys ("q l");
  pt_tmux_await_exit (0);
  assert_true (is_running (pid));
  kill (pid, SIGKILL);

  pt_tmux_run ("pipetop -d 0.25 -- " HEALTHY);
  pid = await_pid ();
  pt_tmux_keys ("C-c");
  assert_ends (pid);
  pt_tmux_await_gone ("1 Blocks");
  pt_tmux_assert_restored ();
}

static void
outlasts_its_command (void **state)
{
  pt_tmux_start (80, 24, "pipetop -- sh -c 'printf \"\\033[31mno camera\\033[0m\\n\" >&2; exit 3'");
  pt_tmux_await ("^ no camera(.*\\n)+.*status 3");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (3);

  pt_tmux_run ("pipetop -d 0.25 -- " HEALTHY);
  kill (await_pid (), SIGKILL);
  pt_tmux_await ("ended(.*\\n)+.src +videotestsrc +\\d");
  pt_tmux_keys ("q");
  pt_tmux_await_exit (128 + SIGKILL);
}

static void
passes_a_hang_up_on_to_its_command (void **state)
{
  pt_tmux_start (80, 24, "pipetop -d 0.25 -- sleep 100");

  int pid = pt_tmux_await_number ("sleep \\((\\d+)\\)");
  PtProcStat stat;

  assert_true (pt_proc_stat (pid, &stat));
  pt_tmux_stop (NULL);
  assert_ends (pid);
  assert_ends (stat.parent);
}

static void
attaches_only_when_told (void **state)
{
  if (!pt_test_may_attach ())
    skip ();

  g_autoptr (PtTestHost) host = pt_test_host_start (HEALTHY);

  pt_test_host_await (host, "New clock");
  pt_tmux_start (80, 24, "pipetop -d 0.25 -p %d", host->pid);
  pt_tmux_await ("Only threads are measured(.*\\n)+.* src:src(.*\\n)+.*a Attach");
  pt_tmux_keys ("a");
  pt_tmux_await ("as a debugger would");
  pt_tmux_keys ("n");
  pt_tmux_await_gone ("debugger");
  assert_false (pt_test_has_tracer (host->pid));
  pt_tmux_keys ("a y");
  pt_tmux_await ("^.src +videotestsrc .* \\d+\\.\\d");
  pt_tmux_stop (NULL);
  assert_true (is_running (host->pid));
}

static void
profiles_the_selected_block (void **state)
{
  pt_require_perf_events ();
  pt_tmux_start (80, 24, "pipetop -d 0.25 -- " BUSY);
  pt_tmux_await ("^.spin +ptspin +[1-9]");
  pt_tmux_keys ("/ s p i n Enter f");
  pt_tmux_await ("Profile of block spin(.*\\n)+.*libgstpttest");
  pt_tmux_keys ("Enter");
  pt_tmux_await ("Called by");
  pt_tmux_keys ("Escape");
  pt_tmux_await_gone ("Called by");
  pt_tmux_keys ("q");
  pt_tmux_await ("1 Blocks");

  g_autoptr (PtRun) version = pt_perf_is_installed () ? pt_run_program ("perf version") : NULL;

  if (!version || version->status != 0)
    return;
  pt_tmux_keys ("p");
  pt_tmux_await ("Overhead|PerfTop");
  pt_tmux_keys ("C-c");
  pt_tmux_await ("^.spin +ptspin ");
  pt_tmux_keys ("q s");
  pt_tmux_await_exit (0);
}

static void
picks_among_running_pipelines (void **state)
{
  g_autoptr (PtRun) probe = pt_run_program (ALONE "true");

  if (probe->status != 0)
    skip ();
  pt_tmux_start (80, 24,
                 ALONE "sh -c 'pipetop; for name in one two; do " LAUNCH
                       "queue name=$name ! fakesink > $name & "
                       "until grep -qs clock $name; do sleep 0.1; done; pipetop; done'");
  pt_tmux_await ("one:src");
  pt_tmux_keys ("q");
  pt_tmux_await ("Which process(.*\\n)+.*gstreamer.*\\n.*gstreamer");
  pt_tmux_keys ("Down");
  pt_tmux_await ("name=two");
  pt_tmux_keys ("Enter");
  pt_tmux_await ("two:src");
  pt_tmux_keys ("q");
  pt_tmux_await ("pipetop: No ");
  pt_tmux_await_exit (0);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test_teardown (shows_a_launched_pipeline, pt_tmux_stop),
    cmocka_unit_test_teardown (stops_or_leaves_its_command, pt_tmux_stop),
    cmocka_unit_test_teardown (outlasts_its_command, pt_tmux_stop),
    cmocka_unit_test_teardown (passes_a_hang_up_on_to_its_command, pt_tmux_stop),
    cmocka_unit_test_teardown (attaches_only_when_told, pt_tmux_stop),
    cmocka_unit_test_teardown (profiles_the_selected_block, pt_tmux_stop),
    cmocka_unit_test_teardown (picks_among_running_pipelines, pt_tmux_stop),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
