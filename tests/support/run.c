#include "support/run.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static char **
split (const char *prefix, const char *format, va_list args)
{
  g_autofree char *rest = g_strdup_vprintf (format, args);
  g_autofree char *line = g_strconcat (prefix, rest, NULL);
  char **argv = NULL;

  assert_true (g_shell_parse_argv (line, NULL, &argv, NULL));
  return argv;
}

static int
status_of (int wait_status)
{
  return WIFEXITED (wait_status) ? WEXITSTATUS (wait_status) : 128 + WTERMSIG (wait_status);
}

static PtRun *
run_to_end (char **argv)
{
  PtRun *run = g_new0 (PtRun, 1);

  assert_true (g_spawn_sync (NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &run->out,
                             &run->err, &run->status, NULL));
  run->status = status_of (run->status);
  run->snapshots = json_array ();
  for (const char *line = run->out, *end; (end = strchr (line, '\n')); line = end + 1) {
    if (*line == '{')
      json_array_append_new (run->snapshots, json_loadb (line, end - line, 0, NULL));
  }
  return run;
}

#define BOUNDED "timeout -k 5 120 "

PtRun *
pt_run (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_auto (GStrv) argv = split (BOUNDED "'" PT_TEST_PROGRAM "' ", format, args);
  va_end (args);
  return run_to_end (argv);
}

PtRun *
pt_run_program (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_auto (GStrv) argv = split (BOUNDED, format, args);
  va_end (args);
  return run_to_end (argv);
}

void
pt_run_free (PtRun *run)
{
  g_free (run->out);
  g_free (run->err);
  json_decref (run->snapshots);
  g_free (run);
}

static void
die_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

GPid
pt_start_with_output (const char *line, int out_fd, int err_fd)
{
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
  g_auto (GStrv) argv = NULL;
  GPid pid = 0;

  assert_true (g_shell_parse_argv (line, NULL, &argv, NULL));
  assert_true (g_spawn_async_with_fds (NULL, argv, NULL,
                                       out_fd < 0 ? flags | G_SPAWN_STDOUT_TO_DEV_NULL : flags,
                                       die_with_parent, NULL, &pid, -1, out_fd, err_fd, NULL));
  return pid;
}

GPid
pt_start (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);
  return pt_start_with_output (line, -1, -1);
}

int
pt_finish (GPid pid, int signal)
{
  int status = 0;

  if (signal)
    kill (pid, signal);
  assert_int_equal (waitpid (pid, &status, 0), pid);
  return status_of (status);
}

json_t *
pt_run_snapshot (const PtRun *run, int index)
{
  json_t *snapshot = json_array_get (
      run->snapshots, index < 0 ? json_array_size (run->snapshots) + index : (size_t) index);

  if (!snapshot)
    fail_msg ("no snapshot %d; status %d, standard error:\n%s", index, run->status, run->err);
  return snapshot;
}

json_t *
pt_json_row (json_t *snapshot, const char *table, const char *name)
{
  json_t *rows = json_object_get (snapshot, table);

  for (size_t i = 0; i < json_array_size (rows); i++) {
    json_t *row = json_array_get (rows, i);

    if (g_strcmp0 (json_string_value (json_object_get (row, "name")), name) == 0)
      return row;
  }
  return NULL;
}

double
pt_json_number (json_t *object, const char *path)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);

  for (char **key = keys; *key; key++) {
    object = json_is_array (object) ? json_array_get (object, g_ascii_strtoull (*key, NULL, 10))
                                    : json_object_get (object, *key);
  }
  return json_is_number (object) ? json_number_value (object) : NAN;
}

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
pt_run_median (const PtRun *run, const char *name, const char *path)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));

  for (size_t i = 1; i < json_array_size (run->snapshots); i++) {
    json_t *snapshot = json_array_get (run->snapshots, i);
    double value = pt_json_number (pt_json_row (snapshot, "blocks", name), path);

    if (!isnan (value) && !json_is_true (json_object_get (snapshot, "partial")))
      g_array_append_val (values, value);
  }
  g_array_sort (values, compare_numbers);
  return values->len ? g_array_index (values, double, values->len / 2) : NAN;
}
