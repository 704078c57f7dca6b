/* pipetop -- COMMAND: its output, its status, its signals and its descendants. */
#include "cli/session.h"
#include "support/follow.h"
#include "support/recordings.h"
#include "target/capture.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPELINE "gst-launch-1.0 --no-fault -q videotestsrc is-live=true"

static int
first_pid (json_t *snapshot)
{
  return (int) pt_json_number (snapshot, "processes.0.pid");
}

static void
output_is_kept_apart_and_the_status_passed_on (void **state)
{
  g_autoptr (PtRun) run = pt_run ("--json -- sh -c 'echo to-out; echo to-err >&2; exit 7'");
  g_autoptr (PtRun) crash = pt_run ("-- sh -c 'ulimit -c 0; kill -SEGV $$'");
  g_autoptr (PtRun) input =
      pt_run_program ("sh -c 'echo piped | \"$0\" -- cat' '" PT_TEST_PROGRAM "'");

  assert_int_equal (run->status, 7);
  assert_contains (run->err, "to-out\nto-err\n");
  assert_contains (run->err, "exited with status 7");
  assert_null (strstr (run->out, "to-"));
  assert_int_equal (crash->status, 128 + SIGSEGV);
  assert_contains (crash->err, "crashed with signal 11");
  assert_string_equal (input->err, "piped\n");
}

static void
a_short_command_is_measured_whole (void **state)
{
  g_autoptr (PtRun) run =
      pt_run ("--json -d 60 -- '" PT_TEST_BUILT ("crowd") "' spin-ms=100 seconds=0");
  json_t *snapshot = pt_run_snapshot (run, 0);
  double cpu_ms = pt_json_number (snapshot, "processes.0.cpu_ns") / 1e6;

  assert_int_equal (json_array_size (run->snapshots), 1);
  assert_true (json_is_true (json_object_get (snapshot, "partial")));
  assert_between (cpu_ms, 100, 400);
  assert_between (pt_json_number (snapshot, "processes.0.cpu_pct") * 10 *
                      pt_json_number (snapshot, "interval_s"),
                  0.9 * cpu_ms, 1.1 * cpu_ms);
}

static void
the_command_keeps_its_surroundings (void **state)
{
  g_autoptr (PtRun) run = pt_run_program (
      "env LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verbosity=0:verify_asan_link_order=0 GST_TRACERS=mine "
      "prlimit --nofile=100:200 " PT_JSON
      "-- sh -c 'echo $LD_PRELOAD $ASAN_OPTIONS $GST_TRACERS; grep files /proc/$$/limits; "
      "(yes; echo yes ended with $? >&2) | true; echo session $(($(ps -o sid= $$) - $$))'");

  assert_contains (run->err, "libm.so.6:/");
  assert_contains (run->err, "/libpipetop-preload.so verbosity=0:");
  assert_contains (run->err, ":verify_asan_link_order=0:verify_asan_link_order=0 mine\n");
  assert_true (g_regex_match_simple ("open files +100 +200", run->err, 0, 0));
  assert_contains (run->err, "yes ended with 141");
  assert_contains (run->err, "session 0");
}

static void
the_end_of_the_run_stops_the_command_and_its_children (void **state)
{
  /* timeout leaves the process group. */
  g_autoptr (PtFollow) follow =
      pt_follow (PT_JSON "-d 0.1 -- sh -c 'timeout 60 " PIPELINE " name=src ! fakesink; exit 9'");
  int child = (int) pt_json_number (pt_follow_until_row (follow, "blocks", "src"), "pid");
  g_autoptr (PtRun) counted = pt_run ("--json -d 0.05 -n 2 -- sleep 60");

  g_clear_pointer (&follow->out, fclose);
  assert_int_equal (pt_follow_finish (follow, 0), 0);
  assert_false (pt_is_running (child));
  assert_int_equal (counted->status, 0);
  assert_int_equal (json_array_size (counted->snapshots), 2);
  assert_false (pt_is_running (first_pid (pt_run_snapshot (counted, 0))));
  assert_string_equal (counted->err, "");
}

