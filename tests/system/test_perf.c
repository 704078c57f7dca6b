/* Running the perf program. */
#include "profile/perf.h"
#include "support/burn.h"
#include "support/recordings.h"
#include "support/run.h"

#include <signal.h>
#include <unistd.h>

static void
on_done (const char *path, const GError *error, gpointer outcome)
{
  *(char **) outcome = g_strdup (error ? error->message : path);
}

static char *
record (int pid, const GArray *tids, const char *path)
{
  g_autoptr (GError) error = NULL;
  char *outcome = NULL;
  g_autoptr (PtPerf) perf = pt_perf_record (pid, tids, 0.3, path, on_done, &outcome, &error);

  while (perf && !outcome)
    g_main_context_iteration (NULL, TRUE);
  return perf ? outcome : g_strdup (error->message);
}

static void
require_perf (void)
{
  pt_require_perf_events ();
  if (!pt_perf_is_installed ())
    skip ();

  /* Ubuntu's is a script that may lack the program for this kernel. */
  g_autoptr (PtRun) version = pt_run_program ("perf version");

  if (version->status != 0)
    skip ();
}

static void
dead_threads_are_left_out (void **state)
{
  require_perf ();

  const char *path = pt_scratch_path ("perf.data");
  GPid dead = pt_start ("true"), target = pt_start (PT_BURN ("burn") "20");
  g_autoptr (GArray) tids = g_array_new (FALSE, FALSE, sizeof (int));

  pt_finish (dead, 0);
  g_array_append_val (tids, dead);

  g_autofree char *refusal = record (target, tids, path);

  g_array_append_val (tids, target);

  g_autofree char *written = record (target, tids, path);

  pt_finish (target, SIGKILL);
  assert_contains (refusal, "have ended");
  assert_string_equal (written, path);

  g_autoptr (PtRun) report = pt_run_program ("perf script --no-inline -F ip,sym -i %s", path);

  assert_contains (report->out, "burn_sixty");
#ifndef __arm__ /* where perf's own unwinder seldom finds a caller */
  assert_contains (report->out, "burn_all");
#endif
}

static void
a_failure_is_explained (void **state)
{
  require_perf ();

  g_autofree char *outcome = record (getpid (), NULL, "/no/such/perf.data");

  assert_contains (outcome, "perf failed: ");
  assert_contains (outcome, "/no/such");
}

static void
a_missing_perf_names_its_package (void **state)
{
  g_autofree char *path = g_strdup (g_getenv ("PATH"));

  g_setenv ("PATH", "/no/such", TRUE);

  gboolean installed = pt_perf_is_installed ();
  g_autofree char *outcome = record (getpid (), NULL, "unused");

  g_setenv ("PATH", path, TRUE);
  assert_false (installed);
  assert_contains (outcome, "linux-perf");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (dead_threads_are_left_out),
    cmocka_unit_test (a_failure_is_explained),
    cmocka_unit_test (a_missing_perf_names_its_package),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
