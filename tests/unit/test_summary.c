/* Whole-run figures from snapshots. */
#include "export/report.h"
#include "model/summary.h"
#include "support/recordings.h"
#include "support/scene.h"

#include <stdlib.h>

#define assert_close(value, wanted)                                                                \
  assert_between (value, (wanted) * (1 - 1e-9), (wanted) * (1 + 1e-9))

static PtSnapshot *
new_snapshot (double time_s, double interval_s)
{
  PtSnapshot *snapshot = pt_snapshot_new ();

  snapshot->time_s = time_s;
  snapshot->interval_s = interval_s;
  pt_snapshot_add_process (snapshot, 7, "app");
  return snapshot;
}

static void
test_means_totals_and_settings (void **state)
{
  static const struct {
    double time_s, interval_s, cpu_pct, per_s, proc_ms, buffers, limit, silent_s;
  } steps[] = { { 1, 1, 10, 100, 10, 100, 5, NAN },
                { 2, 1, 40, 1, 1000, 101, 8, 0.5 },
                { 2.5, 0.5, 100, NAN, NAN, NAN, NAN, NAN } };
  g_autoptr (PtSummary) summary = pt_summary_new ();

  assert_null (pt_summary_result (summary));
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (PtSnapshot) snapshot = new_snapshot (steps[i].time_s, steps[i].interval_s);
    PtBlock *block = pt_snapshot_add_block (snapshot, 7, 1, "enc", "x264enc");

    block->v[PT_BLOCK_CPU_PCT] = steps[i].cpu_pct;
    block->v[PT_BLOCK_IN_PER_S] = steps[i].per_s;
    block->v[PT_BLOCK_PROC_MS] = steps[i].proc_ms;
    block->v[PT_BLOCK_BUFFERS] = steps[i].buffers;
    block->v[PT_BLOCK_QUEUE_MAX_BUFFERS] = steps[i].limit;
    block->v[PT_BLOCK_SILENT_S] = steps[i].silent_s;
    block->v[PT_BLOCK_QUEUE_FILL_PCT] = i == 0 ? 20 : 90;
    block->stale = i == 0 ? 0 : PT_METRIC_BIT (PT_BLOCK_QUEUE_FILL_PCT);
    block->error = i == 1 ? "broke" : NULL;
    block->pending = i == 0 ? "PLAYING" : NULL;
    pt_summary_add (summary, snapshot);
  }

  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);
  const PtBlock *block = pt_snapshot_find_block (whole, 1);

  assert_close (whole->interval_s, 2.5);
  assert_close (block->v[PT_BLOCK_CPU_PCT], 40);
  assert_close (block->v[PT_BLOCK_IN_PER_S], 50.5);
  assert_close (block->v[PT_BLOCK_PROC_MS], 2000.0 / 101);
  assert_close (block->v[PT_BLOCK_BUFFERS], 101);
  assert_close (block->v[PT_BLOCK_QUEUE_MAX_BUFFERS], 8);
  assert_close (block->v[PT_BLOCK_QUEUE_FILL_PCT], 20);
  assert_false (pt_known (block->v[PT_BLOCK_SILENT_S]));
  assert_false (pt_known (block->v[PT_BLOCK_DROPPED]));
  assert_string_equal (block->error, "broke");
  assert_null (block->pending);
}

static void
test_cpu_adds_up_as_blocks_come_and_go (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (PtSummary) summary = pt_summary_new ();
  double time_s = 0, sum = 0;

  for (guint i = 0; i < 100; i++) {
    double interval_s = g_rand_double_range (rand, 0.1, 2);
    g_autoptr (PtSnapshot) snapshot = new_snapshot (time_s += interval_s, interval_s);
    double *process = pt_snapshot_find_process (snapshot, 7)->v;

    process[PT_PROCESS_CPU_PCT] = process[PT_PROCESS_UNATTRIBUTED_CPU_PCT] = g_rand_double (rand);
    for (PtBlockId id = 1 + i / 3; id < 6 + i / 2; id++)
      process[PT_PROCESS_CPU_PCT] +=
          pt_snapshot_add_block (snapshot, 7, id, "b", "t")->v[PT_BLOCK_CPU_PCT] =
              50 * g_rand_double (rand);
    pt_summary_add (summary, snapshot);
  }

  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);
  const double *process = pt_snapshot_find_process (whole, 7)->v;

  PT_EACH (PtBlock, block, whole->blocks)
    sum += block->v[PT_BLOCK_CPU_PCT];
  assert_close (sum + process[PT_PROCESS_UNATTRIBUTED_CPU_PCT], process[PT_PROCESS_CPU_PCT]);
}

