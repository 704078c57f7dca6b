#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <unistd.h>

#define STALL_CHECK_S 2

static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };

struct PtSignals {
  void (*handler) (int number, gpointer data);
  gpointer data;
  guint source;
  struct sigaction before[G_N_ELEMENTS (numbers)];
};

static int pipe_fds[2];

/* The write that is waiting restarts on the new descriptor. */
static void
discard_stalled_output (int number)
{
  struct pollfd output = { .fd = STDOUT_FILENO, .events = POLLOUT };
  int cause = errno;
  int null_fd = poll (&output, 1, 0) == 0 ? open ("/dev/null", O_WRONLY | O_CLOEXEC) : -1;

  if (null_fd >= 0) {
    dup2 (null_fd, STDOUT_FILENO);
    close (null_fd);
  }
  alarm (STALL_CHECK_S);
  errno = cause;
}

static void
catch_with (int number, void (*catcher) (int))
{
  sigaction (number, &(struct sigaction){ .sa_handler = catcher, .sa_flags = SA_RESTART }, NULL);
}

/* GLib's signal sources act only when the main loop turns, and a stalled write holds it. */
static void
note_signal (int number)
{
  guchar byte = number;
  int cause = errno;

  if (write (pipe_fds[1], &byte, 1) == 1 && number != SIGINT) {
    catch_with (SIGALRM, discard_stalled_output);
    alarm (STALL_CHECK_S);
  }
  errno = cause;
}

static gboolean
on_noted (int fd, GIOCondition condition, gpointer data)
{
  const PtSignals *signals = data;
  guchar number;

  if (read (fd, &number, 1) == 1)
    signals->handler (number, signals->data);
  return G_SOURCE_CONTINUE;
}

PtSignals *
pt_signals_new (void (*handler) (int number, gpointer data), gpointer data, GError **error)
{
  if (!g_unix_open_pipe (pipe_fds, FD_CLOEXEC, error))
    return NULL;
  g_unix_set_fd_nonblocking (pipe_fds[1], TRUE, NULL);

  PtSignals *signals = g_new0 (PtSignals, 1);

  signals->handler = handler;
  signals->data = data;
  signals->source = g_unix_fd_add (pipe_fds[0], G_IO_IN, on_noted, signals);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    sigaction (numbers[i], NULL, &signals->before[i]);
    if (numbers[i] != SIGHUP || signals->before[i].sa_handler != SIG_IGN)
      catch_with (numbers[i], note_signal);
  }
  return signals;
}

void
pt_signals_free (PtSignals *signals)
{
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaction (numbers[i], &signals->before[i], NULL);
  g_source_remove (signals->source);
  close (pipe_fds[0]);
  close (pipe_fds[1]);
  g_free (signals);
}
