/* pipetop --attach on processes that were started without it. */
#include "support/host.h"
#include "support/run.h"
#include "target/proc.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SERVICE "'" PT_TEST_BUILT ("service") "' "
#define SRC "videotestsrc name=src is-live=true"
#define TINY_SRC SRC " ! video/x-raw,width=64,height=64"
#define SINK "fakesink name=sink sync=false"
#define PLAIN "'" TINY_SRC " ! queue name=q ! " SINK "'"

static PtTestHost *
start (const char *command)
{
  PtTestHost *host = pt_test_host_start ("%s", command);

  pt_test_host_await (host, "running");
  return host;
}

static PtRun *
watch (int pid, int count, double interval_s)
{
  PtRun *run = pt_run ("-p %d --attach --json -n %d -d %g", pid, count, interval_s);

  if (run->status != 0)
    fail_msg ("status %d: %s", run->status, run->err);
  return run;
}

static json_t *
block_of (const PtRun *run, const char *name)
{
  json_t *block = pt_json_row (pt_run_snapshot (run, -1), "blocks", name);

  if (!block)
    fail_msg ("no block %s in:\n%s", name, run->out);
  return block;
}

/* The last snapshot's finding of this kind, or NULL. */
static json_t *
finding_of (const PtRun *run, const char *kind)
{
  json_t *findings = json_object_get (pt_run_snapshot (run, -1), "findings");

  for (size_t i = 0; i < json_array_size (findings); i++) {
    json_t *finding = json_array_get (findings, i);

    if (g_str_equal (json_string_value (json_object_get (finding, "kind")), kind))
      return finding;
  }
  return NULL;
}

static void
assert_flows (int pid)
{
  g_autoptr (PtRun) run = watch (pid, 2, 0.25);

  assert_between (pt_run_median (run, "q", "out_per_s"), 1, 200);
}

static void
await_wrapped (PtTestHost *host, gboolean wrapped)
{
  for (int i = 0; i < 500; i++) {
    kill (host->pid, SIGUSR1);
    if (g_str_has_prefix (pt_test_host_await (host, "wrapped"), "wrapped 0 ") != wrapped)
      return;
    g_usleep (20000);
  }
  fail_msg ("the pads are %s wrapped", wrapped ? "not" : "still");
}

static void
case_1_a_sleeping_element (void **state)
{
  g_autoptr (PtTestHost) host = start (
      SERVICE "'" TINY_SRC " ! queue name=q ! identity name=slow sleep-time=10000 ! " SINK "'");
  g_autoptr (PtRun) run = watch (host->pid, 4, 0.5);

  assert_between (
      pt_json_number (pt_json_row (pt_run_snapshot (run, 0), "blocks", "q"), "in_per_s"), 15, 60);
  assert_between (pt_run_median (run, "src", "out_per_s"), 20, 45);
  assert_between (pt_run_median (run, "sink", "in_per_s"), 20, 45);
  assert_between (pt_run_median (run, "slow", "latency_ms.p50"), 9, 25);
  assert_between (pt_run_median (run, "slow", "wait_pct"), 20, 60);
  assert_between (pt_run_median (run, "slow", "cpu_pct"), 0, 5);
  assert_between (pt_run_median (run, "src", "cpu_pct"), 0.01, 50);
  assert_between (pt_run_median (run, "q", "queue.buffers"), 0, 2);
  assert_between (pt_run_median (run, "sink", "end_to_end_ms.p50"), 9, 50);
  assert_null (finding_of (run, "bottleneck"));
  assert_int_equal (pt_test_host_finish (host, SIGTERM), 0);
}

static void
case_4_a_leaky_queue (void **state)
{
  g_autoptr (PtTestHost) host =
      start (SERVICE "'" TINY_SRC " ! queue name=q max-size-buffers=5 leaky=downstream"
                     " ! identity name=slow sleep-time=100000 ! " SINK "'");
  g_autoptr (PtRun) run = watch (host->pid, 5, 0.5);
  json_t *first = pt_json_row (pt_run_snapshot (run, 0), "blocks", "q");

  assert_between (pt_run_median (run, "q", "in_per_s"), 20, 45);
  assert_between (pt_run_median (run, "q", "out_per_s"), 7, 11);
  assert_between (pt_run_median (run, "q", "queue.fill_pct"), 80, 100);
  assert_between (
      pt_json_number (block_of (run, "q"), "dropped") - pt_json_number (first, "dropped"), 25, 60);
  assert_true (pt_json_number (finding_of (run, "bottleneck"), "block") ==
               pt_json_number (block_of (run, "slow"), "id"));
}

