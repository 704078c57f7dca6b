/* pipetop -p: finding a process, following it to its end, and leaving it alone. */
#include "support/follow.h"
#include "support/recordings.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define CROWD "'" PT_TEST_BUILT ("crowd") "' "
#define PIPELINE "--no-fault -q videotestsrc name=src is-live=true num-buffers=1800 ! fakesink"
#define TRACED "env GST_TRACERS=pipetop GST_PLUGIN_PATH='" PT_TEST_BUILD_DIR "/src/tracer' "
/* A machine of the test's own, as far as pids go. */
#define ALONE "unshare --user --map-root-user --pid --fork --kill-child --mount-proc "

static void
skip_without_namespaces (void)
{
  g_autoptr (PtRun) run = pt_run_program (ALONE "true");

  if (run->status != 0)
    skip ();
}

static json_t *
first_process (json_t *snapshot)
{
  return json_array_get (json_object_get (snapshot, "processes"), 0);
}

static void
a_process_is_found_by_its_whole_name (void **state)
{
  g_autofree char *name = g_strdup_printf ("a-name-past-fifteen-bytes-%d", getpid ());
  const char *path = pt_scratch_path (name);

  assert_int_equal (symlink (PT_TEST_BUILT ("crowd"), path), 0);

  GPid pid = pt_start ("'%s' sleep=1", path);

  pt_wait_for_threads (pid, 2);

  g_autoptr (PtRun) named = pt_run ("--json -d 0.05 -n 1 -p %s", name);
  double tid = pt_json_number (pt_run_snapshot (named, 0), "threads.1.tid");
  g_autoptr (PtRun) by_thread = pt_run ("--json -d 0.05 -n 1 -p %.0f", tid);
  GPid twin = pt_start ("'%s' sleep=1", path);

  pt_wait_for_threads (twin, 2);

  g_autoptr (PtRun) twice = pt_run ("--json -n 1 -p %s", name);

  assert_between (pt_json_number (pt_run_snapshot (named, 0), "processes.0.pid"), pid, pid);
  assert_between (pt_json_number (pt_run_snapshot (by_thread, 0), "processes.0.pid"), pid, pid);
  assert_contains (twice->err, "2 processes have that name");
  assert_int_equal (twice->status, 1);
  pt_finish (pid, SIGKILL);
  pt_finish (twin, SIGKILL);
}

static void
a_script_is_found_by_its_name (void **state)
{
  g_autofree char *name = g_strdup_printf ("script-%d.py", getpid ());
  GPid pid = pt_start (
      "/usr/bin/python3 -u '%s'",
      pt_scratch_file (name, "import threading; threading.Timer(60, print).start()\n", -1));

  pt_wait_for_threads (pid, 2);

  g_autoptr (PtRun) run = pt_run ("--json -d 0.05 -n 1 -p %s", name);

  assert_between (pt_json_number (pt_run_snapshot (run, 0), "processes.0.pid"), pid, pid);
  pt_finish (pid, SIGKILL);
}

static void
without_a_source_the_only_pipeline_is_taken (void **state)
{
  skip_without_namespaces ();

  const char *script =
      pt_scratch_file ("pick.sh",
                       "start() { gst-launch-1.0 " PIPELINE " &\n"
                       "  until grep -qs :src /proc/$!/task/*/comm; do sleep 0.05; done; }\n"
                       "for n in 0 1 2; do \"$1\" --json -d 0.05 -n 1; [ $n = 2 ] || start; done\n"
                       "\"$1\" -p gst-launch\n",
                       -1);
  g_autoptr (PtRun) run = pt_run_program (ALONE "sh '%s' '" PT_TEST_PROGRAM "'", script);
  json_t *process = first_process (pt_run_snapshot (run, 0));

  assert_contains (run->err, "No GStreamer or GNU Radio process is running");
  assert_int_equal (json_array_size (run->snapshots), 1);
  assert_string_equal (pt_json_text (process, "kind"), "gstreamer");
  assert_contains (pt_json_text (process, "note"), "--attach");
  assert_contains (run->err, "2 processes use GStreamer or GNU Radio");
  assert_contains (run->err, "if you mean gst-launch-1.0, use -p");
}