static int
rising (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
test_percentiles_are_those_of_all_samples (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_autoptr (PtSummary) summary = pt_summary_new ();
  double samples[2000];

  for (guint i = 0; i < 20; i++) {
    g_autoptr (PtSnapshot) snapshot = new_snapshot (i + 1, 1);
    PtBlock *block = pt_snapshot_add_block (snapshot, 7, 1, "q", "queue");
    PtInput *input = pt_block_add_input (snapshot, block, "sink");
    double *own = samples + 100 * i, longest = 0;

    for (guint k = 0; k < 100; k++) {
      own[k] = g_rand_double_range (rand, 2, i % 5 ? 10 : 900);
      longest = MAX (longest, own[k]);
      pt_histogram_add (&block->latency, own[k], 1);
    }
    pt_histogram_percentiles (block->latency, &block->v[PT_BLOCK_LATENCY_P50]);
    pt_histogram_percentiles (block->latency, &input->v[PT_INPUT_LATENCY_P50]);
    block->v[PT_BLOCK_LATENCY_MAX] = longest;
    pt_summary_add (summary, snapshot);
  }
  qsort (samples, G_N_ELEMENTS (samples), sizeof (double), rising);

  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);
  const PtBlock *block = pt_snapshot_find_block (whole, 1);

  assert_between (block->v[PT_BLOCK_LATENCY_P50] / samples[999], 0.955, 1.045);
  assert_between (block->v[PT_BLOCK_LATENCY_P99] / samples[1979], 0.955, 1.045);
  assert_true (block->v[PT_BLOCK_LATENCY_MAX] == samples[1999]);
  /* An input has no histogram, and a mean of medians would be wrong. */
  assert_false (pt_known (g_array_index (block->inputs, PtInput, 0).v[PT_INPUT_LATENCY_P50]));
}

static void
test_a_late_start_leaves_out_what_came_before (void **state)
{
  g_autoptr (PtSummary) summary = pt_summary_new ();

  for (int second = 101; second <= 110; second++) {
    g_autoptr (PtSnapshot) snapshot = new_snapshot (second, 1);
    PtBlock *block = pt_snapshot_add_block (snapshot, 7, 1, "src", "t");

    block->v[PT_BLOCK_OUT_PER_S] = 30;
    block->v[PT_BLOCK_BUFFERS] = 30 * second;
    block->v[PT_BLOCK_CPU_PCT] = 50;
    block->v[PT_BLOCK_CPU_NS] = 5e8 * second;
    pt_summary_add (summary, snapshot);
  }

  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);
  const PtBlock *block = pt_snapshot_find_block (whole, 1);

  assert_close (block->v[PT_BLOCK_BUFFERS], 300);
  assert_close (block->v[PT_BLOCK_CPU_NS], 5e9);
  assert_true (block->estimated & PT_METRIC_BIT (PT_BLOCK_BUFFERS));
}

static void
test_findings_go_by_how_long_they_held (void **state)
{
  g_autoptr (PtSummary) summary = pt_summary_new ();

  for (int second = 1; second <= 10; second++) {
    g_autoptr (PtSnapshot) snapshot = new_snapshot (second, 1);

    if (second == 9)
      pt_snapshot_add_finding (snapshot, PT_FINDING_ERROR, 1, "broke");
    if (second == 2)
      pt_snapshot_add_finding (snapshot, PT_FINDING_STALL, 1, "stuck");
    if (second > 3)
      pt_snapshot_add_finding (snapshot, PT_FINDING_DROPS, 2,
                               pt_snapshot_printf (snapshot, "drops %d", second));
    pt_snapshot_add_event (snapshot, 1, "warning");
    pt_summary_add (summary, snapshot);
  }

  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);

  assert_int_equal (whole->findings->len, 3);
  assert_string_equal (g_array_index (whole->findings, PtFinding, 0).text, "broke");
  assert_string_equal (g_array_index (whole->findings, PtFinding, 1).text,
                       "drops 10 (for 7.0 of 10.0 s)");
  assert_string_equal (g_array_index (whole->findings, PtFinding, 2).text,
                       "stuck (for 1.0 of 10.0 s)");
  assert_string_equal (g_array_index (whole->events, PtEvent, 0).text, "warning (10 times)");
}

