/* pipetop trace and --when-slower-than, on real pipelines. */
#include "collectors/timeline/pool.h"
#include "support/burn.h"
#include "support/follow.h"
#include "support/perfetto.h"
#include "support/recordings.h"
#include "target/memfd.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIVE                                                                                       \
  "videotestsrc name=src is-live=1 num-buffers=%d ! "                                              \
  "video/x-raw,width=16,height=16,framerate=100/1 ! "

static const char *
fresh_path (void)
{
  pt_trace_require ();
  unlink (pt_scratch_path ("trace"));
  return pt_scratch_path ("trace");
}

static PtTrace *
read_after (PtRun *run)
{
  if (run->status != 0)
    fail_msg ("%s", run->err);
  pt_run_free (run);
  return pt_trace_read (pt_scratch_path ("trace"));
}

static double
seconds (const PtTraceSlice *slice)
{
  return (double) (slice->end_ns - slice->begin_ns) / 1e9;
}

static void
each_buffer_has_its_slices_and_flows (void **state)
{
  const char *const names[] = { "src",   "split", "left",
                                "a",     "end_a", "right",
                                "end_b", "inner", "a span with a name of over sixteen bytes" };
  g_autoptr (PtTrace) trace = read_after (pt_run (
      "trace -o %s -- " PT_BURN_LAUNCH "videotestsrc name=src num-buffers=500 ! "
      "video/x-raw,width=16,height=16 ! tee name=split "
      "split. ! queue name=left max-size-buffers=5 ! ptburn name=a spans=1 ! fakesink name=end_a "
      "split. ! queue name=right max-size-buffers=5 ! fakesink name=end_b",
      fresh_path ()));

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    assert_int_equal (pt_trace_count (trace, names[i]), 500);
  PT_EACH (PtTraceSlice, slice, trace->slices)
    assert_int_not_equal (slice->end_ns, 0);
  assert_int_equal (pt_trace_longest (trace, "end_a")->depth, 1);
  assert_int_equal (pt_trace_longest (trace, "inner")->depth, 1);
  assert_int_equal (pt_trace_count_flows (trace, "left", "a"), 500);
  assert_int_equal (pt_trace_count_flows (trace, "right", "end_b"), 500);
  assert_int_equal (pt_trace_count_flows (trace, "left", "end_b"), 0);
  assert_contains (trace->threads->str, "right\n");
  assert_true (g_hash_table_contains (trace->counters, "a CPU"));
}

static void
a_fast_pipeline_loses_no_buffer (void **state)
{
  g_autoptr (PtTrace) trace = read_after (pt_run (
      "trace -o %s -- " PT_BURN_LAUNCH "fakesrc num-buffers=50000 ! identity name=a ! fakesink",
      fresh_path ()));

  assert_int_equal (pt_trace_count (trace, "a"), 50000);
}

static void
a_long_chain_nests_to_its_end (void **state)
{
  g_autoptr (GString) chain = g_string_new (NULL);

  for (int i = 0; i < 300; i++)
    g_string_append (chain, "identity ! ");

  g_autoptr (PtTrace) trace = read_after (pt_run ("trace -o %s -- " PT_BURN_LAUNCH
                                                  "fakesrc num-buffers=3 ! %s fakesink name=end",
                                                  fresh_path (), chain->str));

  assert_int_equal (pt_trace_count (trace, "end"), 3);
  assert_int_equal (pt_trace_longest (trace, "end")->depth, 300);
}

static void
note_cut (const PtTimelineChunk *chunk, guint first, guint count, gpointer cut)
{
  *(gboolean *) cut |= (chunk->state & PT_TIMELINE_CUT) != 0;
}

static guint64
pool_bytes (int pid)
{
  int fd = pt_memfd_open (pid, PT_TIMELINE_NAME, O_RDONLY);
  struct stat status = { 0 };

  fstat (fd, &status);
  close (fd);
  return (guint64) status.st_blocks * 512;
}

static void
a_full_pool_drops_and_counts (void **state)
{
  g_autoptr (PtFollow) watcher = pt_follow (
      PT_JSON "-t 60 -d 0.1 -- " PT_BURN_LAUNCH "fakesrc ! identity name=a ! identity ! fakesink");
  int pid = (int) pt_json_number (pt_follow_until_row (watcher, "blocks", "a"), "pid");
  g_autoptr (GError) error = NULL;
  PtPool *pool = pt_pool_open (pid, NULL);
  gboolean cut = FALSE;

  assert_null (pt_pool_open (pid, &error));
  assert_contains (error->message, "another pipetop");
  assert_soon (pool_bytes (pid) == sizeof (PtTimelinePool));
  /* The stream goes on. */
  for (int flowing = 0; flowing < 3;)
    flowing += pt_json_number (pt_follow_until_row (watcher, "blocks", "a"), "in_per_s") > 1000;
  pt_pool_read (pool, note_cut, &cut);
  assert_true (cut);
  assert_true (pt_pool_dropped (pool) > 0);
  /* And its memory goes with the reader. */
  pt_pool_free (pool);
  assert_soon (pool_bytes (pid) < 100000);
  pt_follow_finish (watcher, SIGTERM);
}

