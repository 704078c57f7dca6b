/* The loader alone, with a stand-in for the tracer. */
#include "support/host.h"
#include "support/run.h"
#include "target/attach.h"
#include "target/attach/load.h"
#include "target/proc.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* Anyone may read these. */
static char *folder, *library, *program;

static char *
copy_to_folder (const char *from, const char *name)
{
  char *to = g_build_filename (folder, name, NULL);
  g_autoptr (PtRun) run = pt_run_program ("install -m 755 '%s' '%s'", from, to);

  assert_int_equal (run->status, 0);
  return to;
}

static int
make_folder (void **state)
{
  folder = g_dir_make_tmp ("pipetop-attach-XXXXXX", NULL);
  library = copy_to_folder (PT_TEST_BUILT ("libgststandin.so"), PT_ATTACH_LIBRARY);
  program = copy_to_folder (PT_TEST_BUILT ("parked"), "parked");
  return g_chmod (folder, 0755);
}

static int
remove_folder (void **state)
{
  pt_run_free (pt_run_program ("rm -r '%s'", folder));
  return 0;
}

static PtTestHost *
start_parked (const char *prefix, const char *way)
{
  PtTestHost *host = pt_test_host_start ("%s '%s' %s", prefix, program, way);

  pt_test_host_await (host, "waiting");
  pt_test_host_await_sleep (host);
  return host;
}

static void
assert_attaches (int pid)
{
  g_autoptr (GError) error = NULL;

  if (!pt_attach_library (pid, library, &error))
    fail_msg ("%s", error->message);
  assert_true (pt_test_has_tracer (pid));
}

static void
assert_refused (int pid, const char *cause, const char *remedy)
{
  g_autoptr (GError) error = NULL;

  assert_false (pt_attach_library (pid, library, &error));
  assert_contains (error->message, cause);
  assert_contains (error->message, remedy);
  assert_false (pt_test_has_tracer (pid));
}

/* The program checks its own registers, signal state and wait. The signal is repeated because one
 * that comes before the thread is back in its call does not end that call. */
static void
assert_undisturbed (PtTestHost *host)
{
  siginfo_t ended = { 0 };

  assert_int_equal (waitid (P_PID, host->pid, &ended, WEXITED | WNOHANG | WNOWAIT), 0);
  assert_int_equal (ended.si_pid, 0);
  do {
    pt_test_host_await_sleep (host);
    kill (host->pid, SIGUSR1);
    g_usleep (2000);
  } while (waitid (P_PID, host->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid);
  assert_int_equal (pt_test_host_finish (host, 0), 0);
}

static void
leaves_each_kind_of_wait_as_it_was (void **state)
{
  static const char *const ways[] = { "poll", "select", "sleep", "condition", "lock", "vectors" };

  for (guint i = 0; i < G_N_ELEMENTS (ways); i++) {
    g_autoptr (PtTestHost) host = start_parked ("", ways[i]);

    assert_attaches (host->pid);
    assert_attaches (host->pid);
    assert_undisturbed (host);
  }
}

static void
keeps_the_time_left_of_a_wait (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "timed");

  g_usleep (1000000);
  assert_attaches (host->pid);
  /* Started afresh, the wait of 3000 ms would take 4000. */
  assert_between (g_ascii_strtod (pt_test_host_await (host, ""), NULL), 3000, 3990);
  assert_int_equal (pt_test_host_finish (host, 0), 0);
}

static GPid
start_loader (int pid)
{
  PtHost host;

  assert_true (pt_host_examine (&host, pid, NULL));

  GPid loader = fork ();

  if (loader == 0)
    _exit (!pt_load (&host, library, NULL));
  return loader;
}

static void
thread_restores_itself_when_the_loader_dies_in_dlopen (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("env PT_TEST_HOLD_MS=300", "vectors");
  GPid loader = start_loader (host->pid);

  while (!pt_test_has_tracer (host->pid))
    g_usleep (1000);
  pt_finish (loader, SIGKILL);
  assert_undisturbed (host);
}

static void
survives_the_loader_dying_at_any_moment (void **state)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  g_autoptr (PtTestHost) timed = start_parked ("", "vectors");
  gint64 started_us = g_get_monotonic_time ();

  assert_int_equal (pt_finish (start_loader (timed->pid), 0), 0);

  int whole_us = (int) MIN (g_get_monotonic_time () - started_us, 50000);

  for (int round = 0; round < 20; round++) {
    g_autoptr (PtTestHost) host = start_parked ("", "vectors");

    for (int i = 0; i < 5; i++) {
      GPid loader = start_loader (host->pid);

      g_usleep (g_rand_int_range (random, 0, whole_us));
      pt_finish (loader, SIGKILL);
    }
    assert_attaches (host->pid);
    assert_undisturbed (host);
  }
}

static void
refuses_without_a_safe_thread (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "epoll");

  assert_refused (host->pid, "safe place", "GST_TRACERS=pipetop");
  assert_undisturbed (host);
}

static void
refuses_a_stopped_process (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "poll");

  kill (host->pid, SIGSTOP);
  waitpid (host->pid, NULL, WUNTRACED);
  assert_refused (host->pid, "is stopped", "kill -CONT");
  kill (host->pid, SIGCONT);
  assert_undisturbed (host);
}

