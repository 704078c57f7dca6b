#include "export/output.h"

#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

static gboolean
write_beside (const char *path, gconstpointer data, gsize size, gboolean replace, GError **error)
{
  g_autofree char *resolved = realpath (path, NULL);
  const char *target = resolved ? resolved : path;
  g_autofree char *temporary = g_strconcat (target, ".XXXXXX", NULL);
  struct stat old;
  gboolean exists = lstat (target, &old) == 0;

  /* A rename would put the file in the place of a device, or of a link that leads nowhere. */
  if (exists && !S_ISREG (old.st_mode))
    return pt_fail (error, "Cannot write %s: it is not a regular file; name one that is", path);

  int fd =
      g_mkstemp_full (temporary, O_WRONLY | O_CLOEXEC, exists ? (int) (old.st_mode & 0666) : 0666);

  if (fd < 0)
    return pt_output_fail (path, error);

  gboolean ok = pt_output_write (fd, data, size, path, error);

  if (close (fd) != 0 && ok)
    ok = pt_output_fail (path, error);
  if (ok && replace && rename (temporary, target) != 0)
    ok = pt_output_fail (path, error);
  if (!ok || !replace)
    unlink (temporary);
  return ok;
}

gboolean
pt_output_replace (const char *path, gconstpointer data, gsize size, GError **error)
{
  return write_beside (path, data, size, TRUE, error);
}

gboolean
pt_output_check_replaceable (const char *path, GError **error)
{
  return write_beside (path, "", 0, FALSE, error);
}
