#include "support/host.h"

#include "feed/attach.h"
#include "support/run.h"
#include "target/proc.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void
open_to_debuggers (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

PtTestHost *
pt_test_host_start (const char *format, ...)
{
  PtTestHost *host = g_new0 (PtTestHost, 1);
  g_auto (GStrv) argv = NULL;
  va_list args;
  int out = -1;

  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);
  assert_true (g_shell_parse_argv (line, NULL, &argv, NULL));
  assert_true (
      g_spawn_async_with_pipes (NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                open_to_debuggers, NULL, &host->pid, NULL, &out, NULL, NULL));
  host->out = fdopen (out, "r");
  return host;
}

const char *
pt_test_host_await (PtTestHost *host, const char *part)
{
  static char line[4096];

  while (fgets (line, sizeof line, host->out)) {
    if (strstr (line, part))
      return line;
  }
  fail_msg ("the program ended without printing \"%s\"", part);
  return NULL;
}

void
pt_test_host_await_sleep (const PtTestHost *host)
{
  PtProcStat stat;

  while (pt_proc_stat (host->pid, &stat) && stat.state != 'S' && stat.state != 'Z')
    g_usleep (1000);
}

int
pt_test_host_finish (PtTestHost *host, int signal)
{
  GPid pid = host->pid;

  host->pid = 0;
  return pt_finish (pid, signal);
}

void
pt_test_host_free (PtTestHost *host)
{
  if (host->pid)
    pt_finish (host->pid, SIGKILL);
  fclose (host->out);
  g_free (host);
}

gboolean
pt_test_has_tracer (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", pid);
  g_autofree char *maps = NULL;

  return g_file_get_contents (path, &maps, NULL, NULL) && strstr (maps, PT_ATTACH_LIBRARY);
}

int
pt_test_yama_scope (void)
{
  char text[8];

  return pt_proc_read (AT_FDCWD, text, sizeof text, "/proc/sys/kernel/yama/ptrace_scope")
             ? text[0] - '0'
             : 0;
}

gboolean
pt_test_may_attach (void)
{
  return pt_test_yama_scope () <= (geteuid () == 0 ? 2 : 1) &&
         pt_proc_status_number (getpid (), getpid (), "Seccomp") <= 0;
}