static void
refuses_a_traced_process (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "poll");

  assert_int_equal (ptrace (PTRACE_SEIZE, host->pid, NULL, NULL), 0);
  assert_refused (host->pid, "already traced", "detach");
}

static void
refuses_under_seccomp (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "seccomp");

  assert_refused (host->pid, "seccomp", "GST_TRACERS=pipetop");
  assert_undisturbed (host);
}

static void
refuses_another_architecture (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "foreign");

  assert_refused (host->pid, "another architecture", "use a pipetop built for");
  assert_undisturbed (host);
}

static void
refuses_without_gstreamer (void **state)
{
  g_autoptr (PtTestHost) host = pt_test_host_start ("sleep 60");

  pt_test_host_await_sleep (host);
  assert_refused (host->pid, "not loaded GStreamer", "leave out --attach");

  GPid pid = host->pid;

  pt_test_host_finish (host, SIGKILL);
  assert_refused (pid, "Cannot attach to process", "has ended");
}

static void
refuses_a_static_program (void **state)
{
  g_autofree char *source = g_build_filename (folder, "static.c", NULL);

  g_file_set_contents (source, "int pause (void); int main (void) { return pause (); }", -1, NULL);

  g_autoptr (PtRun) built = pt_run_program ("cc -static -o '%s/static' '%s'", folder, source);

  if (built->status != 0)
    skip ();

  g_autoptr (PtTestHost) host = pt_test_host_start ("'%s/static'", folder);

  pt_test_host_await_sleep (host);
  assert_refused (host->pid, "statically linked", "leave out --attach");
}

static void
refuses_a_tracer_of_another_version (void **state)
{
  g_autofree char *prefix =
      g_strdup_printf ("env PT_TEST_OTHER_VERSION=1 LD_PRELOAD='%s'", library);
  g_autoptr (PtTestHost) host = start_parked (prefix, "poll");
  g_autoptr (GError) error = NULL;

  assert_false (pt_attach_library (host->pid, library, &error));
  assert_contains (error->message, "another version of pipetop; use that version");
  assert_undisturbed (host);
}

static void
says_why_the_library_does_not_load (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "vectors");
  g_autoptr (GError) error = NULL;

  assert_false (pt_attach_library (host->pid, PT_TEST_FIXTURE ("parked.c"), &error));
  assert_contains (error->message, "invalid ELF header");
  assert_undisturbed (host);
}

/* As an ordinary user, whoever runs the tests. */
static void
assert_refused_to_user (int pid, const char *cause)
{
  GPid child = fork ();

  if (child == 0) {
    g_autoptr (GError) error = NULL;

    if (geteuid () == 0 && (setgid (65534) < 0 || setuid (65534) < 0))
      _exit (2);
    _exit (pt_attach_library (pid, library, &error) || !strstr (error->message, cause));
  }
  assert_int_equal (pt_finish (child, 0), 0);
}

static void
refuses_without_permission (void **state)
{
  g_autoptr (PtTestHost) host = start_parked ("", "undumpable");

  assert_refused_to_user (host->pid, "not yours to debug; run pipetop with sudo");
  assert_undisturbed (host);
}

static void
names_yama (void **state)
{
  if (pt_test_yama_scope () != 1)
    skip ();

  g_autoptr (PtTestHost) host = start_parked (geteuid () == 0 ? PT_TEST_AS_NOBODY : "", "yama");

  assert_refused_to_user (host->pid, "kernel.yama.ptrace_scope=0");
  assert_undisturbed (host);
}

static guint
count_descriptors (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/fd", pid);
  g_autoptr (GDir) descriptors = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (descriptors))
    count++;
  return count;
}

static void
hands_a_copy_to_a_user_who_cannot_read_the_library (void **state)
{
  if (geteuid () != 0)
    skip ();

  g_autoptr (PtTestHost) host = start_parked (PT_TEST_AS_NOBODY, "vectors");
  guint descriptors = count_descriptors (host->pid);

  g_chmod (library, 0700);
  assert_attaches (host->pid);
  g_chmod (library, 0755);
  assert_int_equal (count_descriptors (host->pid), descriptors);
  assert_undisturbed (host);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (leaves_each_kind_of_wait_as_it_was),
    cmocka_unit_test (keeps_the_time_left_of_a_wait),
    cmocka_unit_test (thread_restores_itself_when_the_loader_dies_in_dlopen),
    cmocka_unit_test (survives_the_loader_dying_at_any_moment),
    cmocka_unit_test (refuses_without_a_safe_thread),
    cmocka_unit_test (refuses_a_stopped_process),
    cmocka_unit_test (refuses_a_traced_process),
    cmocka_unit_test (refuses_under_seccomp),
    cmocka_unit_test (refuses_another_architecture),
    cmocka_unit_test (refuses_without_gstreamer),
    cmocka_unit_test (refuses_a_static_program),
    cmocka_unit_test (refuses_a_tracer_of_another_version),
    cmocka_unit_test (says_why_the_library_does_not_load),
    cmocka_unit_test (refuses_without_permission),
    cmocka_unit_test (names_yama),
    cmocka_unit_test (hands_a_copy_to_a_user_who_cannot_read_the_library),
  };

  if (!pt_test_may_attach ())
    return PT_TEST_SKIPPED;
  return cmocka_run_group_tests (tests, make_folder, remove_folder);
}
