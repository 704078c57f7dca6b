#include "model/findings/findings.h"
#include "support/scene.h"

#include <string.h>

/* A healthy camera: src ! q ! conv ! enc ! sink. */
#define CAMERA                                                                                     \
  "pipe bin;"                                                                                      \
  "src source live pacer tid=1 cpu_pct=1 wait_pct=99 out_per_s=30 nominal_per_s=30;"               \
  "q queue tid=1 tid=2 cpu_pct=0 wait_pct=0 blocked_pct=20 in_per_s=30 out_per_s=30 "              \
  "nominal_per_s=30;"                                                                              \
  "conv tid=2 cpu_pct=2 wait_pct=0 blocked_pct=18 in_per_s=30 out_per_s=30 nominal_per_s=30;"      \
  "enc tid=2 cpu_pct=18 wait_pct=0 blocked_pct=0 in_per_s=30 out_per_s=30 nominal_per_s=30;"       \
  "sink sink tid=2 cpu_pct=0 wait_pct=0 in_per_s=30;"                                              \
  "src>q; q>conv caps=video/x-raw; conv>enc caps=video/x-raw; enc>sink caps=video/x-h264;"         \
  "@1 drives=src; @2 drives=q;"
/* The same at a third of its rate; a test adds the cause. */
#define SLOW_CAMERA                                                                                \
  CAMERA "src out_per_s=10; q in_per_s=10 out_per_s=10 blocked_pct=100;"                           \
         "conv in_per_s=10 out_per_s=10 blocked_pct=98; enc in_per_s=10 out_per_s=10 cpu_pct=0;"   \
         "sink in_per_s=10;"
#define STOPPED_CAMERA                                                                             \
  CAMERA                                                                                           \
  "src out_per_s=0 silent_s=3; q in_per_s=0 out_per_s=0 silent_s=3;"                               \
  "conv in_per_s=0 out_per_s=0 silent_s=3; enc in_per_s=0 out_per_s=0 silent_s=3 cpu_pct=0;"       \
  "sink in_per_s=0 silent_s=3;"
#define FORK                                                                                       \
  "pipe bin state=READY pending=PLAYING; src source state=PAUSED silent_s=3;"                      \
  "t state=PAUSED silent_s=3; a sink state=PAUSED silent_s=3;"                                     \
  "b sink state=READY pending=PAUSED; src>t; t>b;"
#define RADIO                                                                                      \
  "src source cpu_pct=2 out_per_s=960000; throttle pacer cpu_pct=1 in_per_s=960000;"               \
  "filter cpu_pct=9 in_per_s=960000; python cpu_pct=0.3 in_per_s=48000; sink sink in_per_s=48000;" \
  "src>throttle fill_pct=100;"
#define RADIO_FILLS(a, b)                                                                          \
  "throttle>filter fill_pct=" a "; filter>python fill_pct=" b "; python>sink fill_pct=0;"

static PtHistory history;

static int
forget (void **state)
{
  pt_history_clear (&history);
  return 0;
}

static const char *
play (PtProcessKind kind, int count, double interval_s, const char *scene)
{
  for (int i = 0; i < count; i++)
    pt_scene_push (&history, pt_scene (kind, interval_s, scene));
  return pt_scene_verdict (&history);
}

static const char *
then (const char *scene)
{
  return play (PT_KIND_GSTREAMER, 1, 1, scene);
}

static const char *
judge (const char *scene)
{
  pt_history_clear (&history);
  return play (PT_KIND_GSTREAMER, 3, 1, scene);
}

static const char *
judge_radio (const char *scene)
{
  pt_history_clear (&history);
  return play (PT_KIND_GNURADIO, 3, 1, scene);
}

