#include "target/capture.h"

#include "model/error.h"
#include "model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIMMER_NAME "pipetop-trim"

/* Runs after a fork, so it takes no lock. */
G_GNUC_NORETURN static void
trim_while_written (int fd, gsize arguments_size)
{
  struct stat file;
  off_t freed = 0;

  setsid ();
  prctl (PR_SET_NAME, TRIMMER_NAME);
  /* So that ps does not show it as a second pipetop, with the command. */
  memset (program_invocation_name, 0, arguments_size);
  g_strlcpy (program_invocation_name, TRIMMER_NAME, arguments_size);
  for (int number = 1; number < NSIG; number++)
    signal (number, SIG_DFL);
  for (int other = 0; other < FD_SETSIZE; other++) {
    if (other != fd)
      close (other);
  }
  if (chdir ("/") != 0)
    _exit (1);
  /* The writers share a lock, which goes with the last of them. */
  while (flock (fd, LOCK_EX | LOCK_NB) != 0 && fstat (fd, &file) == 0) {
    off_t old = MAX (file.st_size - PT_CAPTURE_KEPT_BYTES, 0);
    gboolean floods = old - freed > PT_CAPTURE_KEPT_BYTES / 4;

    if (old > 0 && old != freed)
      fallocate (fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, old);
    freed = old;
    poll (NULL, 0, floods ? 50 : 500);
  }
  _exit (0);
}

static void
start_trimming (int fd)
{
  g_autofree char *arguments = NULL;
  gsize arguments_size = 0;

  g_file_get_contents ("/proc/self/cmdline", &arguments, &arguments_size, NULL);
  /* A loader that was run by hand has shifted them. */
  if (g_strcmp0 (arguments, program_invocation_name) != 0)
    arguments_size = 0;

  pid_t child = fork ();

  if (child == 0) {
    if (fork () == 0)
      trim_while_written (fd, arguments_size);
    _exit (0);
  }
  if (child > 0)
    waitpid (child, NULL, 0);
}

PtCapture *
pt_capture_new (int *writer_fd, GError **error)
{
  PtCapture *capture = g_new0 (PtCapture, 1);

  capture->fd = memfd_create ("command-output", MFD_CLOEXEC);
  capture->path = g_strdup_printf ("/proc/self/fd/%d", capture->fd);
  *writer_fd = capture->fd < 0 ? -1 : open (capture->path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (*writer_fd < 0) {
    pt_fail (error, "Cannot make a file for the command's output: %s; try -b", g_strerror (errno));
    pt_capture_free (capture);
    return NULL;
  }
  flock (*writer_fd, LOCK_SH);
  start_trimming (capture->fd);
  return capture;
}

void
pt_capture_free (PtCapture *capture)
{
  if (capture->fd >= 0)
    close (capture->fd);
  g_free (capture->path);
  g_free (capture);
}

char **
pt_capture_tail (const PtCapture *capture, guint n_lines)
{
  char text[4096];
  off_t start = MAX (lseek (capture->fd, 0, SEEK_END) - (off_t) sizeof text + 1, 0);
  gssize length = pread (capture->fd, text, sizeof text - 1, start);
  GPtrArray *kept = g_ptr_array_new_with_free_func (g_free);

  text[MAX (length, 0)] = '\0';

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line; line++) {
    g_autofree char *clean = pt_text_clean_line (*line);

    if (*clean)
      g_ptr_array_add (kept, g_steal_pointer (&clean));
  }
  if (kept->len > n_lines)
    g_ptr_array_remove_range (kept, 0, kept->len - n_lines);
  g_ptr_array_add (kept, NULL);
  return (char **) g_ptr_array_free (kept, FALSE);
}
