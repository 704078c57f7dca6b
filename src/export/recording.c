/* The writer behind --record: JSON lines in gzip members, only ever appended to. */
#include "model/recording.h"
#include "export/json.h"
#include "export/output.h"
#include "export/writer.h"
#include "model/error.h"
#include "model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* A seek inflates one member, so these bound its time. */
#define MEMBER_S 60
#define MEMBER_BYTES (8 << 20)

/* Once a line is far longer than zlib's window, a hard search costs five times the CPU for an
 * eighth of the size. */
#define LEVEL 8
#define LONG_LINE 65536
#define LONG_LINE_LEVEL 4

#define SYNC_EVERY_US (G_USEC_PER_SEC * 9 / 10)

typedef struct {
  PtWriter writer;
  char *name;
  int fd;
  gboolean failed; /* the file ends in the middle of something, so nothing may follow */
  GString *packed; /* not yet written */

  PtJsonEncoder encoder; /* it has a previous snapshot while a member is open */
  z_stream stream;
  double member_start_s;
  guint32 crc;

  GThreadPool *syncer; /* a memory card can hold fdatasync() for seconds */
  gint64 synced_us;
  int sync_errno; /* set by the syncer's thread */
} Recording;

static void
sync_file (gpointer data, gpointer unused)
{
  Recording *self = data;

  /* A pipe or a device has nothing to sync. */
  if (fdatasync (self->fd) != 0 && errno != EINVAL && errno != EROFS)
    g_atomic_int_set (&self->sync_errno, errno);
}

static void
pack (Recording *self, const char *data, gsize size, int flush)
{
  self->stream.next_in = (guchar *) data;
  self->stream.avail_in = (uInt) size;
  do {
    guchar chunk[16384];

    self->stream.next_out = chunk;
    self->stream.avail_out = sizeof chunk;
    deflate (&self->stream, flush);
    g_string_append_len (self->packed, (const char *) chunk,
                         (gssize) (sizeof chunk - self->stream.avail_out));
  } while (self->stream.avail_out == 0);
}

static void
open_member (Recording *self, double time_s, gsize line_length)
{
  guint64 time_ms = GUINT64_TO_LE ((guint64) llround (fmax (time_s, 0) * 1000));

  g_string_append_len (self->packed, PT_MEMBER_MARK, PT_MEMBER_MARK_SIZE);
  g_string_append_len (self->packed, (const char *) &time_ms, sizeof time_ms);
  deflateEnd (&self->stream);
  if (deflateInit2 (&self->stream, line_length > LONG_LINE ? LONG_LINE_LEVEL : LEVEL, Z_DEFLATED,
                    -MAX_WBITS, 8, Z_FILTERED) != Z_OK)
    g_error ("zlib is out of memory");
  self->member_start_s = time_s;
  self->crc = 0;
}

static void
close_member (Recording *self)
{
  guint32 trailer[] = { GUINT32_TO_LE (self->crc),
                        GUINT32_TO_LE ((guint32) self->stream.total_in) };

  pack (self, NULL, 0, Z_FINISH);
  g_string_append_len (self->packed, (const char *) trailer, sizeof trailer);
  pt_json_encoder_clear (&self->encoder);
}

static gboolean
check_sync (Recording *self, GError **error)
{
  errno = g_atomic_int_get (&self->sync_errno);
  return errno == 0 || pt_output_fail (self->name, error);
}

static gboolean
flush (Recording *self, GError **error)
{
  self->failed =
      !pt_output_write (self->fd, self->packed->str, self->packed->len, self->name, error) ||
      !check_sync (self, error);
  g_string_truncate (self->packed, 0);
  return !self->failed;
}

static gboolean
record (PtWriter *writer, const PtSnapshot *snapshot, GError **error)
{
  Recording *self = (Recording *) writer;

  if (self->failed)
    return pt_fail (error, "Cannot write %s after an earlier failure", self->name);
  if (self->encoder.previous && (snapshot->time_s - self->member_start_s >= MEMBER_S ||
                                 self->stream.total_in >= MEMBER_BYTES))
    close_member (self);

  gboolean is_first = !self->encoder.previous;
  const GString *line = pt_json_encode (&self->encoder, snapshot);

  if (is_first)
    open_member (self, snapshot->time_s, line->len);
  self->crc = crc32 (self->crc, (const guchar *) line->str, (uInt) line->len);
  pack (self, line->str, line->len, Z_SYNC_FLUSH);
  if (!flush (self, error))
    return FALSE;

  gint64 now_us = g_get_monotonic_time ();

  if (now_us - self->synced_us >= SYNC_EVERY_US && g_thread_pool_unprocessed (self->syncer) == 0) {
    self->synced_us = now_us;
    g_thread_pool_push (self->syncer, self, NULL);
  }
  return TRUE;
}

static gboolean
close_recording (PtWriter *writer, GError **error)
{
  Recording *self = (Recording *) writer;
  gboolean ok = TRUE;

  g_thread_pool_free (self->syncer, TRUE, TRUE);
  if (!self->failed) {
    /* Even a recording of nothing is a valid gzip file. */
    if (!self->encoder.previous)
      open_member (self, 0, 0);
    close_member (self);
    ok = flush (self, error);
    sync_file (self, NULL);
    ok = ok && check_sync (self, error);
  }
  if (close (self->fd) != 0 && ok && !self->failed)
    ok = pt_output_fail (self->name, error);
  deflateEnd (&self->stream);
  pt_json_encoder_clear (&self->encoder);
  g_string_free (self->packed, TRUE);
  g_free (self->name);
  g_free (self);
  return ok;
}

/* A pipe or a character device holds nothing to lose. */
static gboolean
is_stream (const char *path)
{
  struct stat file;

  return stat (path, &file) == 0 && (S_ISFIFO (file.st_mode) || S_ISCHR (file.st_mode));
}

PtWriter *
pt_recording_writer_new (const char *path, gboolean force, GError **error)
{
  g_autofree char *name = pt_text_make_printable (path);
  int fd = open (path,
                 O_WRONLY | O_CLOEXEC | O_NOCTTY | O_CREAT |
                     (force || is_stream (path) ? O_TRUNC : O_EXCL),
                 0666);

  if (fd < 0) {
    if (errno == EEXIST)
      pt_fail (error, "%s exists; choose another name, or add --force to overwrite it", name);
    else
      pt_output_fail (name, error);
    return NULL;
  }

  Recording *self = g_new0 (Recording, 1);

  self->writer = (PtWriter){ record, close_recording };
  self->name = g_steal_pointer (&name);
  self->fd = fd;
  self->packed = g_string_new (NULL);
  self->syncer = g_thread_pool_new (sync_file, NULL, 1, FALSE, NULL);
  return &self->writer;
}