static void
the_end_of_the_process_ends_the_run (void **state)
{
  static const struct {
    int number;
    const char *message;
  } ends[] = { { SIGTERM, "was ended by signal 15" }, { SIGSEGV, "crashed with signal 11" } };

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++) {
    GPid pid = pt_start ("prlimit --core=0 sleep 60");
    g_autoptr (PtFollow) follow = pt_follow (PT_JSON "-d 0.1 -p %d", pid);

    pt_follow_next (follow);
    kill (pid, ends[i].number);
    assert_int_equal (pt_follow_finish (follow, 0), 0);
    assert_contains (follow->err, ends[i].message);
    assert_true (json_is_true (json_object_get (follow->snapshot, "partial")));
    assert_string_equal (pt_json_text (first_process (follow->snapshot), "state"), "ended");

    g_autoptr (PtRun) late = pt_run ("-p %d", pid);

    assert_contains (late->err, "has ended");
    assert_int_equal (late->status, 1);
    pt_finish (pid, 0);
  }
}

static void
a_reused_pid_is_not_followed (void **state)
{
  skip_without_namespaces ();

  const char *script = pt_scratch_file ("reuse.sh",
                                        "sleep 60 & old=$!\n"
                                        "\"$1\" --json -d 0.1 -p $old >\"$3\" & monitor=$!\n"
                                        "until [ -s \"$3\" ]; do sleep 0.05; done\n"
                                        "kill -STOP $monitor; kill $old; wait $old\n"
                                        "echo $((old - 1)) >/proc/sys/kernel/ns_last_pid\n"
                                        "\"$2\" sleep=3 & [ $! = $old ] || exit 77\n"
                                        "until grep -q crowd /proc/$old/comm; do sleep 0.05; done\n"
                                        "kill -CONT $monitor; wait $monitor; cat \"$3\"\n",
                                        -1);
  g_autoptr (PtRun) run = pt_run_program (ALONE "sh '%s' '" PT_TEST_PROGRAM "' " CROWD "'%s'",
                                          script, pt_scratch_path ("reuse.json"));

  if (run->status == 77)
    skip ();
  assert_string_equal (pt_json_text (first_process (pt_run_snapshot (run, -1)), "state"), "ended");
  assert_null (strstr (run->out, "crowd"));
  assert_contains (run->err, "has ended");
}

static void
anothers_process_shows_its_threads_and_says_why (void **state)
{
  /* Nobody but root may look into a program that they cannot read. */
  g_autofree char *folder = g_dir_make_tmp ("pipetop-XXXXXX", NULL);
  g_autoptr (PtRun) copied = pt_run_program (
      "sh -c 'chmod 755 $0 && install \"$1\" $0 && install -m 111 $(command -v gst-launch-1.0) $0' "
      "%s '" PT_TEST_PROGRAM "'",
      folder);
  GPid pid = pt_start ("%s/gst-launch-1.0 " PIPELINE, folder);

  pt_wait_for_threads (pid, 3);

  g_autoptr (PtFollow) follow = pt_follow (
      "%s %s/pipetop --json -d 0.1 -p %d",
      geteuid () == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : "", folder, pid);

  assert_between (pt_json_number (pt_follow_until_row (follow, "threads", "src:src"), "cpu_pct"), 0,
                  100);
  assert_contains (pt_json_text (first_process (follow->snapshot), "note"), "root");
  pt_finish (pid, SIGKILL);
  pt_run_free (pt_run_program ("rm -r %s", folder));
}

static void
nothing_that_happens_to_pipetop_reaches_the_process (void **state)
{
  static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGKILL, SIGSTOP };
  GPid pid = pt_start (TRACED "gst-launch-1.0 " PIPELINE);

  for (guint i = 0; i < G_N_ELEMENTS (signals); i++) {
    g_autoptr (PtFollow) victim = pt_follow (PT_JSON "-d 0.1 -p %d", pid);

    pt_follow_until_row (victim, "blocks", "src");
    if (signals[i] == SIGSTOP)
      kill (victim->pid, SIGSTOP);
    else
      assert_int_equal (pt_follow_finish (victim, signals[i]), signals[i] == SIGKILL ? 137 : 0);

    g_autoptr (PtFollow) witness = pt_follow (PT_JSON "-d 0.1 -p %d", pid);

    assert_soon (pt_json_number (pt_follow_until_row (witness, "blocks", "src"), "buffers") >= 5);
    if (signals[i] == SIGSTOP)
      kill (victim->pid, SIGCONT);
  }
  assert_int_equal (pt_finish (pid, SIGINT), 0);
}

static void
a_feed_that_appears_later_is_noticed (void **state)
{
  GPid pid = pt_start (TRACED "sh -c 'kill -STOP $$; exec gst-launch-1.0 " PIPELINE "'");
  g_autoptr (PtFollow) follow = pt_follow (PT_JSON "-d 0.1 -p %d", pid);

  assert_soon (
      strcmp (pt_json_text (first_process (pt_follow_next (follow)), "state"), "stopped") == 0);
  assert_string_equal (pt_json_text (first_process (follow->snapshot), "kind"), "other");
  kill (pid, SIGCONT);
  pt_follow_until_row (follow, "blocks", "src");
  assert_string_equal (pt_json_text (first_process (follow->snapshot), "name"), "gst-launch-1.0");
  pt_finish (pid, SIGKILL);
}

