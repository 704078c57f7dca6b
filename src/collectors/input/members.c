#include "collectors/input/members.h"

#include "model/recording.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK 32768

/* The offset of the first member that starts from @from up to @limit, or -1. */
static goffset
next_member (int fd, goffset from, goffset limit, double *time_s)
{
  char chunk[CHUNK + PT_MEMBER_HEADER_SIZE - 1];

  for (; from < limit; from += CHUNK) {
    gssize size = pread (fd, chunk, sizeof chunk, from);

    if (size < (gssize) PT_MEMBER_HEADER_SIZE)
      break;

    guint64 time_ms;
    const char *mark =
        memmem (chunk, (gsize) size - sizeof time_ms, PT_MEMBER_MARK, PT_MEMBER_MARK_SIZE);

    if (mark) {
      memcpy (&time_ms, mark + PT_MEMBER_MARK_SIZE, sizeof time_ms);
      *time_s = (double) GUINT64_FROM_LE (time_ms) / 1000;
      return from + (mark - chunk) < limit ? from + (mark - chunk) : -1;
    }
  }
  return -1;
}

goffset
pt_member_find (int fd, goffset limit, double time_s)
{
  goffset best = 0;

  while (best + 1 < limit) {
    double start_s;
    goffset middle = best + (limit - best) / 2, found = next_member (fd, middle, limit, &start_s);

    if (found >= 0 && start_s <= time_s)
      best = found;
    else
      limit = middle;
  }
  return best;
}

gboolean
pt_member_is_damaged (int fd, goffset offset)
{
  guchar in[CHUNK], out[CHUNK];
  z_stream stream = { 0 };
  goffset end = offset;
  int result = inflateInit2 (&stream, PT_GZIP_WINDOW_BITS);

  while (result == Z_OK) {
    if (stream.avail_in == 0) {
      gssize size = pread (fd, in, sizeof in, end);

      if (size <= 0)
        break;
      stream.next_in = in;
      stream.avail_in = (uInt) size;
      end += size;
    }
    stream.next_out = out;
    stream.avail_out = sizeof out;
    result = inflate (&stream, Z_NO_FLUSH);
  }
  end -= stream.avail_in;
  inflateEnd (&stream);

  struct stat file;
  double next_s;

  if (result == Z_STREAM_END || fstat (fd, &file) != 0)
    return FALSE;
  if (next_member (fd, offset + 1, file.st_size, &next_s) >= 0)
    return TRUE;

  /* The last member is whole if it failed at its checksum, which only a length follows. A power cut
   * may leave zeros there. */
  guint32 length;

  return result == Z_DATA_ERROR && file.st_size - end == sizeof length &&
         pread (fd, &length, sizeof length, end) == sizeof length && length != 0;
}
