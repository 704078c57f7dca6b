/* Where the time goes: computing, waiting, queueing and latency. */
#include "support/cases.h"

#include <math.h>
#include <string.h>

#define median(name, path) pt_run_median (run, name, path)

static void
assert_keeps_up (const PtRun *run)
{
  assert_between (median ("src", "out_per_s"), 27, 33);
  assert_between (median ("q", "out_per_s"), 27, 33);
  assert_between (median ("slow", "out_per_s"), 27, 33);
  assert_between (median ("sink", "in_per_s"), 27, 33);
  assert_between (median ("sink", "inputs.0.gap_ms"), 30, 37);
  assert_between (median ("sink", "inputs.0.jitter_ms"), 0, 33);
  assert_between (median ("slow", "latency_ms.p50"), 9, 34);
  assert_between (median ("sink", "end_to_end_ms.p50"), 9, 150);
  assert_between (median ("q", "queue.buffers"), 0, 3);
  assert_string_equal (pt_case_verdict (run, -1), "");
}

static void
a_sleeper_waits (void **state)
{
  g_autoptr (PtRun) run =
      pt_case_run (5, PT_CASE_LAUNCH PT_CASE_SRC
                   " ! queue name=q ! identity name=slow sleep-time=10000 ! " PT_CASE_SINK);

  assert_keeps_up (run);
  assert_between (median ("slow", "wait_pct"), 22, 50);
  assert_between (median ("slow", "cpu_pct"), 0, 3);
  assert_between (median ("q", "wait_pct"), 0, 1);
}

static void
a_spinner_computes (void **state)
{
  g_autoptr (PtRun) run =
      pt_case_run (5, PT_CASE_LAUNCH PT_CASE_SRC
                   " ! queue name=q ! ptspin name=slow cpu-us=10000 ! " PT_CASE_SINK);

  /* On a loaded machine it may not get the third of a core that it needs. */
  assert_between (median ("slow", "cpu_pct") / median ("slow", "out_per_s"), 0.8, 1.25);
  assert_between (median ("slow", "wait_pct"), 0, 10);
  assert_between (median ("q", "cpu_pct"), 0, 3);
  if (median ("slow", "runqueue_pct") < 20)
    assert_keeps_up (run);
}

static void
a_busy_source_has_the_cpu (void **state)
{
  g_autoptr (PtRun) run = pt_case_run (
      0, PT_CASE_LAUNCH "videotestsrc name=src pattern=snow num-buffers=600 ! " PT_CASE_SINK);
  double source_ns = pt_case_last (run, "src", "cpu_ns");

  assert_between (pt_case_last (run, "sink", "buffers"), 600, 600);
  assert_between (source_ns, 1e7, 6e10);
  assert_between (pt_case_last (run, "sink", "cpu_ns") / source_ns, 0, 0.15);
}

static void
a_leaky_queue_drops_what_the_bottleneck_leaves (void **state)
{
  g_autoptr (PtRun) run = pt_case_run (7, PT_CASE_LAUNCH PT_CASE_SRC
                                       " ! queue name=q max-size-buffers=5 leaky=downstream"
                                       " ! identity name=slow sleep-time=100000 ! " PT_CASE_SINK);

  assert_between (median ("q", "in_per_s"), 27, 33);
  assert_between (median ("q", "out_per_s"), 8, 10.5);
  assert_between (median ("q", "dropped_per_s"), 16, 25);
  assert_between (median ("q", "queue.fill_pct"), 79, 100);
  assert_between (pt_case_last (run, "q", "dropped"), 25, 90);
  assert_true (g_str_has_prefix (pt_case_verdict (run, -1), "bottleneck slow: slow passes"));
  assert_contains (pt_case_verdict (run, -1), "on each, and q drops the rest");
  assert_contains (pt_case_verdict (run, -1), "\ndrops q:");
}