static double
share_of (const PtRun *run, const char *name)
{
  return pt_run_median (run, name, "cpu_pct") /
         (pt_run_median (run, "enc", "cpu_pct") + pt_run_median (run, "dec", "cpu_pct") +
          pt_run_median (run, "src", "cpu_pct"));
}

static void
assert_little_is_unattributed (const PtRun *run)
{
  json_t *last = pt_run_snapshot (run, -1);

  assert_between (pt_json_number (last, "processes.0.unattributed_cpu_pct") /
                      pt_json_number (last, "processes.0.cpu_pct"),
                  0, 0.25);
}

#define SNOW_AND_CODECS                                                                            \
  " pattern=snow ! video/x-raw,width=160,height=120"                                               \
  " ! x264enc name=enc threads=2 rc-lookahead=2 ! avdec_h264 name=dec max-threads=2 ! " SINK
#define CODECS "'" SRC SNOW_AND_CODECS "'"

static void
case_6_codecs_with_workers (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE CODECS);
  g_autoptr (PtRun) attached = watch (host->pid, 4, 0.5);

  assert_int_equal (pt_test_host_finish (host, SIGTERM), 0);

  g_autoptr (PtRun) launched =
      pt_run ("--json -d 0.5 -- gst-launch-1.0 --no-fault " SRC " num-buffers=66" SNOW_AND_CODECS);

  assert_between (share_of (attached, "enc") / share_of (launched, "enc"), 0.7, 1.4);
  assert_between (share_of (attached, "dec") / share_of (launched, "dec"), 0.5, 2);
  assert_little_is_unattributed (attached);
}

static guint
count_threads_of (const PtRun *run, const char *name)
{
  json_t *threads = json_object_get (pt_run_snapshot (run, -1), "threads");
  double id = pt_json_number (block_of (run, name), "id");
  guint count = 0;

  for (size_t i = 0; i < json_array_size (threads); i++)
    count += pt_json_number (json_array_get (threads, i), "block") == id;
  return count;
}

static void
places_workers_under_the_tracer_plugin_too (void **state)
{
  g_autoptr (PtTestHost) host = start ("env GST_TRACERS=pipetop GST_PLUGIN_PATH='" PT_TEST_BUILD_DIR
                                       "/src/tracer' " SERVICE CODECS);
  g_autoptr (PtRun) run = pt_run ("-p %d --json -n 2 -d 0.5", host->pid);

  assert_between (count_threads_of (run, "enc"), 2, 5);
}

#define ENCODER(queue, name, threads)                                                              \
  "'videotestsrc is-live=true ! video/x-raw,width=160,height=240 ! queue name=" queue              \
  " ! x264enc name=" name " threads=" threads " speed-preset=ultrafast ! fakesink async=false' "

static void
tells_encoders_apart_by_thread_name (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE ENCODER ("qa", "a", "2") ENCODER ("qb", "b", "5")
                                           ENCODER ("same", "c", "3") ENCODER ("same", "d", "3"));
  g_autoptr (PtRun) run = watch (host->pid, 3, 0.5);

  assert_between (count_threads_of (run, "a"), 2, 4);
  assert_between (count_threads_of (run, "b"), 5, 7);
  assert_between (count_threads_of (run, "c"), 0, 1);
  assert_between (count_threads_of (run, "d"), 0, 1);
}

#define DECODER(name, threads)                                                                     \
  "x264enc threads=1 speed-preset=ultrafast ! avdec_h264 thread-type=frame name=" name             \
  " max-threads=" threads " ! "

static void
tells_decoders_on_one_thread_apart (void **state)
{
  g_autoptr (PtTestHost) host =
      start (SERVICE "'" TINY_SRC " ! " DECODER ("a", "2") DECODER ("b", "4") SINK "'");
  g_autoptr (PtRun) run = watch (host->pid, 3, 0.5);

  assert_int_equal (count_threads_of (run, "a"), 2);
  assert_int_equal (count_threads_of (run, "b"), 4);
}

