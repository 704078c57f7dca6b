#include "target/memfd.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

static gboolean
links_to (int dir_fd, const char *path, const char *wanted)
{
  char link[128] = "";

  return readlinkat (dir_fd, path, link, sizeof link - 1) > 0 && strcmp (link, wanted) == 0;
}

/* The process may put another file behind the number at any time, so the file is pinned and
 * checked again before it is opened. */
static int
open_checked (int dir_fd, const char *number, const char *wanted, int flags)
{
  int pin = openat (dir_fd, number, O_PATH | O_CLOEXEC);

  if (pin < 0)
    return -1;

  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", pin);
  gboolean same = links_to (AT_FDCWD, path, wanted);
  int fd = same ? open (path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
  int code = same ? errno : ENOENT;

  close (pin);
  errno = code;
  return fd;
}

int
pt_memfd_open (int pid, const char *name, int flags)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/fd", pid);
  g_autofree char *wanted = g_strdup_printf ("/memfd:%s (deleted)", name);
  DIR *descriptors = opendir (folder);
  int fd = -1, code = ENOENT;

  if (!descriptors)
    return -1;
  for (const struct dirent *entry; fd < 0 && (entry = readdir (descriptors));) {
    if (links_to (dirfd (descriptors), entry->d_name, wanted)) {
      fd = open_checked (dirfd (descriptors), entry->d_name, wanted, flags);
      code = errno;
    }
  }
  closedir (descriptors);
  errno = code;
  return fd;
}