static void
healthy_pipelines_have_no_findings (void **state)
{
  static const char *const scenes[] = {
    "",
    CAMERA,
    /* Busy, and keeping up. */
    CAMERA "enc cpu_pct=95",
    /* Playback: a full queue before a sink that waits for its clock. */
    CAMERA "q queue.fill_pct=100; enc blocked_pct=80;"
           "sink pacer wait_pct=80 age_ms=-25 reported_latency_ms=0",
    /* A file converted faster than real time. */
    CAMERA "q out_per_s=200; conv out_per_s=200; enc cpu_pct=98 in_per_s=200 out_per_s=200",
    /* Paused, and ended. */
    STOPPED_CAMERA "pipe state=PAUSED; sink state=PAUSED wait_pct=100; @3 inside=sink inside_s=60",
    STOPPED_CAMERA "src eos; sink eos; @3 inside=sink inside_s=60",
    CAMERA "conv type=videorate dropped_per_s=20",
    /* A picture every ten seconds. */
    STOPPED_CAMERA "src nominal_per_s=0.1; @3 inside=src inside_s=9",
    /* A source that speaks now and then, beside a stream that flows. */
    CAMERA "rtcp source live silent_s=8; @3 drives=rtcp inside=rtcp inside_s=8",
    /* A sink that keeps to the latency of another branch. */
    CAMERA "sink pacer wait_pct=5 age_ms=1500 reported_latency_ms=33;"
           "other sink pacer reported_latency_ms=1520",
    /* A thread of its own that waits for input. */
    "jitter tid=1 tid=2 cpu_pct=1 wait_pct=99 in_per_s=50 out_per_s=50;"
    "src source blocked_pct=1; src>jitter; @2 drives=jitter",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++) {
    if (*judge (scenes[i]))
      fail_msg ("scene %zu has %s", i, pt_scene_verdict (&history));
  }
}

static void
bottleneck_says_how_it_spends_its_time (void **state)
{
  assert_contains (judge (SLOW_CAMERA "enc wait_pct=98"),
                   "bottleneck: enc passes 10 of 30 frames/s: it waits 98 ms on each (Find");
  assert_contains (judge (SLOW_CAMERA "enc cpu_pct=98"),
                   "bottleneck: enc passes 10 of 30 frames/s: it is CPU-bound (Profile enc");
  assert_contains (judge (SLOW_CAMERA "enc cpu_pct=190 worker_cpu_pct=185 wait_pct=93"),
                   "it is CPU-bound");
  assert_contains (judge (SLOW_CAMERA "enc cpu_pct=15 runqueue_pct=83"),
                   "starved: enc passes 10 of 30 frames/s: it lacks a core 83% of the time");
  assert_contains (judge (SLOW_CAMERA
                          "enc cpu_pct=40 worker_cpu_pct=40 wait_pct=60 runqueue_pct=90;"
                          "@7 works=enc cpu_pct=40 runqueue_pct=60"),
                   "it lacks a core 83% of the time");
  assert_contains (judge (CAMERA "src out_per_s=15 blocked_pct=1"),
                   "bottleneck: src gives 15 of 30 buffers/s: it waits for its input");
  /* Two threads take turns in it. */
  assert_contains (judge (SLOW_CAMERA "enc tid=3 wait_pct=50 proc_ms=99"),
                   "it waits 99 ms on each");
  assert_contains (
      judge (SLOW_CAMERA "q queue.fill_pct=100 blocked_pct=2"),
      "bottleneck: q passes 10 of 30 frames/s: it waits 98 ms on each (Look for a slow");
  assert_contains (judge ("disk source tid=1 cpu_pct=1 wait_pct=95 out_per_s=20; disk>demux;"
                          "demux tid=1 cpu_pct=1 out_per_s=15 nominal_per_s=30; @1 drives=demux"),
                   "bottleneck: disk passes 20 of 40 buffers/s: it waits 48 ms on each");
  /* With a whole core it would still be too slow. */
  assert_contains (judge (SLOW_CAMERA "enc cpu_pct=45 runqueue_pct=53"), "bottleneck: enc");
  assert_contains (judge (SLOW_CAMERA "conv cpu_pct=45; enc cpu_pct=54"),
                   "its thread is full, and it takes 55% of that (Split the thread");
  assert_contains (judge (SLOW_CAMERA "enc blocked_pct=98; sink type=appsink wait_pct=98"),
                   "bottleneck: sink passes 10 of 30 frames/s: it waits 98 ms on each (Make the");
  assert_contains (judge (SLOW_CAMERA "enc blocked_pct=98;"
                                      "sink pacer wait_pct=98 age_ms=900 reported_latency_ms=33"),
                   "bottleneck: sink");
}

