#include "tracer/sharing.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

gpointer
pt_map_sparse (gsize size, int fd)
{
  int flags = MAP_NORESERVE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
  gpointer memory = mmap (NULL, size, PROT_NONE, flags, fd, 0);

  if (memory == MAP_FAILED)
    return NULL;
  munlock (memory, size);
  madvise (memory, size, MADV_DONTDUMP);
  madvise (memory, size, MADV_NOHUGEPAGE);
  if (mprotect (memory, size, PROT_READ | PROT_WRITE) != 0) {
    munmap (memory, size);
    return NULL;
  }
  return memory;
}

gboolean
pt_shared_file_create (PtSharedFile *file, const char *name, gsize size)
{
  struct rlimit size_limit;

  /* Past this limit, ftruncate() would kill the process with SIGXFSZ. */
  if (getrlimit (RLIMIT_FSIZE, &size_limit) != 0 || size_limit.rlim_cur < size)
    return FALSE;

  int first = memfd_create (name, MFD_CLOEXEC | MFD_ALLOW_SEALING);

  if (first < 0)
    return FALSE;

  int fd = fcntl (first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

  close (first);
  if (fd < 0)
    return FALSE;
  if (fchmod (fd, 0600) != 0 || ftruncate (fd, (off_t) size) != 0 ||
      fcntl (fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0 ||
      fstat (fd, &file->identity) != 0) {
    close (fd);
    return FALSE;
  }
  file->fd = fd;
  return TRUE;
}

gboolean
pt_shared_file_is_ours (const PtSharedFile *file)
{
  struct stat now;

  return file->fd && fstat (file->fd, &now) == 0 && now.st_ino == file->identity.st_ino &&
         now.st_dev == file->identity.st_dev;
}

gboolean
pt_shared_file_is_locked (const PtSharedFile *file)
{
  struct flock probe = { .l_type = F_WRLCK, .l_whence = SEEK_SET };

  return pt_shared_file_is_ours (file) && fcntl (file->fd, F_OFD_GETLK, &probe) == 0 &&
         probe.l_type != F_UNLCK;
}

void
pt_shared_file_close (PtSharedFile *file)
{
  if (pt_shared_file_is_ours (file))
    close (file->fd);
  file->fd = 0;
}
