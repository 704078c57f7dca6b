#include "target/memfd.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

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
    char link[128] = "";

    if (readlinkat (dirfd (descriptors), entry->d_name, link, sizeof link - 1) > 0 &&
        strcmp (link, wanted) == 0) {
      fd = openat (dirfd (descriptors), entry->d_name, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
      code = errno;
    }
  }
  closedir (descriptors);
  errno = code;
  return fd;
}
