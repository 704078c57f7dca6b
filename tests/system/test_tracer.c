/* The tracer is a guest: it changes nothing, leaks nothing, and says what it cannot measure. */
#include "support/follow.h"
#include "support/host.h"

#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define LIFECYCLE "'" PT_TEST_BUILT ("lifecycle") "'"
#define LAUNCH "gst-launch-1.0 -q --no-fault "
#define WHOLE_RUN "--json -d 100 -- "

/* A number of the block @name, from the last snapshot that has it. */
static double
last_number (const PtRun *run, const char *name, const char *path)
{
  for (size_t i = json_array_size (run->snapshots); i-- > 0;) {
    json_t *row = pt_json_row (json_array_get (run->snapshots, i), "blocks", name);

    if (row)
      return pt_json_number (row, path);
  }
  return NAN;
}

/* A number from line @index of the JSON that the fixture prints. */
static double
memory_figure (const PtRun *run, guint index, const char *name)
{
  g_auto (GStrv) lines = g_strsplit (run->err, "\n", -1);

  assert_true (index < g_strv_length (lines));

  json_t *line = json_loads (lines[index], 0, NULL);
  double figure = pt_json_number (line, name);

  json_decref (line);
  return figure;
}

static void
output_is_the_same_bit_for_bit (void **state)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  const char *pipeline =
      "videotestsrc num-buffers=40 pattern=ball ! videorate ! video/x-raw,framerate=25/1 ! tee ! "
      "queue ! videoconvert n-threads=2 ! x264enc threads=2 ! rtph264pay ssrc=1 seqnum-offset=0 "
      "timestamp-offset=0 ! rtph264depay ! h264parse ! avdec_h264 ! jpegenc ! avimux name=mux ! "
      "filesink location=";
  const char *sound = " audiotestsrc num-buffers=50 ! audioconvert ! audioresample ! mux.";
  g_autoptr (PtRun) plain = pt_run_program (LAUNCH "%s%s/plain%s", pipeline, folder, sound);
  g_autoptr (PtRun) traced =
      pt_run ("--json -d 0.1 -- " LAUNCH "%s%s/traced%s", pipeline, folder, sound);
  g_autoptr (PtRun) compared = pt_run_program ("cmp %s/plain %s/traced", folder, folder);
  g_autoptr (PtRun) removed = pt_run_program ("rm -r %s", folder);

  assert_int_equal (plain->status, 0);
  assert_int_equal (traced->status, 0);
  assert_between (last_number (traced, "filesink0", "bytes"), 100000, 1e9);
  assert_int_equal (compared->status, 0);
}

static void
slots_are_used_again (void **state)
{
  g_autoptr (PtRun) run = pt_run ("--json -d 0.2 -- " LIFECYCLE " churn 1000");

  assert_int_equal (run->status, 0);
  assert_null (strstr (run->out, "not measured"));
  assert_between (last_number (run, "src", "buffers"), 0, 3);
  assert_between (memory_figure (run, 9, "feed_kib"), 1, memory_figure (run, 2, "feed_kib") * 1.2);
}

static void
a_thousand_elements_are_all_counted (void **state)
{
  g_autoptr (PtRun) run = pt_run (WHOLE_RUN LIFECYCLE " chain 1000");
  json_t *snapshot = pt_run_snapshot (run, -1), *block;
  size_t i, counted = 0;

  json_array_foreach (json_object_get (snapshot, "blocks"), i, block)
    counted += pt_json_number (block, "buffers") == 20;
  assert_int_equal (counted, 1000);
  assert_int_equal (json_array_size (json_object_get (snapshot, "links")), 999);
  assert_between (last_number (run, "sink", "end_to_end_ms.p50"), 0.01, 60000);
}

static void
past_the_limit_it_says_so (void **state)
{
  g_autoptr (PtRun) run = pt_run (WHOLE_RUN LIFECYCLE " hoard 4200");

  assert_int_equal (run->status, 0);
  assert_contains (run->out, "Over 4096 elements");
}

static void
a_forked_child_gets_a_feed_of_its_own (void **state)
{
  g_autoptr (PtRun) run = pt_run (WHOLE_RUN LIFECYCLE " fork 10");

  assert_int_equal (run->status, 0);
  assert_between (last_number (run, "child", "buffers"), 20, 20);
  assert_between (last_number (run, "after", "buffers"), 30, 30);
  assert_true (last_number (run, "child", "pid") != last_number (run, "after", "pid"));
}

static void
a_reused_descriptor_is_left_alone (void **state)
{
  g_autoptr (PtRun) run = pt_run (WHOLE_RUN LIFECYCLE " descriptor 10");

  assert_int_equal (run->status, 0);
}

static void
a_closed_standard_stream_stays_closed (void **state)
{
  g_autoptr (PtRun) run = pt_run (WHOLE_RUN LIFECYCLE " closed 0");

  assert_int_equal (run->status, 0);
}

static void
locked_memory_does_not_fill_the_feed (void **state)
{
  if (geteuid () != 0)
    skip ();

  g_autoptr (PtRun) run = pt_run (WHOLE_RUN LIFECYCLE " mlock 10");

  assert_int_equal (run->status, 0);
  assert_between (memory_figure (run, 0, "feed_kib"), 1, 1024);
}

static void
a_file_size_limit_does_not_kill (void **state)
{
  g_autoptr (PtRun) run = pt_run (WHOLE_RUN "prlimit --fsize=20000000 " LIFECYCLE " churn 1");

  assert_int_equal (run->status, 0);
}

