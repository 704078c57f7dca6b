#include "collectors/log/log.h"

#include "collectors/input/file.h"
#include "collectors/input/lines.h"
#include "collectors/log/intervals.h"
#include "model/error.h"

#include <string.h>
#include <sys/stat.h>

/* A followed log that has not grown for this long, and an interval, shows what it has. */
#define QUIET_S 2

typedef struct {
  PtReader reader;
  PtInputFile file;
  gboolean follow;
  double interval_s;
  PtLines *lines;
  goffset offset; /* after the last whole line */
  PtLine rest;    /* of that line */
  gboolean is_utf16;
  gboolean mentions_tracers; /* it has lines of the category, if none to read yet */
  PtLogIntervals *intervals;

  GString *scratch;
  PtLogRecord record;
  gboolean has_record; /* that is still to be taken */
  PtSnapshot *sought;
  double delivered_s;
} Log;

static PtReadStatus
fail (const Log *self, GError **error)
{
  g_prefix_error (error, "Cannot read %s: ", self->file.name);
  return PT_READ_ERROR;
}

static PtReadStatus
refuse_contents (const Log *self, GError **error)
{
  pt_fail (
      error, "%s",
      self->is_utf16 ? "it is UTF-16; convert it with iconv -f utf-16 -t utf-8"
      : self->mentions_tracers
          ? "it has no records of the tracers that pipetop reads; set GST_DEBUG=GST_TRACER:7 and "
            "GST_TRACERS='stats;latency;rusage', or GstShark's"
          : "it has no tracer lines; make it with GST_DEBUG=GST_TRACER:7 "
            "GST_TRACERS='stats;latency;rusage' GST_DEBUG_FILE=FILE COMMAND");
  return fail (self, error);
}

static void
look_at_other_line (Log *self, const PtLine *line)
{
  if (pt_log_intervals_have_begun (self->intervals))
    return;
  self->mentions_tracers |= memmem (line->text, line->length, "GST_TRACER", 10) != NULL;
  self->is_utf16 |= memmem (line->text, line->length, "T\0R\0A\0C\0E\0R", 11) != NULL;
}

static void
go_to (Log *self, goffset offset)
{
  self->offset = offset;
  self->rest.length = 0;
  pt_lines_restart (self->lines, offset);
}

static gboolean
is_followed (const Log *self)
{
  return self->follow && self->file.is_regular && !pt_lines_are_compressed (self->lines);
}

/* A carriage return ends a line too. PT_READ_SNAPSHOT stands for a line. */
static PtReadStatus
read_line (Log *self, PtLine *line, GError **error)
{
  if (self->rest.length == 0) {
    PtDamage damage = PT_DAMAGE_NONE;
    PtReadStatus status = pt_lines_next (self->lines, line, &damage, error);

    if (status != PT_READ_SNAPSHOT)
      return status;
    /* Its writer is in the middle of it. */
    if (!line->ended && is_followed (self))
      return PT_READ_END;
    self->offset += (goffset) line->length + 1;
    self->rest = *line;
  }

  const char *end = memchr (self->rest.text, '\r', self->rest.length);

  *line = self->rest;
  if (end)
    line->length = end + 1 - line->text;
  self->rest.text += line->length;
  self->rest.length -= line->length;
  return PT_READ_SNAPSHOT;
}

/* PT_READ_SNAPSHOT stands for a record. */
static PtReadStatus
read_record (Log *self, GError **error)
{
  while (!self->has_record) {
    PtLine line;
    PtReadStatus status = read_line (self, &line, error);

    if (status != PT_READ_SNAPSHOT)
      return status;
    self->has_record = pt_log_record_parse (&self->record, line.text, line.length, self->scratch);
    look_at_other_line (self, &line);
  }
  return PT_READ_SNAPSHOT;
}

static PtReadStatus
wait_for_growth (Log *self, PtSnapshot **snapshot, GError **error)
{
  struct stat file;

  if (fstat (self->file.fd, &file) != 0)
    return PT_READ_END;

  double quiet_s = g_get_real_time () / 1e6 - file.st_mtime - 1;
  gboolean is_quiet = fabs (quiet_s) > QUIET_S + self->interval_s;

  /* A file that has shrunk was begun again, by another run. */
  go_to (self, file.st_size < self->offset ? 0 : self->offset);
  if (!is_quiet)
    return PT_READ_AGAIN;
  if (!pt_log_intervals_have_begun (self->intervals) && file.st_size > 0 && !self->mentions_tracers)
    return refuse_contents (self, error);
  *snapshot = pt_log_intervals_flush (self->intervals);
  return *snapshot ? PT_READ_SNAPSHOT : PT_READ_AGAIN;
}

