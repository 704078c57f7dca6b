#include "collectors/input/lines.h"

#include "collectors/input/members.h"
#include "model/error.h"
#include "model/recording.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK 65536
#define BETWEEN_BLOCKS 128 /* in z_stream's data_type */

typedef enum {
  AT_START,
  IN_PLAIN_TEXT,
  BEFORE_MEMBER,
  IN_MEMBER,
  IN_DAMAGE,
} Place;

struct PtLines {
  int fd;
  gboolean regular;
  Place place;
  gboolean at_end;
  goffset offset;  /* of the byte after those in `in` */
  z_stream stream; /* its next_in and avail_in say what is left of `in`, for plain text too */
  guchar in[CHUNK];
  GString *text;
  gsize used;     /* of `text`, by lines handed out */
  gsize searched; /* of `text`, for a newline */

  /* The rubbish after a power cut can inflate to a snapshot that never was. So in a recording, text
   * counts only once the empty block that ends each flush has followed it. */
  gboolean in_recording;
  gsize unconfirmed; /* bytes at the end of `text` */
  uLong block_start; /* the stream's total_out there */
};

PtLines *
pt_lines_new (int fd, gboolean regular)
{
  PtLines *self = g_new0 (PtLines, 1);

  self->fd = fd;
  self->regular = regular;
  self->text = g_string_new (NULL);
  if (inflateInit2 (&self->stream, PT_GZIP_WINDOW_BITS) != Z_OK)
    g_error ("zlib is out of memory");
  self->stream.next_in = self->in;
  return self;
}

void
pt_lines_free (PtLines *self)
{
  inflateEnd (&self->stream);
  g_string_free (self->text, TRUE);
  g_free (self);
}

gboolean
pt_lines_are_compressed (const PtLines *self)
{
  return self->place > IN_PLAIN_TEXT;
}

void
pt_lines_restart (PtLines *self, goffset offset)
{
  if (pt_lines_are_compressed (self))
    self->place = BEFORE_MEMBER;
  self->offset = offset;
  self->at_end = FALSE;
  self->stream.avail_in = 0;
  self->used = self->searched = self->unconfirmed = 0;
  g_string_truncate (self->text, 0);
}

/* Adds to the input. PT_READ_SNAPSHOT stands for progress, which reaching the end is too. */
static PtReadStatus
read_more (PtLines *self, GError **error)
{
  uInt kept = self->stream.avail_in;

  if (self->at_end)
    return PT_READ_END;
  /* Making the descriptor non-blocking would change it for whoever shares it. */
  if (!self->regular && poll (&(struct pollfd){ .fd = self->fd, .events = POLLIN }, 1, 0) <= 0)
    return PT_READ_AGAIN;
  self->stream.next_in = memmove (self->in, self->stream.next_in, kept);

  gssize size = self->regular ? pread (self->fd, self->in + kept, CHUNK - kept, self->offset)
                              : read (self->fd, self->in + kept, CHUNK - kept);

  if (size < 0) {
    if (errno == EAGAIN || errno == EINTR)
      return PT_READ_AGAIN;
    pt_fail (error, "%s", g_strerror (errno));
    return PT_READ_ERROR;
  }
  self->at_end = size == 0;
  self->offset += size;
  self->stream.avail_in += (uInt) size;
  return PT_READ_SNAPSHOT;
}

static void
consume (PtLines *self, gsize size)
{
  self->stream.next_in += size;
  self->stream.avail_in -= (uInt) size;
}

/* Each step below returns whether it got anywhere without more input. */

static gboolean
tell_plain_from_gzip (PtLines *self)
{
  if (self->stream.avail_in < 2)
    return FALSE;
  self->place =
      memcmp (self->stream.next_in, PT_MEMBER_MARK, 2) == 0 ? BEFORE_MEMBER : IN_PLAIN_TEXT;
  return TRUE;
}

static gboolean
copy_plain (PtLines *self)
{
  uInt size = self->stream.avail_in;

  g_string_append_len (self->text, (const char *) self->stream.next_in, size);
  consume (self, size);
  return size > 0;
}