static void
case_12_after_the_deadlock (void **state)
{
  g_autoptr (PtTestHost) host =
      start (SERVICE "'videotestsrc ! tee name=t ! fakesink name=a t. ! fakesink name=b'");
  g_autoptr (PtRun) run = watch (host->pid, 6, 0.5);
  g_autofree char *folder = g_dir_make_tmp ("pipetop-attach-XXXXXX", NULL);
  g_autoptr (PtRun) graph = pt_run ("graph -p %d --attach -d 0.2 -o '%s/g.dot'", host->pid, folder);
  g_autoptr (PtRun) dot = pt_run_program ("cat '%s/g.dot'", folder);

  pt_run_free (pt_run_program ("rm -r '%s'", folder));
  assert_non_null (finding_of (run, "stall"));
  assert_true (pt_json_number (finding_of (run, "stall"), "block") ==
               pt_json_number (block_of (run, "a"), "id"));
  assert_contains (run->out, "queue on each branch");
  assert_int_equal (graph->status, 0);
  assert_contains (dot->out, "fakesink");
}

static void
finds_several_paused_pipelines (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE "--paused " PLAIN " 'audiotestsrc ! fakesink name=b'"
                                               " 'fakesrc ! bin.( identity name=c ) ! fakesink'");
  g_autoptr (PtRun) run = watch (host->pid, 1, 0.1);

  block_of (run, "q");
  block_of (run, "b");
  block_of (run, "c");
}

static void
finds_a_pipeline_without_threads (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE "--heap 8 'identity name=i ! fakesink async=false'");
  g_autoptr (PtRun) run = watch (host->pid, 1, 0.1);

  block_of (run, "i");
}

static void
is_not_held_up_by_a_stuck_lock (void **state)
{
  g_autoptr (PtTestHost) host =
      start (SERVICE "--stuck q " PLAIN " 'videotestsrc is-live=true ! fakesink name=other'");
  g_autoptr (PtRun) run = watch (host->pid, 2, 0.25);

  block_of (run, "sink");
  block_of (run, "q");
  assert_between (pt_run_median (run, "other", "in_per_s"), 1, 200);
}

static void
blames_the_element_that_is_stuck (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE "--stuck i '" SRC " ! identity name=i ! " SINK "'");
  g_autoptr (PtRun) run = watch (host->pid, 6, 0.5);

  assert_true (pt_json_number (finding_of (run, "stall"), "block") ==
               pt_json_number (block_of (run, "i"), "id"));
}

static void
attaches_to_python (void **state)
{
  g_autoptr (PtTestHost) host = start ("/usr/bin/python3 '" PT_TEST_FIXTURE ("service.py") "'");

  assert_flows (host->pid);
  assert_int_equal (pt_test_host_finish (host, SIGTERM), 0);
}

static void
loads_nothing_unless_asked (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE PLAIN);
  g_autoptr (PtRun) run = pt_run ("-p %d --json -n 1 -d 0.1", host->pid);

  assert_int_equal (run->status, 0);
  assert_false (pt_test_has_tracer (host->pid));
}

static void
a_refusal_is_one_line (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE PLAIN);

  kill (host->pid, SIGSTOP);
  waitpid (host->pid, NULL, WUNTRACED);

  g_autoptr (PtRun) run = pt_run ("-p %d --attach --json -n 1", host->pid);

  assert_int_equal (run->status, 1);
  assert_contains (run->err, "kill -CONT");
  assert_string_equal (strchr (run->err, '\n'), "\n");
}

static void
unwraps_after_the_last_of_two_monitors (void **state)
{
  g_autoptr (PtTestHost) host = start (SERVICE PLAIN);
  const char *command = "'" PT_TEST_PROGRAM "' --attach --json -d 0.1 -p";
  g_autoptr (PtTestHost) first = pt_test_host_start ("%s %d", command, host->pid);
  g_autoptr (PtTestHost) second = pt_test_host_start ("%s %d", command, host->pid);

  pt_test_host_await (first, "\"queue\"");
  pt_test_host_await (second, "\"queue\"");
  pt_test_host_finish (first, SIGKILL);
  g_usleep (700000);
  await_wrapped (host, TRUE);
  pt_test_host_finish (second, SIGKILL);
  await_wrapped (host, FALSE);

  assert_flows (host->pid);
  await_wrapped (host, FALSE);
  assert_int_equal (pt_test_host_finish (host, SIGTERM), 0);
}