static void
losses_follow_their_cause (void **state)
{
  assert_string_equal (
      judge (SLOW_CAMERA "q leaky in_per_s=30 dropped_per_s=20; enc cpu_pct=98"),
      "bottleneck: enc passes 10 of 30 frames/s: it is CPU-bound, and q drops the rest (Profile "
      "enc; give it less data, cheaper settings or more threads)\n"
      "drops: q drops 20 of 30 frames/s: it is leaky, and runs full (Speed up the blocks after it; "
      "if its input comes in bursts, enlarge it)\n");
  assert_true (g_str_has_prefix (judge (CAMERA "conv dropped_per_s=9; sink pacer dropped_per_s=6"),
                                 "late: sink drops 6 of 30 frames/s: they come too late"));
  assert_contains (judge (CAMERA "sink pacer age_ms=233 reported_latency_ms=33"),
                   "late: sink gets its frames at least 200 ms late");
}

static void
stalls_name_their_origin (void **state)
{
  const char *verdict = judge (STOPPED_CAMERA "enc wait_pct=100;"
                                              "@3 inside=q inside_s=3; @4 inside=enc inside_s=3.4");

  assert_true (g_str_has_prefix (verdict, "stall: enc has held thread t4 for 3 s"));
  assert_int_equal (history.snapshots[0]->findings->len, 1);
  assert_contains (judge (STOPPED_CAMERA "@3 inside=src inside_s=130"),
                   "stall: src has produced nothing for 2.2 min");
  assert_contains (judge (STOPPED_CAMERA "@3 inside=q inside_s=3"), "Look for a blocked pad");
  assert_contains (
      judge (STOPPED_CAMERA "sink pacer type=appsink nominal_per_s=30; @3 inside=sink inside_s=3"),
      "stall: sink has held thread t3 for 3 s (Make the application take its buffers");
  assert_string_equal (judge (SLOW_CAMERA "enc wait_pct=98; @3 inside=enc inside_s=0.9"), "");
  assert_string_equal (judge (FORK "t>a; @1 inside=a inside_s=3"),
                       "stall: a has held thread t1 in preroll for 3 s, and b gets nothing; the "
                       "change to PLAYING is pending (Put a queue on each branch of t)\n");
  assert_contains (judge (FORK "q queue queue.fill_pct=100; t>q; q>a; @1 inside=a inside_s=3"),
                   "Enlarge q, or cut the latency on the way to b");
  assert_contains (judge (FORK "c sink state=PAUSED; q queue; t>q; q>c; t>a;"
                               "@1 inside=c inside_s=4; @2 inside=a inside_s=3"),
                   "stall: a has held");
  assert_string_equal (judge (FORK), "");
  assert_contains (then (FORK), "stall: b has waited 3 s for its first buffer");
}

static void
an_error_comes_first_and_at_once (void **state)
{
  assert_contains (then (CAMERA "src 'error=No such device'"), "error: src failed: No such device");
  assert_true (g_str_has_prefix (judge (SLOW_CAMERA "enc cpu_pct=98; sink error=Full"), "error:"));
  assert_true (g_str_has_prefix (
      judge (CAMERA "src 'error=streaming stopped, reason error'; sink error=Full"),
      "error: sink failed: Full"));
}