static gboolean
enter_member (PtLines *self, PtDamage *damage)
{
  if (self->stream.avail_in < PT_MEMBER_MARK_SIZE)
    return FALSE;

  self->in_recording = memcmp (self->stream.next_in, PT_MEMBER_MARK, PT_MEMBER_MARK_SIZE) == 0;
  /* A changed byte may still inflate, to a wrong number, so the checksum is tested first. */
  if (self->regular && self->in_recording &&
      pt_member_is_damaged (self->fd, self->offset - self->stream.avail_in)) {
    *damage = PT_DAMAGE_CERTAIN;
    self->place = IN_DAMAGE;
    consume (self, PT_MEMBER_MARK_SIZE);
  } else {
    inflateReset (&self->stream);
    self->block_start = 0;
    self->place = IN_MEMBER;
  }
  return TRUE;
}

static gboolean
inflate_some (PtLines *self)
{
  gsize length = self->text->len;

  self->stream.next_out = (guchar *) g_string_set_size (self->text, length + CHUNK)->str + length;
  self->stream.avail_out = CHUNK;

  int result = inflate (&self->stream, Z_BLOCK);
  gsize added = CHUNK - self->stream.avail_out;
  gboolean block_ended = result == Z_OK && (self->stream.data_type & BETWEEN_BLOCKS);
  gboolean flushed = block_ended && self->stream.total_out == self->block_start;

  g_string_truncate (self->text, length + added);
  self->unconfirmed =
      flushed || result == Z_STREAM_END || !self->in_recording ? 0 : self->unconfirmed + added;
  if (block_ended)
    self->block_start = self->stream.total_out;
  if (result == Z_STREAM_END)
    self->place = BEFORE_MEMBER;
  else if (result != Z_OK && result != Z_BUF_ERROR)
    self->place = IN_DAMAGE;
  return result != Z_BUF_ERROR;
}

static void
drop_unconfirmed (PtLines *self, PtDamage *damage)
{
  *damage = MAX (*damage, PT_DAMAGE_POSSIBLE);
  g_string_truncate (self->text, self->text->len - self->unconfirmed);
  self->unconfirmed = 0;
}

static gboolean
skip_damage (PtLines *self)
{
  gsize size = self->stream.avail_in;
  const guchar *mark = memmem (self->stream.next_in, size, PT_MEMBER_MARK, PT_MEMBER_MARK_SIZE);

  if (!mark) {
    consume (self, size - MIN (size, PT_MEMBER_MARK_SIZE - 1));
    return FALSE;
  }
  consume (self, (gsize) (mark - self->stream.next_in));
  g_string_append_c (self->text, '\n');
  self->place = BEFORE_MEMBER;
  return TRUE;
}

static gboolean
step (PtLines *self, PtDamage *damage)
{
  switch (self->place) {
  case AT_START:
    return tell_plain_from_gzip (self);
  case IN_PLAIN_TEXT:
    return copy_plain (self);
  case BEFORE_MEMBER:
    return enter_member (self, damage);
  case IN_MEMBER:
    return inflate_some (self);
  case IN_DAMAGE:
    drop_unconfirmed (self, damage);
    return skip_damage (self);
  }
  g_return_val_if_reached (FALSE);
}

PtReadStatus
pt_lines_next (PtLines *self, PtLine *line, PtDamage *damage, GError **error)
{
  for (GString *text = self->text;;) {
    const char *start = text->str + self->used;
    const char *newline =
        memchr (text->str + self->searched, '\n', text->len - self->unconfirmed - self->searched);

    if (newline) {
      *line = (PtLine){ start, (gsize) (newline - start), TRUE };
      self->used = self->searched = (gsize) (newline + 1 - text->str);
      return PT_READ_SNAPSHOT;
    }
    g_string_erase (text, 0, (gssize) self->used);
    self->used = 0;
    self->searched = text->len - self->unconfirmed;
    if (text->len > (gsize) PT_MAX_LINE_MIB << 20) {
      pt_fail (error, "a line is longer than %d MiB, which no snapshot is", PT_MAX_LINE_MIB);
      return PT_READ_ERROR;
    }

    PtReadStatus status = step (self, damage) ? PT_READ_SNAPSHOT : read_more (self, error);

    if (status == PT_READ_END && self->unconfirmed > 0)
      drop_unconfirmed (self, damage);
    if (status == PT_READ_END && text->len > 0) {
      *line = (PtLine){ text->str, text->len, FALSE };
      self->used = text->len;
      return PT_READ_SNAPSHOT;
    }
    if (status != PT_READ_SNAPSHOT)
      return status;
  }
}
