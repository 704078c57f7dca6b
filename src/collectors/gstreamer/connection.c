#include "collectors/gstreamer/connection.h"

#include "feed/futex.h"
#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define FEED_LINK "/memfd:" PT_FEED_NAME " (deleted)"

static gboolean
links_to_feed (const char *path)
{
  g_autofree char *target = g_file_read_link (path, NULL);

  return g_strcmp0 (target, FEED_LINK) == 0;
}

static char *
find_feed (int pid)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/fd", pid);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if (links_to_feed (path))
      return g_steal_pointer (&path);
  }
  return NULL;
}

/* The process could put a device in the descriptor's place, so it is pinned before it is opened. */
static int
open_memfd (const char *path)
{
  int pinned = open (path, O_PATH | O_CLOEXEC);
  g_autofree char *own = g_strdup_printf ("/proc/self/fd/%d", pinned);
  int fd = -1;

  if (pinned < 0)
    return -1;
  errno = ENOENT;
  if (links_to_feed (own))
    fd = open (own, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

  int saved_errno = errno;

  close (pinned);
  errno = saved_errno;
  return fd;
}

/* The offset of the process's time namespace; 0 where the kernel has none. */
static gint64
read_clock_offset_ns (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/timens_offsets", pid);
  g_autofree char *text = NULL;
  char *end;

  if (!g_file_get_contents (path, &text, NULL, NULL) || !g_str_has_prefix (text, "monotonic"))
    return 0;

  gint64 seconds = g_ascii_strtoll (text + strlen ("monotonic"), &end, 10);

  return seconds * 1000000000 + g_ascii_strtoll (end, NULL, 10);
}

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
  if (header.version != PT_FEED_VERSION || file.st_size != sizeof (PtFeed)) {
    g_set_error (error, PT_ERROR, PT_ERROR_FAILED,
                 "Process %d runs the tracer of another pipetop version; watch it with that "
                 "version, or restart it",
                 pid);
    return FALSE;
  }

  void *feed = mmap (NULL, sizeof (PtFeed), PROT_READ | PROT_WRITE, MAP_SHARED, connection->fd, 0);

  if (feed != MAP_FAILED)
    connection->feed = feed;
  if (feed == MAP_FAILED || fcntl (connection->fd, F_OFD_SETLK, &watching) != 0) {
    g_set_error (error, PT_ERROR, PT_ERROR_FAILED, "Cannot map the feed of process %d: %s", pid,
                 g_strerror (errno));
    return FALSE;
  }
  /* A command that is being started must not keep our lock. */
  madvise (feed, sizeof (PtFeed), MADV_DONTFORK);
  connection->inode = file.st_ino;
  return TRUE;
}

PtConnection *
pt_connection_open (int pid, GError **error)
{
  char *path = find_feed (pid);

  if (!path)
    return NULL;

  PtConnection *connection = g_new0 (PtConnection, 1);

  connection->path = path;
  connection->fd = open_memfd (path);
  if (connection->fd < 0 && errno != ENOENT)
    g_set_error (error, PT_ERROR, PT_ERROR_FAILED, "Cannot open the feed of process %d: %s%s", pid,
                 g_strerror (errno), errno == EACCES ? "; run pipetop as root" : "");
  if (connection->fd < 0 || !map_feed (connection, pid, error)) {
    pt_connection_free (connection);
    return NULL;
  }
  connection->clock_offset_ns = read_clock_offset_ns (pid) - read_clock_offset_ns (getpid ());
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
  if (connection->fd >= 0)
    close (connection->fd);
  g_free (connection->path);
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
  struct stat file;

  return stat (connection->path, &file) == 0 ? file.st_ino != connection->inode : errno == ENOENT;
}

guint64
pt_connection_now_ns (const PtConnection *connection)
{
  return pt_clock_ns (CLOCK_MONOTONIC) + (guint64) connection->clock_offset_ns;
}