static void
a_finding_does_not_flicker (void **state)
{
  judge (CAMERA);
  assert_string_equal (then (SLOW_CAMERA "enc cpu_pct=98"), "");
  assert_string_equal (then (CAMERA), "");

  judge (SLOW_CAMERA "conv cpu_pct=48; enc cpu_pct=50");
  for (int i = 0; i < 6; i++) {
    assert_contains (then (i % 2 ? SLOW_CAMERA "conv cpu_pct=43; enc cpu_pct=37"
                                 : SLOW_CAMERA "conv cpu_pct=50; enc cpu_pct=47"),
                     "bottleneck: enc");
  }
  assert_string_equal (play (PT_KIND_GSTREAMER, 3, 1, CAMERA), "");

  for (int i = 0; i < 12; i++)
    assert_contains (then (i % 4 ? CAMERA "q dropped_per_s=0" : CAMERA "q leaky dropped_per_s=9"),
                     "drops: q");
  assert_string_equal (play (PT_KIND_GSTREAMER, 3, 1, CAMERA "q dropped_per_s=0"), "");
}

static void
any_interval_gives_the_verdict (void **state)
{
  static const struct {
    double interval_s;
    int needed;
  } runs[] = { { 0.05, 8 }, { 0.25, 6 }, { 0.5, 3 }, { 1, 2 }, { 60, 1 } };

  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++) {
    const char *scene = SLOW_CAMERA "enc cpu_pct=98";

    pt_history_clear (&history);
    if (runs[i].needed > 1)
      assert_string_equal (play (PT_KIND_GSTREAMER, runs[i].needed - 1, runs[i].interval_s, scene),
                           "");
    assert_contains (play (PT_KIND_GSTREAMER, 1, runs[i].interval_s, scene), "bottleneck: enc");
  }
}

static const char *
end_with (double interval_s, const char *scene)
{
  PtSnapshot *last = pt_scene (PT_KIND_GSTREAMER, interval_s, scene);

  last->partial = TRUE;
  pt_scene_push (&history, last);
  return pt_scene_verdict (&history);
}

static void
the_last_sliver_keeps_the_verdict (void **state)
{
  judge (SLOW_CAMERA "enc cpu_pct=98");
  assert_contains (end_with (0.01, CAMERA "enc state=gone"), "bottleneck: enc passes 10 of 30");
  judge (CAMERA);
  assert_string_equal (end_with (0.01, SLOW_CAMERA "enc cpu_pct=98"), "");
  pt_history_clear (&history);
  assert_contains (end_with (7, SLOW_CAMERA "enc cpu_pct=98 state=gone"), "bottleneck: enc");
}

static void
logs_say_only_what_they_know (void **state)
{
  assert_string_equal (judge ("a; b in_per_s=30; c out_per_s=30 proc_ms=10; a>b; b>c"), "");
  assert_string_equal (judge ("q queue out_per_s=10 proc_ms=100; x out_per_s=30 proc_ms=1500"), "");
  assert_contains (judge ("slow out_per_s=10 proc_ms=100"),
                   "bottleneck: slow limits the rate to 10 buffers/s: it takes 100 ms on each");
}

static void
radio_bottleneck_is_where_full_turns_empty (void **state)
{
  assert_string_equal (judge_radio (RADIO RADIO_FILLS ("3", "0")), "");
  assert_string_equal (judge_radio (RADIO RADIO_FILLS ("100", "99") "python pacer"), "");
  assert_true (g_str_has_prefix (
      judge_radio (RADIO RADIO_FILLS ("100", "99")),
      "bottleneck: python limits the rate to 48.0k items/s: it waits 100% of the time"));
  assert_int_equal (history.snapshots[0]->findings->len, 1);
  assert_contains (judge_radio (RADIO RADIO_FILLS ("100", "0") "filter cpu_pct=99"),
                   "bottleneck: filter limits the rate to 960k items/s: it is CPU-bound");
  assert_contains (judge_radio (RADIO RADIO_FILLS ("100", "0") "filter cpu_pct=20 runqueue_pct=79"),
                   "starved: filter");
}

