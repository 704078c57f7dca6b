#include "export/output.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

gboolean
pt_output_fail (const char *what, GError **error)
{
  int cause = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause), "Cannot write %s: %s", what,
               g_strerror (cause));
  return FALSE;
}

gboolean
pt_output_write (int fd, gconstpointer data, gsize size, const char *what, GError **error)
{
  for (const char *at = data, *end = at + size; at < end;) {
    gssize written = write (fd, at, (gsize) (end - at));

    if (written >= 0)
      at += written;
    else if (errno == EAGAIN) /* whoever shares the descriptor may have made it non-blocking */
      poll (&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
    else if (errno != EINTR)
      return pt_output_fail (what, error);
  }
  return TRUE;
}
