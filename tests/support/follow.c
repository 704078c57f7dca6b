#include "support/follow.h"

#include "target/proc.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/mman.h>
#include <unistd.h>

PtFollow *
pt_follow (const char *format, ...)
{
  PtFollow *follow = g_new0 (PtFollow, 1);
  va_list args;
  int out[2];

  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);
  assert_true (g_unix_open_pipe (out, FD_CLOEXEC, NULL));
  follow->err_fd = memfd_create ("stderr", MFD_CLOEXEC);
  follow->pid = pt_start_with_output (line, out[1], follow->err_fd);
  follow->out = fdopen (out[0], "r");
  close (out[1]);
  return follow;
}

static gboolean
read_snapshot (PtFollow *follow)
{
  g_autofree char *line = NULL;
  size_t size = 0;

  if (getline (&line, &size, follow->out) < 0)
    return FALSE;
  json_decref (follow->snapshot);
  follow->snapshot = json_loads (line, 0, NULL);
  assert_non_null (follow->snapshot);
  return TRUE;
}

json_t *
pt_follow_next (PtFollow *follow)
{
  if (!read_snapshot (follow)) {
    int status = pt_follow_finish (follow, 0);

    fail_msg ("the output ended; status %d, standard error:\n%s", status, follow->err);
  }
  return follow->snapshot;
}

json_t *
pt_follow_until_row (PtFollow *follow, const char *table, const char *name)
{
  assert_soon (pt_json_row (pt_follow_next (follow), table, name));
  return pt_json_row (follow->snapshot, table, name);
}

int
pt_follow_finish (PtFollow *follow, int signal)
{
  g_autofree char *err_path = g_strdup_printf ("/proc/self/fd/%d", follow->err_fd);

  if (signal)
    kill (follow->pid, signal);
  while (follow->out && read_snapshot (follow))
    continue;

  int status = pt_finish (follow->pid, 0);

  follow->pid = 0;
  assert_true (g_file_get_contents (err_path, &follow->err, NULL, NULL));
  return status;
}

void
pt_follow_free (PtFollow *follow)
{
  if (follow->pid)
    pt_follow_finish (follow, SIGTERM);
  g_clear_pointer (&follow->out, fclose);
  close (follow->err_fd);
  json_decref (follow->snapshot);
  g_free (follow->err);
  g_free (follow);
}

const char *
pt_json_text (json_t *row, const char *key)
{
  const char *text = json_string_value (json_object_get (row, key));

  return text ? text : "";
}

gboolean
pt_is_running (int pid)
{
  PtProcStat stat;

  return pt_proc_stat (pid, &stat) && !pt_proc_stat_has_ended (&stat);
}

void
pt_wait_for_threads (int pid, int count)
{
  PtProcStat stat;

  assert_soon (pt_proc_stat (pid, &stat) && stat.n_threads >= count);
}