static void
radio_stalls_and_backlogs (void **state)
{
#define SILENT "python in_per_s=0 silent_s=4 queue.fill_pct=100;"
  assert_contains (judge_radio (RADIO RADIO_FILLS ("100", "100") SILENT),
                   "stall: python has taken nothing from its full input for 4 s");
  assert_contains (judge_radio (RADIO RADIO_FILLS ("100", "100") SILENT "x>python fill_pct=0"),
                   "python has waited 4 s for one input, while another is full");
  assert_string_equal (judge_radio (RADIO RADIO_FILLS ("100", "100") SILENT "python eos"), "");
  assert_string_equal (
      judge_radio (RADIO RADIO_FILLS ("100", "100") SILENT "python pacer type=throttle"), "");

  assert_string_equal (judge_radio ("a>b message items=500"), "");
  play (PT_KIND_GNURADIO, 1, 1, "a>b message items=600");
  assert_contains (play (PT_KIND_GNURADIO, 1, 1, "a>b message items=700"),
                   "bottleneck: b falls behind: 700 messages wait for it");
}

static const char *
judge_hot (const char *scene)
{
  PtSnapshot *snapshot = pt_scene (PT_KIND_GSTREAMER, 2, scene);
  PtDevice *core = pt_snapshot_add_device (snapshot, PT_DEVICE_CORE, "cpu0");

  core->v[PT_DEVICE_THROTTLE_STEP] = 2;
  core->v[PT_DEVICE_FREQ_MHZ] = 600;
  core->v[PT_DEVICE_MAX_FREQ_MHZ] = 1800;
  pt_snapshot_add_device (snapshot, PT_DEVICE_THERMAL, "soc")->v[PT_DEVICE_TEMP_C] = 87;
  pt_history_clear (&history);
  pt_scene_push (&history, snapshot);
  return pt_scene_verdict (&history);
}

static void
throttling_counts_when_it_limits (void **state)
{
  assert_string_equal (judge_hot (CAMERA), "");
  assert_null (strstr (judge_hot (SLOW_CAMERA "enc wait_pct=98"), "throttled"));
  assert_contains (judge_hot (SLOW_CAMERA "enc cpu_pct=98"),
                   "throttled: cpu0 is throttled to 600 of 1800 MHz at 87 C, which slows enc");
  assert_contains (judge_hot ("@7 cpu_pct=99"), "which slows t7");
}