static PtReadStatus
read_snapshot (Log *self, PtSnapshot **snapshot, GError **error)
{
  PtReadStatus status;

  while ((status = read_record (self, error)) == PT_READ_SNAPSHOT) {
    g_autoptr (GError) failure = NULL;

    *snapshot = pt_log_intervals_offer (self->intervals, &self->record, &failure);
    if (*snapshot)
      return PT_READ_SNAPSHOT;
    if (failure) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return fail (self, error);
    }
    self->has_record = FALSE;
  }
  if (status != PT_READ_END)
    return status == PT_READ_ERROR ? fail (self, error) : status;
  if (is_followed (self))
    return wait_for_growth (self, snapshot, error);
  if (!pt_log_intervals_have_begun (self->intervals))
    return refuse_contents (self, error);
  *snapshot = pt_log_intervals_flush (self->intervals);
  return *snapshot ? PT_READ_SNAPSHOT : PT_READ_END;
}

static PtReadStatus
next (PtReader *reader, PtSnapshot **snapshot, GError **error)
{
  Log *self = (Log *) reader;

  *snapshot = g_steal_pointer (&self->sought);

  PtReadStatus status = *snapshot ? PT_READ_SNAPSHOT : read_snapshot (self, snapshot, error);

  if (status != PT_READ_SNAPSHOT)
    return status;
  self->delivered_s = (*snapshot)->time_s;
  if ((*snapshot)->partial || self->delivered_s > reader->end_s)
    reader->end_s = (*snapshot)->partial ? self->delivered_s : PT_UNKNOWN;
  return status;
}

/* What a record means depends on all before it, so a step back reads the log again. */
static gboolean
seek (PtReader *reader, double time_s, GError **error)
{
  Log *self = (Log *) reader;
  g_autoptr (PtSnapshot) found = NULL;
  PtReadStatus status = PT_READ_SNAPSHOT;

  if (time_s <= self->delivered_s || self->delivered_s >= reader->end_s) {
    g_clear_pointer (&self->sought, pt_snapshot_unref);
    pt_log_intervals_rewind (self->intervals);
    self->has_record = FALSE;
    self->delivered_s = 0;
    go_to (self, 0);
  }
  for (PtSnapshot *snapshot; !found || found->time_s < time_s; found = snapshot) {
    status = next (reader, &snapshot, error);
    if (status != PT_READ_SNAPSHOT)
      break;
    g_clear_pointer (&found, pt_snapshot_unref);
  }
  self->sought = g_steal_pointer (&found);
  return status != PT_READ_ERROR;
}

static void
free_log (PtReader *reader)
{
  Log *self = (Log *) reader;

  g_clear_pointer (&self->sought, pt_snapshot_unref);
  g_clear_pointer (&self->lines, pt_lines_free);
  pt_log_intervals_free (self->intervals);
  g_string_free (self->scratch, TRUE);
  pt_input_file_clear (&self->file);
  g_free (self);
}

PtReader *
pt_log_reader_new (const char *path, double interval_s, gboolean follow, GError **error)
{
  Log *self = g_new0 (Log, 1);
  g_autoptr (PtReader) reader = &self->reader;

  g_autofree char *base_name = g_path_get_basename (g_str_equal (path, "-") ? "log" : path);

  *reader = (PtReader){ .next = next, .free = free_log, .fd = -1, .end_s = PT_UNKNOWN };

  self->follow = follow;
  self->interval_s = interval_s;
  self->intervals = pt_log_intervals_new (base_name, interval_s);
  self->scratch = g_string_new (NULL);
  if (!pt_input_file_open (&self->file, path, "the debug log", error)) {
    fail (self, error);
    return NULL;
  }

  self->lines = pt_lines_new (self->file.fd, self->file.is_regular);
  if (self->file.is_regular)
    reader->seek = seek;
  else
    reader->fd = self->file.fd;
  return g_steal_pointer (&reader);
}
