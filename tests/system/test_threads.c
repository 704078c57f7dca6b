/* The threads collector, on real processes. */
#include "collectors/threads/threads.h"
#include "support/follow.h"

#include <signal.h>
#include <string.h>

#define CROWD "'" PT_TEST_BUILT ("crowd") "' "

static PtCollector *
watch (GPid pid, int n_threads, PtThreadsSettings settings)
{
  pt_wait_for_threads (pid, n_threads);

  PtCollector *collector = pt_threads_collector_new (pid, &settings, NULL);

  assert_non_null (collector);
  return collector;
}

static PtSnapshot *
collect_after (PtCollector *collector, int ms)
{
  PtSnapshot *snapshot = pt_snapshot_new ();

  g_usleep (1000 * ms);
  collector->collect (collector, snapshot);
  return snapshot;
}

static const PtProcess *
process_of (const PtSnapshot *snapshot)
{
  assert_int_equal (snapshot->processes->len, 1);
  return &g_array_index (snapshot->processes, PtProcess, 0);
}

/* Collects once. Returns the CPU clock of the thread @name in ms, or -1. */
static double
clock_ms (PtCollector *collector, const char *name)
{
  g_autoptr (PtSnapshot) snapshot = collect_after (collector, 0);

  PT_EACH (PtThread, thread, snapshot->threads) {
    if (strcmp (thread->name, name) == 0)
      return (double) thread->cpu_clock_ns / 1e6;
  }
  return -1;
}

static void
let_threads_rest (PtCollector *collector)
{
  for (int i = 0; i < 6; i++)
    pt_snapshot_unref (collect_after (collector, 10));
}

static void
busy_and_sleeping_threads_differ (void **state)
{
  GPid pid = pt_start (CROWD "sleep=40 wake=1 period-ms=10");
  g_autoptr (PtCollector) collector = watch (pid, 42, (PtThreadsSettings){ 0 });

  assert_soon (clock_ms (collector, "waker") > 0);
  let_threads_rest (collector);

  g_autoptr (PtSnapshot) snapshot = collect_after (collector, 300);

  assert_int_equal (snapshot->threads->len, 42);
  PT_EACH (PtThread, thread, snapshot->threads) {
    assert_int_equal (thread->own_tid, thread->tid);
    if (strcmp (thread->name, "waker") == 0)
      assert_between (thread->v[PT_THREAD_WAKEUPS_PER_S], 5, 300);
    else if (thread->tid != pid)
      assert_between (thread->v[PT_THREAD_CPU_PCT], 0, 0);
  }
  pt_finish (pid, SIGKILL);
}

/* Resting threads are skipped only while it is certain that none has run. */
static void
a_resting_thread_is_never_behind (void **state)
{
  GPid pid = pt_start (CROWD "sleep=200 wake=2 period-ms=1");
  g_autoptr (PtCollector) collector = watch (pid, 203, (PtThreadsSettings){ 0 });

  for (int round = 1; round <= 5; round++) {
    let_threads_rest (collector);
    kill (pid, SIGUSR1);
    assert_soon (clock_ms (collector, "woken") >= 20 * round);
  }
  kill (pid, SIGUSR2);
  assert_soon (clock_ms (collector, "renamed") >= 100);
  pt_finish (pid, SIGKILL);
}

static double
kernel_clock_ns (int pid, int tid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task/%d/schedstat", pid, tid), *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? g_ascii_strtod (text, NULL) : 0;
}

static void
ended_threads_hide_no_resting_one (void **state)
{
  GPid pid = pt_start (CROWD "sleep=200 wake=2 period-ms=1 churn=1");
  g_autoptr (PtCollector) collector = watch (pid, 204, (PtThreadsSettings){ 0 });
  g_autoptr (PtSnapshot) first = collect_after (collector, 0);
  const guint last_sleeper = 200;
  int tid = g_array_index (first->threads, PtThread, last_sleeper).tid;

  for (int round = 0; round < 200; round++) {
    if (round % 20 == 10)
      kill (pid, SIGUSR1);
    g_usleep (3000);

    double least_ns = kernel_clock_ns (pid, tid);
    g_autoptr (PtSnapshot) snapshot = collect_after (collector, 0);
    const PtThread *thread = &g_array_index (snapshot->threads, PtThread, last_sleeper);

    assert_int_equal (thread->tid, tid);
    assert_between ((double) thread->cpu_clock_ns, least_ns, 1e12);
  }
  assert_soon (clock_ms (collector, "woken") >= 20);
  pt_finish (pid, SIGKILL);
}

