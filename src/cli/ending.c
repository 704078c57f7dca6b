#include "cli/ending.h"

#include "cli/message.h"

#include <stdio.h>
#include <sys/wait.h>

#define SHOWN_OUTPUT_LINES 10

char *
pt_ending_describe (const char *name, int pid, int wait_status, gboolean is_child)
{
  int number = WIFSIGNALED (wait_status) ? WTERMSIG (wait_status) : 0;
  gboolean crashed = number == SIGSEGV || number == SIGABRT || number == SIGBUS ||
                     number == SIGILL || number == SIGFPE || number == SIGTRAP;

  if (number)
    return g_strdup_printf ("%s (%d) %s signal %d (%s)", name, pid,
                            crashed ? "crashed with" : "was ended by", number,
                            g_strsignal (number));
  if (wait_status == 0 && !is_child)
    return g_strdup_printf ("%s (%d) has ended", name, pid);
  return g_strdup_printf ("%s (%d) exited with status %d", name, pid, WEXITSTATUS (wait_status));
}

void
pt_ending_show_failure (const PtLauncher *launcher)
{
  int wait_status;

  if (!launcher->capture || !pt_launcher_has_ended (launcher, &wait_status) || wait_status == 0)
    return;

  g_auto (GStrv) lines = pt_capture_tail (launcher->capture, SHOWN_OUTPUT_LINES);

  for (char **line = lines; *line; line++)
    fprintf (stderr, "%s\n", *line);
}

void
pt_ending_leave (const PtLauncher *launcher)
{
  if (!pt_launcher_has_ended (launcher, NULL))
    pt_message ("The command runs on; watch it again with pipetop -p %d", launcher->pid);
}

void
pt_ending_stop (PtLauncher *launcher)
{
  if (pt_launcher_stop (launcher) == SIGKILL)
    pt_message ("The command (%d) did not end when asked to, and was killed", launcher->pid);
}