static void
a_closed_pipe_ends_the_run_quietly (void **state)
{
  g_autoptr (PtFollow) follow = pt_follow (PT_JSON "-d 3600 -p %d", getpid ());

  g_clear_pointer (&follow->out, fclose);
  assert_int_equal (pt_follow_finish (follow, 0), 0);
  assert_string_equal (follow->err, "");
}

static void
a_stalled_reader_does_not_keep_pipetop_alive (void **state)
{
  GPid pid = pt_start (CROWD "sleep=1000");

  pt_wait_for_threads (pid, 1001);

  g_autoptr (PtFollow) follow = pt_follow (PT_JSON "-d 0.01 -p %d", pid);

  pt_follow_next (follow);
  kill (follow->pid, SIGTERM);
  assert_soon (!pt_is_running (follow->pid));
  g_clear_pointer (&follow->out, fclose);
  assert_int_equal (pt_follow_finish (follow, 0), 0);
  pt_finish (pid, SIGKILL);
}

static void
a_full_disk_is_reported (void **state)
{
  g_autoptr (PtRun) output =
      pt_run_program ("sh -c '\"$0\" -d 0.02 -p $$ >/dev/full' '" PT_TEST_PROGRAM "'");
  const char *path = pt_scratch_path ("cut.gz");
  g_autoptr (PtRun) recording = pt_run_program (
      "prlimit --fsize=1500 " PT_JSON "-d 0.02 -p %d --record '%s'", getpid (), path);

  assert_contains (output->err, "No space left on device");
  assert_int_equal (output->status, 1);
  assert_contains (recording->err, path);
  assert_contains (recording->err, "File too large");
  assert_int_equal (recording->status, 1);
}

static void
the_time_limit_is_covered_to_its_end (void **state)
{
  g_autoptr (PtRun) run = pt_run ("--json -d 0.2 -t 0.5 -p %d", getpid ());
  double covered_s = 0;

  for (int i = 0; i < (int) json_array_size (run->snapshots); i++)
    covered_s += pt_json_number (pt_run_snapshot (run, i), "interval_s");
  assert_between (covered_s, 0.499, 10);
  assert_between (pt_json_number (pt_run_snapshot (run, -1), "time_s") - covered_s, -0.01, 0.01);
  assert_between (json_array_size (run->snapshots), 1, 3);
}

static void
names_stay_text_and_can_be_filtered (void **state)
{
  GPid pid = pt_start (CROWD "sleep=2 wake=1 'name=X\033[2J\n\xff\"'");

  pt_wait_for_threads (pid, 4);

  g_autoptr (PtRun) json = pt_run ("--json -d 0.05 -n 1 -f ^x -p %d", pid);
  g_autoptr (PtRun) text = pt_run ("-d 0.05 -n 1 -f ^x -p %d", pid);

  assert_int_equal (json_array_size (json_object_get (pt_run_snapshot (json, 0), "threads")), 2);
  assert_non_null (pt_json_row (pt_run_snapshot (json, 0), "threads", "X\\x1b[2J\\x0a\\xff\""));
  assert_contains (text->out, "\nX\\x1b[2J\\x0a\\xff\"  ");
  assert_null (strstr (text->out, "waker"));
  pt_finish (pid, SIGKILL);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (a_process_is_found_by_its_whole_name),
    cmocka_unit_test (a_script_is_found_by_its_name),
    cmocka_unit_test (without_a_source_the_only_pipeline_is_taken),
    cmocka_unit_test (the_end_of_the_process_ends_the_run),
    cmocka_unit_test (a_reused_pid_is_not_followed),
    cmocka_unit_test (anothers_process_shows_its_threads_and_says_why),
    cmocka_unit_test (nothing_that_happens_to_pipetop_reaches_the_process),
    cmocka_unit_test (a_feed_that_appears_later_is_noticed),
    cmocka_unit_test (a_closed_pipe_ends_the_run_quietly),
    cmocka_unit_test (a_stalled_reader_does_not_keep_pipetop_alive),
    cmocka_unit_test (a_full_disk_is_reported),
    cmocka_unit_test (the_time_limit_is_covered_to_its_end),
    cmocka_unit_test (names_stay_text_and_can_be_filtered),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