static void
secrets_stay_out (void **state)
{
  g_autoptr (PtRun) run = pt_run (
      "--json -d 0.3 -n 2 -- " LAUNCH "videotestsrc is-live=true num-buffers=300 ! capssetter "
      "caps=\"video/x-raw,api-key=hunter2\" ! "
      "progressreport silent=true format=rtsp://admin:hunter2@camera.invalid/live?token=hunter2 ! "
      "fakesink");

  assert_contains (run->out, "rtsp://***@camera.invalid/live?***");
  assert_contains (run->out, "api-key=***");
  assert_null (strstr (run->out, "hunter2"));
}

static void
counters_flow_past_a_stuck_lock (void **state)
{
  g_autoptr (PtFollow) follow = pt_follow (PT_JSON "-d 0.3 -n 200 -- '" PT_TEST_BUILT (
      "service") "' --stuck i "
                 "'videotestsrc is-live=true ! identity name=i ! fakesink' "
                 "'videotestsrc is-live=true ! queue name=q ! fakesink'");

  for (int snapshots = 0; snapshots < 12; snapshots++)
    pt_follow_next (follow);

  json_t *queue = pt_follow_until_row (follow, "blocks", "q");

  assert_between (pt_json_number (queue, "out_per_s"), 10, 90);
  assert_between (pt_json_number (queue, "queue.buffers"), 0, 30);
  assert_null (json_object_get (queue, "stale"));
  kill ((pid_t) pt_json_number (queue, "pid"), SIGKILL);
  pt_follow_finish (follow, 0);
}

static void
a_sinks_last_drops_are_counted (void **state)
{
  /* Every frame is late, and the run is over before the second poll. A sink still shows the first.
   */
  g_autoptr (PtRun) run =
      pt_run (WHOLE_RUN LAUNCH
              "videotestsrc num-buffers=20 ! video/x-raw,width=16,height=16,framerate=1000/1 ! "
              "identity sleep-time=2000 ! fakesink name=sink sync=true max-lateness=0");

  assert_between (last_number (run, "sink", "dropped"), 15, 20);
}

static void
lost_packets_count_as_drops (void **state)
{
  g_autoptr (PtRun) run =
      pt_run (WHOLE_RUN LAUNCH "audiotestsrc is-live=true num-buffers=150 samplesperbuffer=80 ! "
                               "audio/x-raw,rate=8000 ! alawenc ! "
                               "rtppcmapay ! identity drop-probability=0.5 ! rtpjitterbuffer "
                               "name=jitter latency=50 ! fakesink");

  assert_between (last_number (run, "jitter", "dropped"), 30, 150);
}

static void
a_sinks_latency_is_known_after_an_attach (void **state)
{
  if (!pt_test_may_attach ())
    skip ();

  g_autoptr (PtTestHost) host = pt_test_host_start ("'" PT_TEST_BUILT (
      "service") "' 'videotestsrc name=src is-live=true ! fakesink name=sink sync=true'");

  pt_test_host_await (host, "running");

  g_autoptr (PtRun) run = pt_run ("--json -d 0.3 -n 4 --attach -p %d", host->pid);

  assert_between (last_number (run, "sink", "reported_latency_ms"), 33, 54);
}

static void
an_error_outlasts_its_pipeline (void **state)
{
  g_autoptr (PtRun) run = pt_run ("--json -d 0.1 -- " LIFECYCLE " error 600");
  json_t *findings = json_object_get (pt_run_snapshot (run, -1), "findings");

  assert_contains (pt_json_text (json_array_get (findings, 0), "text"), "broken failed");
}

/* One slow element among fast ones, on a thread so fast that it times only a sample. */
static void
sampled_time_goes_to_the_right_block (void **state)
{
  g_autoptr (PtRun) run =
      pt_run ("--json -d 0.4 -n 4 -- " LAUNCH "--gst-plugin-load='" PT_TEST_BUILT (
          "libgstpttest.so") "' "
                             "fakesrc num-buffers=50000000 ! identity name=fast ! identity ! "
                             "identity ! identity ! "
                             "identity ! ptspin name=slow cpu-us=10 ! identity ! identity ! "
                             "fakesink name=sink");

  double us_per_pct = 1e4 / pt_run_median (run, "slow", "in_per_s");

  assert_between (
      (pt_run_median (run, "slow", "cpu_pct") - pt_run_median (run, "fast", "cpu_pct")) *
          us_per_pct,
      7, 20);
  assert_between (pt_run_median (run, "slow", "latency_ms.p50"), 0.009, 1);
  assert_between (pt_run_median (run, "sink", "in_per_s") / pt_run_median (run, "fast", "in_per_s"),
                  0.98, 1.02);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (output_is_the_same_bit_for_bit),
    cmocka_unit_test (slots_are_used_again),
    cmocka_unit_test (a_thousand_elements_are_all_counted),
    cmocka_unit_test (past_the_limit_it_says_so),
    cmocka_unit_test (a_forked_child_gets_a_feed_of_its_own),
    cmocka_unit_test (a_reused_descriptor_is_left_alone),
    cmocka_unit_test (a_closed_standard_stream_stays_closed),
    cmocka_unit_test (locked_memory_does_not_fill_the_feed),
    cmocka_unit_test (a_file_size_limit_does_not_kill),
    cmocka_unit_test (secrets_stay_out),
    cmocka_unit_test (an_error_outlasts_its_pipeline),
    cmocka_unit_test (lost_packets_count_as_drops),
    cmocka_unit_test (a_sinks_latency_is_known_after_an_attach),
    cmocka_unit_test (a_sinks_last_drops_are_counted),
    cmocka_unit_test (counters_flow_past_a_stuck_lock),
    cmocka_unit_test (sampled_time_goes_to_the_right_block),
  };

  g_setenv ("G_DEBUG", "fatal-criticals", TRUE);
  return cmocka_run_group_tests (tests, NULL, NULL);
}