static void
root_attaches_to_a_service_that_dropped_privileges (void **state)
{
  if (geteuid () != 0)
    skip ();

  g_autoptr (PtTestHost) host = start (SERVICE "--user 65534 " PLAIN);

  assert_flows (host->pid);
  assert_int_equal (pt_test_host_finish (host, SIGTERM), 0);
}

/* It cannot see the library, and has nowhere to be given a file. */
static void
attaches_across_namespaces (void **state)
{
  const char *unshare = geteuid () == 0 ? "unshare" : "unshare --map-root-user";
  g_autoptr (PtRun) probe = pt_run_program ("%s --mount-proc --pid --fork true", unshare);
  char children[32];

  if (probe->status != 0 || (geteuid () != 0 && pt_test_yama_scope () > 0))
    skip ();

  g_autoptr (PtTestHost) host = pt_test_host_start (
      "%s --mount-proc --pid --kill-child sh -c 'mount -t tmpfs -o ro none \"$0\" && exec \"$@\"' "
      "'" PT_TEST_BUILD_DIR "/src' " SERVICE CODECS,
      unshare);

  pt_test_host_await (host, "running");
  assert_true (pt_proc_read (AT_FDCWD, children, sizeof children, "/proc/%d/task/%d/children",
                             host->pid, host->pid));

  int pid = (int) g_ascii_strtoll (children, NULL, 10);
  g_autoptr (PtRun) run = watch (pid, 2, 0.5);

  assert_between (pt_run_median (run, "enc", "in_per_s"), 1, 200);
  assert_between (count_threads_of (run, "enc"), 2, 5);
  kill (pid, SIGTERM);
  assert_int_equal (pt_test_host_finish (host, 0), 0);
}

/* A short form of tests/bench/bench_attach.py. */
static void
harms_no_busy_process (void **state)
{
  static const char *const prefixes[] = { SERVICE, SERVICE "--churn", SERVICE "--epoll",
                                          "env GST_TRACERS=stats " SERVICE };
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  for (guint round = 0; round < 16; round++) {
    g_autofree char *command = g_strconcat (
        prefixes[round % G_N_ELEMENTS (prefixes)],
        " 'fakesrc name=src sizetype=fixed ! tee name=t ! queue name=q ! identity ! " SINK "'",
        NULL);
    g_autoptr (PtTestHost) host = start (command);

    if (round % 3 == 0) {
      GPid monitor = pt_start ("'" PT_TEST_PROGRAM "' --attach --json -p %d", host->pid);

      g_usleep (g_rand_int_range (random, 0, 30000));
      pt_finish (monitor, SIGKILL);
    }

    g_autoptr (PtRun) run = watch (host->pid, 1, 0.05);

    block_of (run, "q");
    assert_int_equal (pt_test_host_finish (host, SIGTERM), 0);
  }
}

int
main (int argc, char **argv)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (case_1_a_sleeping_element),
    cmocka_unit_test (case_4_a_leaky_queue),
    cmocka_unit_test (case_6_codecs_with_workers),
    cmocka_unit_test (places_workers_under_the_tracer_plugin_too),
    cmocka_unit_test (tells_encoders_apart_by_thread_name),
    cmocka_unit_test (tells_decoders_on_one_thread_apart),
    cmocka_unit_test (case_12_after_the_deadlock),
    cmocka_unit_test (finds_several_paused_pipelines),
    cmocka_unit_test (finds_a_pipeline_without_threads),
    cmocka_unit_test (is_not_held_up_by_a_stuck_lock),
    cmocka_unit_test (blames_the_element_that_is_stuck),
    cmocka_unit_test (attaches_to_python),
    cmocka_unit_test (loads_nothing_unless_asked),
    cmocka_unit_test (a_refusal_is_one_line),
    cmocka_unit_test (unwraps_after_the_last_of_two_monitors),
    cmocka_unit_test (root_attaches_to_a_service_that_dropped_privileges),
    cmocka_unit_test (attaches_across_namespaces),
    cmocka_unit_test (harms_no_busy_process),
  };

  if (!pt_test_may_attach ())
    return PT_TEST_SKIPPED;
  if (argc > 1)
    cmocka_set_test_filter (argv[1]);
  return cmocka_run_group_tests (tests, NULL, NULL);
}