static void
a_deaf_command_is_killed_in_the_end (void **state)
{
  g_autoptr (PtFollow) follow =
      pt_follow (PT_JSON "-d 0.05 -- sh -c 'trap \"\" INT TERM; exec sleep 60'");
  int pid = (int) pt_json_number (pt_follow_until_row (follow, "processes", "sleep"), "pid");

  /* The second signal ends the wait. */
  kill (follow->pid, SIGINT);
  pt_follow_next (follow);
  assert_int_not_equal (pt_follow_finish (follow, SIGTERM), 0);
  assert_contains (follow->err, "was killed");
  assert_false (pt_is_running (pid));
}

static void
signals_are_passed_on (void **state)
{
  static const int signals[] = { SIGHUP, SIGINT, SIGTERM };

  for (guint i = 0; i < G_N_ELEMENTS (signals); i++) {
    g_autoptr (PtFollow) follow = pt_follow (
        PT_JSON
        "-d 0.05 -- sh -c 'trap \"exit 42\" %d; printf ready >/proc/$$/comm; sleep 1; sleep 60'",
        signals[i]);

    pt_follow_until_row (follow, "processes", "ready");
    assert_int_equal (pt_follow_finish (follow, signals[i]), 42);
    assert_true (json_is_true (json_object_get (follow->snapshot, "partial")));
  }
}

static void
the_command_survives_a_killed_pipetop (void **state)
{
  g_autoptr (PtFollow) follow =
      pt_follow (PT_JSON "-d 0.1 -- " PIPELINE " name=src num-buffers=900 ! fakesink");
  int pid = (int) pt_json_number (pt_follow_until_row (follow, "blocks", "src"), "pid");

  assert_int_equal (pt_follow_finish (follow, SIGKILL), 128 + SIGKILL);

  g_autoptr (PtFollow) again = pt_follow (PT_JSON "-d 0.1 -p %d", pid);

  assert_soon (pt_json_number (pt_follow_until_row (again, "blocks", "src"), "buffers") >= 5);
  kill (pid, SIGKILL);
}

static double
last_buffers (const PtRun *run, const char *block)
{
  double buffers = PT_UNKNOWN;

  for (int i = 0; i < (int) json_array_size (run->snapshots); i++)
    buffers =
        fmax (buffers,
              pt_json_number (pt_json_row (pt_run_snapshot (run, i), "blocks", block), "buffers"));
  return buffers;
}

static void
pipelines_of_children_are_counted_whole (void **state)
{
  g_autoptr (PtRun) run =
      pt_run ("--json -d 0.2 -- sh -c '" PIPELINE " name=first num-buffers=3 ! fakesink; " PIPELINE
              " name=orphan num-buffers=9 ! fakesink & exit 5'");

  assert_int_equal (run->status, 5);
  assert_between (last_buffers (run, "first"), 3, 3);
  assert_between (last_buffers (run, "orphan"), 9, 9);
}

static void
a_reaped_child_has_all_its_cpu (void **state)
{
  g_autoptr (PtRun) run =
      pt_run ("--json -d 60 -- sh -c 'gst-launch-1.0 --no-fault -q videotestsrc "
              "name=src pattern=snow num-buffers=200 ! fakesink; true'");
  json_t *snapshot = pt_run_snapshot (run, 0);
  double source_ns = pt_json_number (pt_json_row (snapshot, "blocks", "src"), "cpu_ns");

  assert_between (pt_json_number (snapshot, "processes.1.cpu_ns"), source_ns, source_ns + 2e9);
  assert_between (pt_json_number (snapshot, "processes.1.cpu_pct"), 0.1, 200);
}

