/* --log on what GStreamer's own tracers write. The elements keep their default names, which are all
 * that the stats tracer sees before 1.20. */
#include "support/run.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define SLEEPER                                                                                    \
  "videotestsrc is-live=true num-buffers=30 ! queue ! "                                            \
  "identity sleep-time=10000 ! fakesink sync=false"

static char *path;

static void
make_log (const char *tracers, const char *pipeline)
{
  pt_run_free (pt_run_program ("env GST_DEBUG=GST_TRACER:7 GST_DEBUG_FILE=%s GST_TRACERS='%s' "
                               "timeout 60 gst-launch-1.0 -q --no-fault %s",
                               path, tracers, pipeline));
}

/* That of GStreamer 1.26.2 deadlocks any pipeline. */
static void
need_latency_tracer (void)
{
  g_autoptr (PtRun) run = pt_run_program ("gst-launch-1.0 --version");
  gboolean broken = strstr (run->out, "GStreamer 1.26.2\n") != NULL;

  g_clear_pointer (&run, pt_run_free);
  if (broken)
    skip ();
}

static PtRun *
report (void)
{
  PtRun *run = pt_run ("report --json --log %s", path);

  if (run->status != 0)
    fail_msg ("%s", run->err);
  return run;
}

static double
value_of (const PtRun *run, const char *block, const char *name)
{
  return pt_json_number (pt_json_row (pt_run_snapshot (run, 0), "blocks", block), name);
}

static gboolean
is_linked (const PtRun *run, const char *from, const char *to)
{
  json_t *link;
  gsize i;

  json_array_foreach (json_object_get (pt_run_snapshot (run, 0), "links"), i, link) {
    if (pt_json_number (link, "from") == value_of (run, from, "id") &&
        pt_json_number (link, "to") == value_of (run, to, "id"))
      return TRUE;
  }
  return FALSE;
}

static void
three_tracers_make_one_row_for_each_element (void **state)
{
  need_latency_tracer ();
  make_log ("stats;rusage;latency(flags=pipeline+element)", SLEEPER);

  g_autoptr (PtRun) run = report ();
  json_t *snapshot = pt_run_snapshot (run, 0);

  assert_int_equal (json_array_size (json_object_get (snapshot, "blocks")), 4);
  assert_between (value_of (run, "identity0", "buffers"), 30, 30);
  assert_between (value_of (run, "fakesink0", "buffers"), 30, 30);
  assert_between (value_of (run, "videotestsrc0", "out_per_s"), 10, 45);
  assert_between (value_of (run, "identity0", "latency_ms.p50"), 9.5, 100);
  assert_between (value_of (run, "identity0", "proc_ms"), 9.5, 200);
  assert_between (value_of (run, "fakesink0", "end_to_end_ms.p50"), 9.5, 2000);
  assert_true (isnan (value_of (run, "identity0", "cpu_pct")));
  assert_true (is_linked (run, "queue0", "identity0"));
  assert_between (
      pt_json_number (pt_json_row (snapshot, "threads", "videotestsrc0:src"), "cpu_pct"), 0.01,
      100);
}

static void
latency_tracer_gives_no_rate (void **state)
{
  need_latency_tracer ();
  make_log ("latency", "fakesrc num-buffers=20 ! identity sleep-time=5000 ! fakesink name=sink");

  g_autoptr (PtRun) run = report ();

  assert_between (value_of (run, "sink", "end_to_end_ms.p50"), 4.7, 200);
  assert_true (isnan (value_of (run, "sink", "in_per_s")));
}

static void
links_pass_through_bins (void **state)
{
  make_log ("stats", "fakesrc num-buffers=50 sizetype=fixed sizemax=100 ! tee "
                     "tee0. ! ( queue ! ( identity ) ) ! fakesink "
                     "tee0. ! queue ! fakesink");

  g_autoptr (PtRun) run = report ();

  assert_int_equal (json_array_size (json_object_get (pt_run_snapshot (run, 0), "links")), 6);
  assert_true (is_linked (run, "tee0", "queue0") && is_linked (run, "queue0", "identity0") &&
               is_linked (run, "identity0", "fakesink0"));
  assert_between (value_of (run, "tee0", "buffers"), 100, 100);
  assert_between (value_of (run, "identity0", "bytes"), 5000, 5000);
}

static void
pulled_buffers_flow_downstream (void **state)
{
  make_log ("stats", "fakesrc can-activate-pull=true can-activate-push=false num-buffers=20 "
                     "! fakesink can-activate-pull=true can-activate-push=false");

  g_autoptr (PtRun) run = report ();

  assert_true (is_linked (run, "fakesrc0", "fakesink0"));
  assert_between (value_of (run, "fakesrc0", "buffers"), 20, 20);
}

static void
posted_error_is_a_finding (void **state)
{
  make_log ("stats", "fakesrc ! identity error-after=5 ! fakesink");

  g_autoptr (PtRun) run = report ();
  json_t *finding = json_array_get (json_object_get (pt_run_snapshot (run, 0), "findings"), 0);

  assert_contains (json_string_value (json_object_get (finding, "kind")), "error");
  assert_contains (json_string_value (json_object_get (finding, "text")), "identity0");
}

static void
pipe_and_gzip_give_the_same_report (void **state)
{
  make_log ("stats", "fakesrc num-buffers=100 ! fakesink");

  g_autoptr (PtRun) plain =
      pt_run_program ("sh -c '" PT_TEST_PROGRAM " report --log - < %s'", path);
  g_autoptr (PtRun) piped =
      pt_run_program ("sh -c 'gzip < %s | " PT_TEST_PROGRAM " report --log -'", path);

  assert_contains (plain->out, " 100 ");
  assert_string_equal (piped->out, plain->out);
}

static void
log_made_without_tracers_is_refused (void **state)
{
  make_log ("", "fakesrc num-buffers=1 ! fakesink");

  g_autoptr (PtRun) run = pt_run ("report --log %s", path);

  assert_int_equal (run->status, 1);
  assert_contains (run->err, "GST_TRACERS=");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (three_tracers_make_one_row_for_each_element),
    cmocka_unit_test (latency_tracer_gives_no_rate),
    cmocka_unit_test (links_pass_through_bins),
    cmocka_unit_test (pulled_buffers_flow_downstream),
    cmocka_unit_test (posted_error_is_a_finding),
    cmocka_unit_test (pipe_and_gzip_give_the_same_report),
    cmocka_unit_test (log_made_without_tracers_is_refused),
  };

  close (g_file_open_tmp ("pipetop-log-XXXXXX", &path, NULL));

  int n_failed = cmocka_run_group_tests (tests, NULL, NULL);

  g_remove (path);
  return n_failed;
}
