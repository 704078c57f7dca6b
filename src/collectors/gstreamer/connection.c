#include "collectors/gstreamer/connection.h"

#include "feed/clock.h"
#include "feed/futex.h"
#include "model/error.h"
#include "target/clock.h"
#include "target/memfd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

static gboolean
map_feed (PtConnection *connection, int pid, GError **error)
{
  struct flock watching = { .l_type = F_RDLCK, .l_whence = SEEK_SET };
  int seals = fcntl (connection->fd, F_GET_SEALS);
  PtFeedHeader header = { 0 };
  struct stat file;

  /* Without the seal the process could shrink the file, and we would die of SIGBUS. A feed that is
   * still being made has no magic yet. */
  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat (connection->fd, &file) != 0 ||
      pread (connection->fd, &header, sizeof header, 0) != sizeof header ||
      header.magic != PT_FEED_MAGIC)
    return FALSE;
  if (header.version != PT_FEED_VERSION || file.st_size != sizeof (PtFeed))
    return pt_fail (error,
                    "Process %d runs the tracer of another pipetop version; watch it with that "
                    "version, or restart it",
                    pid);

  void *feed = mmap (NULL, sizeof (PtFeed), PROT_READ | PROT_WRITE, MAP_SHARED, connection->fd, 0);

  if (feed != MAP_FAILED)
    connection->feed = feed;
  if (feed == MAP_FAILED || fcntl (connection->fd, F_OFD_SETLK, &watching) != 0)
    return pt_fail (error, "Cannot map the feed of process %d: %s", pid, g_strerror (errno));
  /* A command that is being started must not keep our lock. */
  madvise (feed, sizeof (PtFeed), MADV_DONTFORK);
  connection->inode = file.st_ino;
  return TRUE;
}

PtConnection *
pt_connection_open (int pid, GError **error)
{
  int fd = pt_memfd_open (pid, PT_FEED_NAME, O_RDWR);

  if (fd < 0) {
    /* The kernel also refuses the owner of a process that has dropped privileges. */
    if (errno == EACCES || errno == EPERM)
      pt_fail (error,
               "Only threads are measured: process %d is not yours to read; run pipetop as root",
               pid);
    else if (errno != ENOENT && errno != ESRCH)
      pt_fail (error, "Cannot open the feed of process %d: %s", pid, g_strerror (errno));
    return NULL;
  }

  PtConnection *connection = g_new0 (PtConnection, 1);

  connection->pid = pid;
  connection->fd = fd;
  if (!map_feed (connection, pid, error)) {
    pt_connection_free (connection);
    return NULL;
  }
  connection->clock_offset_ns = pt_clock_offset_ns (pid) - pt_clock_offset_ns (getpid ());
  return connection;
}

void
pt_connection_free (PtConnection *connection)
{
  struct flock leaving = { .l_type = F_UNLCK, .l_whence = SEEK_SET };

  /* So that the tracer unwraps at once, and not at its next tick. */
  if (connection->feed) {
    fcntl (connection->fd, F_OFD_SETLK, &leaving);
    pt_connection_ring (connection, 0);
    munmap (connection->feed, sizeof (PtFeed));
  }
  close (connection->fd);
  g_free (connection);
}

gboolean
pt_connection_ring (PtConnection *connection, int wait_ms)
{
  PtFeedHeader *header = &connection->feed->header;
  guint32 ring = pt_add (header->doorbell, 1) + 1;
  gint64 deadline_us = g_get_monotonic_time () + (gint64) wait_ms * 1000;

  pt_futex_wake (&header->doorbell);
  for (;;) {
    guint32 answered = pt_acquire (header->answered);
    gint64 left_ms = (deadline_us - g_get_monotonic_time ()) / 1000;

    if ((gint32) (answered - ring) >= 0)
      return TRUE;
    if (left_ms <= 0)
      return FALSE;
    pt_futex_wait (&header->answered, answered, (long) left_ms);
  }
}

gboolean
pt_connection_is_abandoned (const PtConnection *connection)
{
  int fd = pt_memfd_open (connection->pid, PT_FEED_NAME, O_PATH);
  struct stat file;

  if (fd < 0)
    return errno == ENOENT;

  gboolean is_another = fstat (fd, &file) == 0 && file.st_ino != connection->inode;

  close (fd);
  return is_another;
}

guint64
pt_connection_now_ns (const PtConnection *connection)
{
  return pt_clock_ns (CLOCK_MONOTONIC) + (guint64) connection->clock_offset_ns;
}