static void
test_churn_is_bounded_and_keeps_the_costly (void **state)
{
  g_autoptr (PtSummary) summary = pt_summary_new ();
  PtBlockId id = 0;

  for (int second = 1; second <= 200; second++) {
    g_autoptr (PtSnapshot) snapshot = new_snapshot (second, 1);

    for (guint i = 0; i < 100; i++, id++) {
      PtBlock *block = pt_snapshot_add_block (snapshot, 7, id + 1, "b", "t");

      block->v[PT_BLOCK_CPU_PCT] = id == 150 ? 90 : 0.1;
      block->parent = i > 0 ? id : PT_NO_BLOCK;
      pt_snapshot_add_thread (snapshot, 7, (int) id + 1, "t")->v[PT_THREAD_CPU_PCT] = 0.1;
      pt_snapshot_add_link (snapshot, id, id + 1);
      pt_snapshot_add_event (snapshot, PT_NO_BLOCK, pt_snapshot_printf (snapshot, "%u", id));
    }
    pt_summary_add (summary, snapshot);
  }

  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);

  assert_in_range (whole->blocks->len, 2000, 4100);
  assert_in_range (whole->threads->len, 2000, 4100);
  assert_in_range (whole->events->len, 100, 104);
  assert_non_null (pt_snapshot_find_block (whole, 151));
  assert_contains (g_array_index (whole->events, PtEvent, whole->events->len - 1).text,
                   "more blocks came and went");
  PT_EACH (PtBlock, block, whole->blocks)
    assert_true (!block->parent || pt_snapshot_find_block (whole, block->parent));
}

/* So a command that is shorter than an interval is reported exactly. */
static void
test_one_snapshot_sums_up_to_itself (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (guint i = 0; i < 200; i++) {
    g_autoptr (PtSnapshot) snapshot = pt_random_snapshot (rand, 0.25, 0.25, 4);
    g_autoptr (PtSummary) summary = pt_summary_new ();

    pt_summary_add (summary, snapshot);

    g_autoptr (PtSnapshot) whole = pt_summary_result (summary);

    PT_EACH (PtBlock, block, snapshot->blocks) {
      const PtBlock *found = pt_snapshot_find_block (whole, block->id);

      for (guint m = 0; m < PT_N_BLOCK_METRICS; m++) {
        if (pt_known (block->v[m]))
          assert_close (found->v[m], block->v[m]);
        else if (pt_block_metrics[m].merge != PT_MERGE_HISTOGRAM)
          assert_false (pt_known (found->v[m]));
      }
    }
  }
}

static gboolean
is_all_clear (double length_s, const char *note, const char *finding)
{
  g_autoptr (PtSnapshot) whole = pt_scene (PT_KIND_GSTREAMER, length_s, "a cpu_pct=1");
  g_autoptr (GString) out = g_string_new (NULL);

  g_array_index (whole->processes, PtProcess, 0).note = note;
  if (finding)
    pt_snapshot_add_finding (whole, PT_FINDING_STALL, 1, finding);
  pt_report_append_text (out, whole, NULL);
  return strstr (out->str, "\nNo fault found.\n") != NULL;
}

static void
test_a_report_gives_the_all_clear_only_if_it_could_judge (void **state)
{
  assert_true (is_all_clear (10, NULL, NULL));
  assert_false (is_all_clear (1, NULL, NULL));
  assert_false (is_all_clear (10, "Drops are not counted", NULL));
  assert_false (is_all_clear (10, NULL, "a is stuck"));
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_means_totals_and_settings),
    cmocka_unit_test (test_cpu_adds_up_as_blocks_come_and_go),
    cmocka_unit_test (test_percentiles_are_those_of_all_samples),
    cmocka_unit_test (test_a_late_start_leaves_out_what_came_before),
    cmocka_unit_test (test_findings_go_by_how_long_they_held),
    cmocka_unit_test (test_churn_is_bounded_and_keeps_the_costly),
    cmocka_unit_test (test_one_snapshot_sums_up_to_itself),
    cmocka_unit_test (test_a_report_gives_the_all_clear_only_if_it_could_judge),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