/* Loops, missing blocks and absurd values, as a damaged recording may hold. */
static void
any_snapshot_gives_whole_sentences (void **state)
{
  static const double values[] = { NAN, NAN, 0, 0, 0.5, 3, 30, 95, 100, 1e15, -1 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint findings = 0;

#define ANY(count) g_rand_int_range (random, 0, count)
  for (int round = 0; round < 3000; round++) {
    PtSnapshot *snapshot = pt_scene (round / 20 % PT_N_KINDS, 0.5 + ANY (3), "a; b; c; d; e; f");

    PT_EACH (PtBlock, block, snapshot->blocks) {
      PtThread *thread = pt_snapshot_add_thread (snapshot, block->pid, (int) block->id, "thread");

      thread->inside = ANY (30);
      thread->v[PT_THREAD_INSIDE_S] = values[ANY (G_N_ELEMENTS (values))];
      block->parent = ANY (8);
      block->roles = 1U << ANY (2 * PT_N_ROLES) & ((1U << PT_N_ROLES) - 1);
      block->pending = ANY (9) ? NULL : "PAUSED";
      pt_block_add_tid (block, ANY (3));
      for (int metric = 0; metric < PT_N_BLOCK_METRICS; metric++)
        block->v[metric] = values[ANY (G_N_ELEMENTS (values))];
      pt_snapshot_add_link (snapshot, ANY (8), ANY (8))->v[PT_LINK_FILL_PCT] = ANY (100);
    }
    pt_scene_push (&history, snapshot);
    findings += snapshot->findings->len;
    if (g_regex_match_simple ("\\b(nan|inf|null)\\b| - ", pt_scene_verdict (&history), 0, 0))
      fail_msg ("round %d: %s", round, pt_scene_verdict (&history));
  }
  assert_true (findings > 1000);
}

static void
a_deadlock_on_the_way_to_null_blames_a_callback (void **state)
{
#define STOPPING STOPPED_CAMERA "pipe pending=NULL; sink pacer type=appsink pending=PAUSED;"
  assert_contains (judge (STOPPING "@2 inside=sink inside_s=3"),
                   "sink has held thread t2 for 3 s; the change to NULL is pending (Look for a "
                   "callback");
  assert_contains (judge (STOPPING), "sink has not stopped after 3 s");
}

static void
a_queue_is_not_blamed_for_a_slow_block_after_it (void **state)
{
  judge (CAMERA "enc proc_ms=1500");
  assert_null (
      strstr (then (STOPPED_CAMERA "@1 inside=q inside_s=2.5; @2 inside=enc inside_s=3"), "stall"));
  assert_contains (then (STOPPED_CAMERA "@1 inside=q inside_s=4.5; @2 inside=enc inside_s=5"),
                   "stall: enc has held");
}

static void
a_sink_that_hung_before_the_attach_is_named (void **state)
{
#define HUNG(source, seconds)                                                                      \
  "pipe bin; src source silent_s=3 " source "; q queue silent_s=3; sink sink pacer type=appsink "  \
  "silent_s=3; src>q; q>sink; @1 inside=q inside_s=" seconds "; @2 inside=sink inside_s=" seconds
  assert_contains (judge (HUNG ("live", "3")), "stall: sink has held thread t2 for 3 s");
  assert_string_equal (judge (HUNG ("", "3")), "");
  assert_contains (judge (HUNG ("", "11")), "stall: sink has waited 11 s");
}

/* Plays six seconds of an appsink that gets 6 MB/s, while the process's memory goes through @mb.
 * @setting is a property that it has, or NULL. */
static const char *
judge_appsink (const char *setting, const char *more, const double mb[6])
{
  g_autofree char *scene = g_strconcat (CAMERA "sink type=appsink in_bytes_per_s=6e6;", more, NULL);

  pt_history_clear (&history);
  for (int i = 0; i < 6; i++) {
    PtSnapshot *snapshot = pt_scene (PT_KIND_GSTREAMER, 1, scene);
    PtBlock *sink = &g_array_index (snapshot->blocks, PtBlock, 5);

    g_array_index (snapshot->processes, PtProcess, 0).v[PT_PROCESS_RSS_BYTES] = 1e6 * mb[i];
    PT_EACH (PtBlock, block, snapshot->blocks)
      block->v[PT_BLOCK_QUEUE_BYTES] *= mb[i];
    if (setting)
      pt_block_add_property (snapshot, sink, "max-buffers", "1");
    if (setting)
      pt_block_add_property (snapshot, sink, setting, "true");
    pt_scene_push (&history, snapshot);
  }
  return pt_scene_verdict (&history);
}

static void
an_appsink_that_piles_up_shows_in_memory (void **state)
{
  static const double steady[] = { 30, 34, 38, 42, 46, 50 };
  static const double innocent[][6] = {
    { 30, 30, 30, 30, 30, 30 },           { 30, 36, 42, 42, 42, 42 },
    { 30, 30, 30, 45, 45, 46 },           { 30, 80, 130, 180, 230, 280 },
    { 30, 30.1, 30.2, 30.3, 30.4, 30.5 }, { NAN, NAN, NAN, NAN, NAN, NAN },
  };

  assert_contains (judge_appsink (NULL, "", steady), "bottleneck: sink probably piles up frames");
  assert_contains (judge_appsink (NULL, "sink queue.bytes=1e6", steady), "sink piles up frames");
  assert_string_equal (judge_appsink (NULL, "sink queue.bytes=0", steady), "");
  assert_string_equal (judge_appsink (NULL, "q queue.bytes=1e6", steady), "");
  assert_string_equal (judge_appsink ("emit-signals", "", steady), "");
  for (gsize i = 0; i < G_N_ELEMENTS (innocent); i++)
    assert_string_equal (judge_appsink (NULL, "", innocent[i]), "");
}

static void
uncounted_drops_are_no_clean_bill (void **state)
{
  static const double flat[6] = { 0 };

  judge_appsink ("drop", "", flat);
  assert_contains (g_array_index (history.snapshots[0]->processes, PtProcess, 0).note,
                   "What sink drops is not counted");
  judge_appsink ("drop", "sink dropped_per_s=0", flat);
  assert_null (g_array_index (history.snapshots[0]->processes, PtProcess, 0).note);
}

static void
lost_packets_count_among_those_that_were_sent (void **state)
{
  assert_contains (judge ("j type=rtpjitterbuffer in_per_s=40 out_per_s=40 dropped_per_s=60"),
                   "drops: j drops 60 of 100 buffers/s: they are lost or late (Raise udpsrc");
}

static void
assert_all_clear (const char *scene, const char *expected)
{
  g_autoptr (PtSnapshot) snapshot = pt_scene (PT_KIND_GSTREAMER, 1, scene);
  g_autofree char *text = pt_findings_all_clear (snapshot);

  assert_string_equal (text, expected);
}

static void
the_all_clear_names_a_block_with_little_to_spare (void **state)
{
  assert_all_clear (CAMERA, "No fault found.");
  assert_all_clear (CAMERA "conv cpu_pct=70; enc cpu_pct=93",
                    "No fault found. The busiest block is enc, at 93% of a core.");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test_teardown (healthy_pipelines_have_no_findings, forget),
    cmocka_unit_test_teardown (bottleneck_says_how_it_spends_its_time, forget),
    cmocka_unit_test_teardown (losses_follow_their_cause, forget),
    cmocka_unit_test_teardown (an_appsink_that_piles_up_shows_in_memory, forget),
    cmocka_unit_test_teardown (uncounted_drops_are_no_clean_bill, forget),
    cmocka_unit_test_teardown (lost_packets_count_among_those_that_were_sent, forget),
    cmocka_unit_test (the_all_clear_names_a_block_with_little_to_spare),
    cmocka_unit_test_teardown (a_deadlock_on_the_way_to_null_blames_a_callback, forget),
    cmocka_unit_test_teardown (a_queue_is_not_blamed_for_a_slow_block_after_it, forget),
    cmocka_unit_test_teardown (a_sink_that_hung_before_the_attach_is_named, forget),
    cmocka_unit_test_teardown (stalls_name_their_origin, forget),
    cmocka_unit_test_teardown (an_error_comes_first_and_at_once, forget),
    cmocka_unit_test_teardown (a_finding_does_not_flicker, forget),
    cmocka_unit_test_teardown (any_interval_gives_the_verdict, forget),
    cmocka_unit_test_teardown (the_last_sliver_keeps_the_verdict, forget),
    cmocka_unit_test_teardown (logs_say_only_what_they_know, forget),
    cmocka_unit_test_teardown (radio_bottleneck_is_where_full_turns_empty, forget),
    cmocka_unit_test_teardown (radio_stalls_and_backlogs, forget),
    cmocka_unit_test_teardown (throttling_counts_when_it_limits, forget),
    cmocka_unit_test_teardown (any_snapshot_gives_whole_sentences, forget),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