static void
ended_threads_count_for_the_process (void **state)
{
  GPid pid = pt_start (CROWD "churn=1");
  g_autoptr (PtCollector) collector = watch (pid, 2, (PtThreadsSettings){ 0 });
  double process_ms = 0;

  while (process_ms < 50) {
    g_autoptr (PtSnapshot) snapshot = collect_after (collector, 5);

    assert_between (snapshot->threads->len, 2, 4);
    PT_EACH (PtThread, thread, snapshot->threads)
      assert_between (thread->v[PT_THREAD_CPU_PCT], 0, 100);
    process_ms = process_of (snapshot)->v[PT_PROCESS_CPU_NS] / 1e6;
  }
  assert_between (clock_ms (collector, "churner"), 0, process_ms * 0.8);
  pt_finish (pid, SIGKILL);
}

static void
without_schedstat_only_cpu_is_known (void **state)
{
  GPid pid = pt_start (CROWD "spin-ms=100 sleep=1");
  g_autoptr (PtCollector) collector =
      watch (pid, 2, (PtThreadsSettings){ .without_schedstat = TRUE, .from_start = TRUE });
  g_autoptr (PtSnapshot) snapshot = collect_after (collector, 10);

  assert_between (clock_ms (collector, "crowd"), 70, 400);
  assert_between (process_of (snapshot)->v[PT_PROCESS_CPU_NS] / 1e6, 100, 400);
  PT_EACH (PtThread, thread, snapshot->threads) {
    assert_between (thread->v[PT_THREAD_CPU_PCT], 0, 100);
    assert_false (pt_known (thread->v[PT_THREAD_RUNQUEUE_PCT]));
    assert_false (pt_known (thread->v[PT_THREAD_WAKEUPS_PER_S]));
  }
  pt_finish (pid, SIGKILL);
}

static gboolean
is_in_state (PtCollector *collector, const char *state)
{
  g_autoptr (PtSnapshot) snapshot = collect_after (collector, 0);

  return g_strcmp0 (process_of (snapshot)->state, state) == 0;
}

static void
a_process_stops_and_ends (void **state)
{
  GPid pid = pt_start (CROWD "spin-ms=50 sleep=1");
  g_autoptr (PtCollector) collector = watch (pid, 2, (PtThreadsSettings){ 0 });

  kill (pid, SIGSTOP);
  assert_soon (is_in_state (collector, "stopped"));
  kill (pid, SIGCONT);
  assert_soon (is_in_state (collector, NULL));
  kill (pid, SIGKILL);
  assert_soon (is_in_state (collector, "ended"));
  pt_finish (pid, 0);

  g_autoptr (PtSnapshot) snapshot = collect_after (collector, 0);

  assert_string_equal (process_of (snapshot)->state, "ended");
  assert_false (pt_known (process_of (snapshot)->v[PT_PROCESS_CPU_PCT]));
  assert_between (process_of (snapshot)->v[PT_PROCESS_CPU_NS] / 1e6, 0, 49);
  assert_int_equal (snapshot->threads->len, 0);
}

static void
few_descriptors_lose_no_thread (void **state)
{
  GPid pid = pt_start (CROWD "sleep=300");

  pt_wait_for_threads (pid, 301);
  for (int limit = 24; limit < 300; limit *= 5) {
    g_autoptr (PtRun) run =
        pt_run_program ("prlimit --nofile=%d " PT_JSON "-d 0.05 -n 2 -p %d", limit, pid);

    assert_int_equal (json_array_size (json_object_get (pt_run_snapshot (run, 1), "threads")), 301);
    assert_between (pt_json_number (pt_run_snapshot (run, 1), "threads.300.cpu_pct"), 0, 100);
  }
  pt_finish (pid, SIGKILL);
}

static void
too_few_descriptors_are_refused (void **state)
{
  g_autoptr (PtRun) hard = pt_run_program ("prlimit --nofile=5 " PT_JSON "-- true");
  g_autoptr (PtRun) soft = pt_run_program ("prlimit --nofile=5:100 " PT_JSON "-- true");

  assert_contains (hard->err, "ulimit -n");
  assert_int_equal (hard->status, 1);
  assert_int_equal (json_array_size (soft->snapshots), 1);
  assert_int_equal (soft->status, 0);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (busy_and_sleeping_threads_differ),
    cmocka_unit_test (a_resting_thread_is_never_behind),
    cmocka_unit_test (ended_threads_hide_no_resting_one),
    cmocka_unit_test (ended_threads_count_for_the_process),
    cmocka_unit_test (without_schedstat_only_cpu_is_known),
    cmocka_unit_test (a_process_stops_and_ends),
    cmocka_unit_test (few_descriptors_lose_no_thread),
    cmocka_unit_test (too_few_descriptors_are_refused),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
