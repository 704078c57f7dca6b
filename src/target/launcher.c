#include "target/launcher.h"

#include "model/error.h"
#include "target/descriptors.h"
#include "target/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TERMINATE_PATIENCE_MS 2000

typedef struct {
  int pid;
  int fd;
} Waiter;

/* GLib's child watch would reap the command before its CPU time is read, and the kernels of many
 * boards have no pidfd. */
static gpointer
wait_without_reaping (gpointer data)
{
  g_autofree Waiter *waiter = data;
  siginfo_t info;

  while (waitid (P_PID, waiter->pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    continue;
  close (waiter->fd);
  return NULL;
}

static void
leave_our_session (gpointer unused)
{
  setsid ();
  pt_descriptors_restore ();
  /* A shell starts its background jobs with the first ignored, and pipetop ignores the others. */
  signal (SIGINT, SIG_DFL);
  signal (SIGPIPE, SIG_DFL);
  signal (SIGXFSZ, SIG_DFL);
}

static const char *
explain_missing (char **command)
{
  if (strchr (command[0], ' ') && !command[1])
    return "no such program; give a program and its arguments as separate words, without quotes";
  if (g_strv_contains ((const char *const *) command, "!") && !strstr (command[0], "gst-"))
    return "no such program; to run a pipeline, put gst-launch-1.0 before it";
  return "no such program; check its name and PATH";
}

gboolean
pt_launcher_check (char **command, GError **error)
{
  const char *program = command[0];
  g_autofree char *path = g_find_program_in_path (program);

  if (path)
    return TRUE;

  const char *cause = !g_file_test (program, G_FILE_TEST_IS_REGULAR) ? explain_missing (command)
                      : strchr (program, '/')
                          ? "it is not executable; use chmod +x, or put its interpreter first"
                          : "it is not in PATH; put ./ before its name";

  return pt_fail (error, "Cannot run %s: %s", program, cause);
}

static gboolean
spawn (PtLauncher *launcher, char **command, gboolean capture, GError **error)
{
  g_auto (GStrv) environment = g_get_environ ();
  g_autoptr (GError) untraced = NULL;
  GSpawnFlags flags =
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  int output_fd = -1;

  if (!pt_environment_add_tracer (&environment, launcher->announce_fd, &untraced))
    launcher->untraced = g_strdup (untraced->message);
  if (!capture) {
    output_fd = fcntl (STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
  } else if ((launcher->capture = pt_capture_new (&output_fd, error))) {
    /* As on a terminal, each line shows when it is printed. */
    environment = g_environ_setenv (environment, "PYTHONUNBUFFERED", "1", FALSE);
  } else {
    return FALSE;
  }
  /* The keyboard belongs to the screen. */
  if (!capture || !isatty (STDIN_FILENO))
    flags |= G_SPAWN_CHILD_INHERITS_STDIN;

  gboolean spawned = g_spawn_async_with_fds (NULL, command, environment, flags, leave_our_session,
                                             NULL, &launcher->pid, -1, output_fd, output_fd, error);

  close (output_fd);
  return spawned;
}

PtLauncher *
pt_launcher_new (char **command, gboolean capture, GError **error)
{
  int announce[2], end[2];

  if (!g_unix_open_pipe (announce, FD_CLOEXEC, error))
    return NULL;
  if (!g_unix_open_pipe (end, FD_CLOEXEC, error)) {
    close (announce[0]);
    close (announce[1]);
    return NULL;
  }

  PtLauncher *launcher = g_new0 (PtLauncher, 1);

  launcher->announce_fd = announce[0];
  launcher->announce_writer_fd = announce[1];
  launcher->end_fd = end[0];
  launcher->family = pt_family_new ();
  g_unix_set_fd_nonblocking (launcher->announce_fd, TRUE, NULL);
  /* If it is ignored, the kernel discards the exit status. */
  struct sigaction child_action;

  if (sigaction (SIGCHLD, NULL, &child_action) == 0 && child_action.sa_handler == SIG_IGN)
    signal (SIGCHLD, SIG_DFL);
  if (!spawn (launcher, command, capture, error)) {
    close (end[1]);
    pt_launcher_free (launcher);
    return NULL;
  }

  Waiter *waiter = g_new (Waiter, 1);

  *waiter = (Waiter){ launcher->pid, end[1] };
  g_thread_unref (g_thread_new ("waiter", wait_without_reaping, waiter));
  return launcher;
}

void
pt_launcher_free (PtLauncher *launcher)
{
  if (launcher->pid > 0)
    waitpid (launcher->pid, NULL, WNOHANG);
  close (launcher->end_fd);
  close (launcher->announce_fd);
  close (launcher->announce_writer_fd);
  g_clear_pointer (&launcher->capture, pt_capture_free);
  pt_family_free (launcher->family);
  g_free (launcher->untraced);
  g_free (launcher);
}

int
pt_launcher_next_announced (PtLauncher *launcher)
{
  gint32 pid;

  while (read (launcher->announce_fd, &pid, sizeof pid) == sizeof pid) {
    if (pid > 0)
      return pid;
  }
  return 0;
}

GArray *
pt_launcher_descendants (PtLauncher *launcher)
{
  return pt_family_update (launcher->family, launcher->pid);
}

gboolean
pt_launcher_has_ended (const PtLauncher *launcher, int *wait_status)
{
  siginfo_t info = { 0 };

  if (waitid (P_PID, launcher->pid, &info, WEXITED | WNOWAIT | WNOHANG) != 0 || info.si_pid == 0)
    return FALSE;
  if (wait_status)
    *wait_status = info.si_code == CLD_EXITED ? W_EXITCODE (info.si_status, 0) : info.si_status;
  return TRUE;
}

static void
signal_session (PtLauncher *launcher, int number)
{
  GArray *descendants = pt_launcher_descendants (launcher);

  kill (-launcher->pid, number);
  PT_EACH (PtRelative, relative, descendants) {
    if (relative->in_session && getpgid (relative->pid) != launcher->pid)
      kill (relative->pid, number);
  }
}

void
pt_launcher_signal (PtLauncher *launcher, int number)
{
  launcher->signalled = TRUE;
  signal_session (launcher, number);
  /* A stopped process acts on no signal. */
  signal_session (launcher, SIGCONT);
}

static gboolean
session_has_ended (PtLauncher *launcher)
{
  if (!pt_launcher_has_ended (launcher, NULL))
    return FALSE;

  GArray *descendants = pt_launcher_descendants (launcher);

  PT_EACH (PtRelative, relative, descendants) {
    if (relative->in_session)
      return FALSE;
  }
  return TRUE;
}

int
pt_launcher_stop (PtLauncher *launcher)
{
  static const struct {
    int number;
    int patience_ms;
  } steps[] = { { SIGINT, PT_LAUNCHER_PATIENCE_MS },
                { SIGTERM, TERMINATE_PATIENCE_MS },
                { SIGKILL, TERMINATE_PATIENCE_MS } };
  int last = 0;

  for (guint i = launcher->signalled ? 1 : 0; i < G_N_ELEMENTS (steps); i++) {
    gint64 deadline_us = g_get_monotonic_time () + steps[i].patience_ms * G_TIME_SPAN_MILLISECOND;

    if (session_has_ended (launcher))
      break;
    last = steps[i].number;
    pt_launcher_signal (launcher, last);
    while (!session_has_ended (launcher) && g_get_monotonic_time () < deadline_us)
      g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  }
  return last;
}