static void
a_python_pipeline_is_counted_whole (void **state)
{
  const char *script = pt_scratch_file (
      "play.py",
      "import gi\n"
      "gi.require_version('Gst', '1.0')\n"
      "from gi.repository import Gst\n"
      "Gst.init(None)\n"
      "pipeline = Gst.parse_launch('fakesrc name=src num-buffers=50 ! fakesink')\n"
      "pipeline.set_state(Gst.State.PLAYING)\n"
      "pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.EOS)\n"
      "pipeline.set_state(Gst.State.NULL)\n",
      -1);
  g_autoptr (PtRun) run = pt_run ("--json -- /usr/bin/python3 '%s'", script);

  assert_int_equal (run->status, 0);
  assert_between (last_buffers (run, "src"), 50, 50);
}

static void
a_flowgraph_in_a_child_is_found (void **state)
{
  const char *script = pt_scratch_file (
      "radio.py",
      "import time\n"
      "from gnuradio import blocks, gr\n"
      "top = gr.top_block()\n"
      "top.connect(blocks.null_source(4), blocks.throttle(4, 1e4), blocks.null_sink(4))\n"
      "top.start()\n"
      "time.sleep(60)\n",
      -1);
  g_autoptr (PtFollow) follow =
      pt_follow (PT_JSON "-d 0.1 -- sh -c '/usr/bin/python3 \"$0\"; true' '%s'", script);

  assert_string_equal (pt_json_text (pt_follow_until_row (follow, "processes", "python3"), "kind"),
                       "gnuradio");
  assert_soon (json_array_size (json_object_get (pt_follow_next (follow), "blocks")) >= 3);
}

static void
the_demo_shows_its_flaw (void **state)
{
  g_autoptr (PtFollow) follow = pt_follow (PT_JSON "-d 0.25 --demo");
  double detector = pt_json_number (pt_follow_until_row (follow, "blocks", "detector"), "id");

  assert_soon (pt_json_number (pt_follow_next (follow), "findings.0.block") == detector);
  assert_int_equal (pt_follow_finish (follow, SIGINT), 0);
}

static gboolean
leave (const PtSnapshot *snapshot, gpointer session, GError **error)
{
  pt_session_quit (session, TRUE);
  return TRUE;
}

static void
a_command_left_running_writes_on_in_bounded_memory (void **state)
{
  static const PtSessionHandlers handlers = { .snapshot = leave };
  g_auto (GStrv) command =
      g_strsplit ("sh,-c,kill -STOP $$; head -c 30000000 /dev/zero && exec sleep 60", ",", -1);
  PtOptions options = { .source = PT_SOURCE_COMMAND, .command = command, .interval_s = 0.05 };
  PtSession *session = pt_session_new (&options, TRUE, NULL);
  struct stat file;

  assert_int_equal (pt_session_run (session, &handlers, session, NULL), 0);

  int pid = g_array_index (pt_session_history (session)->snapshots[0]->processes, PtProcess, 0).pid;
  g_autofree char *output = g_strdup_printf ("/proc/%d/fd/1", pid);

  pt_session_free (session);
  assert_soon (kill (pid, SIGCONT) == 0 && stat (output, &file) == 0 && file.st_size == 30000000 &&
               file.st_blocks * 512 <= 4 * PT_CAPTURE_KEPT_BYTES);
  assert_true (pt_is_running (pid));
  kill (pid, SIGKILL);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (output_is_kept_apart_and_the_status_passed_on),
    cmocka_unit_test (a_short_command_is_measured_whole),
    cmocka_unit_test (the_command_keeps_its_surroundings),
    cmocka_unit_test (the_end_of_the_run_stops_the_command_and_its_children),
    cmocka_unit_test (a_deaf_command_is_killed_in_the_end),
    cmocka_unit_test (signals_are_passed_on),
    cmocka_unit_test (the_command_survives_a_killed_pipetop),
    cmocka_unit_test (pipelines_of_children_are_counted_whole),
    cmocka_unit_test (a_reaped_child_has_all_its_cpu),
    cmocka_unit_test (a_python_pipeline_is_counted_whole),
    cmocka_unit_test (a_flowgraph_in_a_child_is_found),
    cmocka_unit_test (the_demo_shows_its_flaw),
    cmocka_unit_test (a_command_left_running_writes_on_in_bounded_memory),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