static void
one_slow_frame_is_caught (void **state)
{
  g_autoptr (PtRun) run =
      pt_run ("-b -d 0.25 --when-slower-than 300ms -o %s -- " PT_BURN_LAUNCH LIVE
              "identity ! ptburn name=a slow-at=30 slow-ms=400 ! fakesink sync=1",
              fresh_path (), 60);
  g_autoptr (PtTrace) trace = pt_trace_read (pt_scratch_path ("trace"));

  assert_contains (run->out, "slow call: a took");
  assert_null (strstr (run->out, "slow call: identity"));
  assert_between (seconds (pt_trace_longest (trace, "a")), 0.4, 5);
  assert_between (pt_trace_count (trace, "a"), 30, 60);
  assert_contains (trace->instants->str, "slow call: a took");
}

static void
a_quiet_run_writes_nothing (void **state)
{
  g_autoptr (PtRun) run = pt_run (
      "trace --when-slower-than 10s -o %s -- " PT_BURN_LAUNCH LIVE "fakesink", fresh_path (), 10);

  assert_int_equal (run->status, 0);
  assert_contains (run->out, "no trace was written");
  assert_false (g_file_test (pt_scratch_path ("trace"), G_FILE_TEST_EXISTS));
}

static gboolean
file_has (const char *path, const char *words)
{
  g_autofree char *bytes = NULL;
  gsize size;

  return g_file_get_contents (path, &bytes, &size, NULL) &&
         memmem (bytes, size, words, strlen (words));
}

static PtTrace *
trace_until_stall (GPid target, const char *options)
{
  const char *path = fresh_path ();
  GPid pipetop =
      pt_start ("'" PT_TEST_PROGRAM "' trace -d 0.25 -p %d %s -o %s", target, options, path);

  assert_soon (file_has (path, "stall: "));
  pt_finish (pipetop, SIGINT);
  return pt_trace_read (path);
}

static void
a_call_that_never_returns_is_open (void **state)
{
  pt_trace_require ();

  GPid target = pt_start (PT_BURN_SERVICE LIVE "ptspin name=stuck hang-at=100 ! fakesink", 200);

  pt_wait_for_threads (target, 4);

  /* The second begins when the call is stuck already. */
  g_autoptr (PtTrace) first = trace_until_stall (target, "--when-slower-than 60s");
  g_autoptr (PtTrace) second = trace_until_stall (target, "");

  pt_finish (target, SIGKILL);
  assert_int_equal (pt_trace_longest (first, "stuck")->end_ns, 0);
  assert_int_equal (pt_trace_longest (second, "stuck")->end_ns, 0);
  assert_int_equal (pt_trace_count (second, "stuck"), 1);
}

static void
a_recording_gives_counters_and_findings (void **state)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (int second = 1; second <= 3; second++)
    g_string_append_printf (
        lines,
        "{\"format\":1,\"time_s\":%d,\"interval_s\":1,\"processes\":[{\"pid\":5,\"name\":\"fm\"}],"
        "\"blocks\":[{\"id\":1,\"pid\":5,\"name\":\"a\",\"out_per_s\":%d0},{\"id\":2,\"pid\":5,"
        "\"name\":\"b\"}],"
        "\"links\":[{\"from\":1,\"to\":2,\"fill_pct\":99}],"
        "\"findings\":[{\"kind\":\"bottleneck\",\"block\":2,\"text\":\"b is slow\"}]}\n",
        second, second);

  g_autoptr (PtTrace) trace = read_after (pt_run ("trace -o %s --replay %s", fresh_path (),
                                                  pt_scratch_file ("run.json", lines->str, -1)));
  const GArray *rates = g_hash_table_lookup (trace->counters, "a out");

  assert_between (g_array_index (rates, double, 2), 30, 30);
  assert_true (g_hash_table_contains (trace->counters, "a > b fill"));
  assert_false (g_hash_table_contains (trace->counters, "b CPU"));
  assert_string_equal (trace->instants->str, "bottleneck: b is slow\n");
}

static void
failures_spare_the_file_and_name_the_cause (void **state)
{
  pt_trace_require ();

  const char *kept = pt_scratch_file ("kept", "precious", -1);
  g_autoptr (PtRun) missing = pt_run ("trace -o %s -- /no/such/program", kept);
  g_autoptr (PtRun) full =
      pt_run ("trace -d 0.1 -o /dev/full -- " PT_BURN_LAUNCH LIVE "fakesink", 3000);

  assert_int_not_equal (missing->status, 0);
  assert_true (file_has (kept, "precious"));
  assert_int_equal (full->status, 1);
  assert_contains (full->err, "Cannot write /dev/full");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (each_buffer_has_its_slices_and_flows),
    cmocka_unit_test (a_fast_pipeline_loses_no_buffer),
    cmocka_unit_test (a_long_chain_nests_to_its_end),
    cmocka_unit_test (a_full_pool_drops_and_counts),
    cmocka_unit_test (one_slow_frame_is_caught),
    cmocka_unit_test (a_quiet_run_writes_nothing),
    cmocka_unit_test (a_call_that_never_returns_is_open),
    cmocka_unit_test (a_recording_gives_counters_and_findings),
    cmocka_unit_test (failures_spare_the_file_and_name_the_cause),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