static void
a_slow_branch_holds_up_the_whole_tee (void **state)
{
  g_autoptr (PtRun) run = pt_case_run (8, PT_CASE_LAUNCH PT_CASE_SRC
                                       " ! tee name=t ! queue name=q max-size-buffers=5"
                                       " ! identity name=slow sleep-time=100000 ! " PT_CASE_SINK
                                       " t. ! queue ! fakesink name=fast sync=false");
  const char *verdict = pt_case_verdict (run, -1);

  assert_between (median ("src", "out_per_s"), 8, 10.5);
  assert_between (median ("sink", "in_per_s"), 8, 10.5);
  assert_between (median ("fast", "in_per_s"), 8, 10.5);
  assert_between (pt_case_last (run, "q", "latency_ms.p50"), 480, 800);
  assert_between (median ("t", "blocked_pct"), 70, 101);
  assert_between (median ("t", "wait_pct"), 0, 10);
  assert_true (g_str_has_prefix (verdict, "bottleneck slow:"));
  assert_string_equal (strchr (verdict, '\n'), "\n");
}

/* Both codecs work on threads of their own. tests/bench/bench_accuracy.py compares with perf. */
static void
codecs_own_their_workers (void **state)
{
  g_autoptr (PtRun) run =
      pt_case_run (0, PT_CASE_LAUNCH
                   "videotestsrc name=src pattern=snow num-buffers=60 ! video/x-raw,format=I420"
                   " ! x264enc name=enc threads=2 bitrate=8000"
                   " ! avdec_h264 name=dec max-threads=2 ! " PT_CASE_SINK);
  double process_ns = pt_json_number (pt_run_snapshot (run, -1), "processes.0.cpu_ns");

  assert_between (pt_case_last (run, "sink", "buffers"), 60, 60);
  assert_between (pt_case_last (run, "enc", "cpu_ns") / process_ns, 0.45, 0.97);
  assert_between (pt_case_last (run, "dec", "cpu_ns") / process_ns, 0.03, 0.4);
}

static void
an_encoders_latency_includes_its_lookahead (void **state)
{
  g_autoptr (PtRun) run =
      pt_case_run (0, "'" PT_TEST_BUILT ("probed") "' 4 '" PT_CASE_SRC
                                                   " ! x264enc name=enc threads=2 ! " PT_CASE_SINK
                                                   "' enc.sink:enc.src");

  assert_contains (run->err, "probe enc.sink:enc.src ");

  double probed_ms = g_ascii_strtod (strstr (run->err, "enc.src ") + strlen ("enc.src "), NULL);

  assert_between (probed_ms, 1000, 2500);
  assert_between (median ("enc", "latency_ms.p50"), 0.85 * probed_ms, 1.15 * probed_ms);
  assert_between (median ("sink", "end_to_end_ms.p50"), 0.85 * probed_ms, 1.15 * probed_ms);
  assert_string_equal (pt_case_verdict (run, -1), "");
}

static void
assert_both_inputs_are_measured (const char *encoder, const char *mixer)
{
  g_autoptr (PtRun) run = pt_case_run (
      6,
      PT_CASE_LAUNCH "%s name=mix ! " PT_CASE_SINK " " PT_CASE_SRC " ! %s ! queue ! mix."
                     " videotestsrc is-live=true ! video/x-raw,format=I420,width=64,height=48,"
                     "framerate=10/1 ! %s ! queue ! mix.",
      mixer, encoder, encoder);
  double first = median ("mix", "inputs.0.per_s"), second = median ("mix", "inputs.1.per_s");

  assert_between (fmax (first, second), 25, 35);
  assert_between (fmin (first, second), 8.5, 11.5);
  assert_between (median ("mix", "in_per_s"), 34, 46);
  assert_between (median ("mix", "inputs.0.latency_ms.p50"), 0, 500);
  assert_between (median ("mix", "inputs.1.latency_ms.p50"), 0, 500);
  assert_string_equal (pt_case_verdict (run, -1), "");
}

static void
mixers_and_muxers_have_figures_for_each_input (void **state)
{
  assert_both_inputs_are_measured ("identity", "compositor");
  assert_both_inputs_are_measured ("jpegenc", "matroskamux");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (a_sleeper_waits),
    cmocka_unit_test (a_spinner_computes),
    cmocka_unit_test (a_busy_source_has_the_cpu),
    cmocka_unit_test (a_leaky_queue_drops_what_the_bottleneck_leaves),
    cmocka_unit_test (a_slow_branch_holds_up_the_whole_tee),
    cmocka_unit_test (codecs_own_their_workers),
    cmocka_unit_test (an_encoders_latency_includes_its_lookahead),
    cmocka_unit_test (mixers_and_muxers_have_figures_for_each_input),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
