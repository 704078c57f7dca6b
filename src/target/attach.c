#include "target/attach.h"

#include "feed/launch.h"
#include "model/error.h"
#include "target/attach/load.h"
#include "target/memfd.h"
#include "target/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOAD_S 5
#define SEARCH_S 60
#define LOADED_MARK "+"

/* In a session of its own and with signals blocked, it is not stopped or ended along with pipetop,
 * so the thread is held for no longer than the work takes. */
static void G_GNUC_NORETURN
run_loader (const PtHost *host, const char *library, int reply_fd)
{
  g_autoptr (GError) error = NULL;
  sigset_t blocked;

  sigfillset (&blocked);
  sigdelset (&blocked, SIGALRM);
  sigprocmask (SIG_SETMASK, &blocked, NULL);
  signal (SIGALRM, SIG_DFL);
  setsid ();
  alarm (LOAD_S);

  const char *reply = pt_load (host, library, &error) ? LOADED_MARK : error->message;

  _exit (write (reply_fd, reply, strlen (reply)) < 0);
}

static gboolean
load_in_child (const PtHost *host, const char *library, GError **error)
{
  char reply[PIPE_BUF] = "";
  int fds[2];

  if (!g_unix_open_pipe (fds, FD_CLOEXEC, error))
    return FALSE;

  pid_t loader = fork ();
  int cause = errno;

  if (loader == 0)
    run_loader (host, library, fds[1]);
  close (fds[1]);

  gboolean replied = TEMP_FAILURE_RETRY (read (fds[0], reply, sizeof reply - 1)) > 0;

  close (fds[0]);
  if (loader < 0)
    return pt_fail (error, "pipetop cannot fork (%s); try again", g_strerror (cause));
  TEMP_FAILURE_RETRY (waitpid (loader, NULL, 0));
  if (!replied)
    return pt_fail (error, "it did not load the tracer within %d seconds; try again later, or %s",
                    LOAD_S, PT_RESTART_TRACED);
  return strcmp (reply, LOADED_MARK) == 0 || pt_fail (error, "%s", reply);
}

static gboolean
await_search (int pid, GError **error)
{
  gint64 started_us = g_get_monotonic_time (), waited_us = 0;
  PtGuest guest;

  if (!pt_host_find_guest (pid, &guest, error))
    return FALSE;
  while (guest.state == PT_ATTACH_SEARCHING && waited_us < SEARCH_S * G_USEC_PER_SEC) {
    g_usleep (MIN (1000 + waited_us / 16, 50000));
    if (!pt_host_update_guest (pid, &guest, error))
      return FALSE;
    waited_us = g_get_monotonic_time () - started_us;
  }

  switch (guest.state) {
  case PT_ATTACH_DONE:
    return TRUE;
  case PT_ATTACH_SEARCHING:
    return pt_fail (error, "the search for its pipelines is not over; try again later");
  case PT_ATTACH_UNINITIALISED:
    return pt_fail (error, "it has not initialised GStreamer; try again once it has");
  default:
    return pt_fail (error, "the tracer could not start in it; see whether it has run out "
                           "of descriptors, threads or memory");
  }
}

/* Monitors that attach at the same moment take turns, by a lock on the process's folder. Anyone
 * can hold that lock, so the wait is bounded. Returns a descriptor to close. */
static int
take_turn (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d", pid);
  int fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  for (int i = 0; i < 400 && flock (fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK; i++)
    g_usleep (5000);
  return fd;
}

static gboolean
attach (int pid, const char *library, GError **error)
{
  int feed = pt_memfd_open (pid, PT_FEED_NAME, O_RDONLY);
  PtHost host;

  if (feed >= 0) {
    close (feed);
    return TRUE;
  }
  return pt_host_examine (&host, pid, error) && load_in_child (&host, library, error) &&
         await_search (pid, error);
}

gboolean
pt_attach_library (int pid, const char *library, GError **error)
{
  int turn = take_turn (pid);
  gboolean attached = attach (pid, library, error);

  if (turn >= 0)
    close (turn);
  if (!attached)
    g_prefix_error (error, "Cannot attach to process %d: ", pid);
  return attached;
}

gboolean
pt_attach (int pid, GError **error)
{
  g_autofree char *library = pt_path_find (PT_PATH_TRACER, error);

  return library && pt_attach_library (pid, library, error);
}
