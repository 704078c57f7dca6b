#include "collectors/replay/replay.h"

#include "collectors/input/file.h"
#include "collectors/input/lines.h"
#include "collectors/input/members.h"
#include "collectors/replay/parse.h"
#include "model/error.h"

#include <string.h>

#define DAMAGE_EVENT "A damaged part of the recording was skipped"

typedef struct {
  PtReader reader;
  PtInputFile file;
  PtLines *lines;
  guint64 line_number; /* counted only from the file's start */
  gboolean from_start;
  PtDamage damage; /* since `previous` */
  PtSnapshot *previous;
  gboolean repeat; /* `previous` was read ahead, and is the next to hand out */
  gint64 hurry_until_us;
} Replay;

#define find(line, literal)                                                                        \
  ((const char *) memmem ((line)->text, (line)->length, literal, sizeof (literal) - 1))

/* The time of a whole line as pipetop writes it, without parsing the rest; else unknown. */
static double
peek_time (const PtLine *line)
{
  static const char start[] = "{\"format\":1,\"time_s\":";

  if (!line->ended || line->length < sizeof start ||
      memcmp (line->text, start, sizeof start - 1) != 0 ||
      !g_ascii_isdigit (line->text[sizeof start - 1]))
    return PT_UNKNOWN;
  return g_ascii_strtod (line->text + sizeof start - 1, NULL);
}

/* Leaves *@snapshot alone if the line is another program's, or is cut or mangled. Text around a
 * snapshot, such as colour codes or a logger's prefix, is ignored. */
static gboolean
parse_line (Replay *self, const PtLine *line, PtSnapshot **snapshot, GError **error)
{
  const char *own = find (line, "{\"format\":"), *end = line->text + line->length;
  const char *start = own ? own : memchr (line->text, '{', line->length);
  json_error_t result;

  if (!own && (!start || !find (line, "\"format\"") || !find (line, "\"time_s\"")))
    return TRUE;

  json_auto_t *root =
      json_loadb (start, (gsize) (end - start),
                  JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &result);

  if (!root) {
    gboolean is_whole = line->ended &&
                        json_error_code (&result) != json_error_premature_end_of_input &&
                        find (line, "\"devices\":");

    self->damage =
        MAX (self->damage, is_whole && end[end[-1] == '\r' ? -2 : -1] == '}' ? PT_DAMAGE_CERTAIN
                                                                             : PT_DAMAGE_POSSIBLE);
  }
  if (!json_object_get (root, "format"))
    return TRUE;

  PtLine rest = { start + result.position, (gsize) (end - start - result.position), TRUE };

  if (find (&rest, "\"time_s\""))
    return pt_fail (error, "it holds several snapshots; put each on a line of its own");
  *snapshot = pt_replay_parse (root, self->previous, error);
  return *snapshot != NULL;
}

/* Makes @snapshot, which it takes, the latest. */
static gboolean
accept_snapshot (Replay *self, PtSnapshot *snapshot, GError **error)
{
  g_autoptr (PtSnapshot) previous = g_steal_pointer (&self->previous);

  self->previous = snapshot;
  /* Times are rounded, so a very short interval may end when the one before did. */
  if (previous && (snapshot->time_s < previous->time_s ||
                   (snapshot->time_s == previous->time_s && snapshot->interval_s > 0.002)))
    return pt_fail (
        error,
        "time goes from %.3f s to %.3f s, as if several runs were joined; keep each run "
        "in a file of its own",
        previous->time_s, snapshot->time_s);
  if (self->damage)
    pt_snapshot_add_event (snapshot, PT_NO_BLOCK, DAMAGE_EVENT);
  self->damage = PT_DAMAGE_NONE;
  return TRUE;
}

static gboolean
has_same_findings (const PtLine *line, const PtSnapshot *snapshot)
{
  static const char key[] = "],\"findings\":";
  const char *at = find (line, key), *end = line->text + line->length;
  json_auto_t *findings =
      at ? json_loadb (at + sizeof key - 1, (gsize) (end - at) - (sizeof key - 1),
                       JSON_DISABLE_EOF_CHECK, NULL)
         : NULL;
  gsize i = 0;

  PT_EACH (PtFinding, finding, snapshot->findings) {
    json_t *row = json_array_get (findings, i++);

    if (json_integer_value (json_object_get (row, "block")) != finding->block ||
        g_strcmp0 (json_string_value (json_object_get (row, "kind")),
                   pt_finding_kind_names[finding->kind]) != 0)
      return FALSE;
  }
  return findings && json_array_size (findings) == i;
}

static gboolean
can_pass_over (const Replay *self, const PtLine *line, double time_s)
{
  double line_s = peek_time (line);
  gboolean is_dull = self->hurry_until_us && self->previous && line_s < self->reader.end_s &&
                     g_get_monotonic_time () < self->hurry_until_us &&
                     has_same_findings (line, self->previous);

  return (line_s < time_s || is_dull) && !find (line, "\"caps\":") &&
         !find (line, "\"properties\":");
}

/* Reads the first snapshot at or after @time_s into `previous`. Of the lines on the way, only those
 * that change caps or properties are parsed. */
static PtReadStatus
advance (Replay *self, double time_s, GError **error)
{
  PtReadStatus status;
  PtLine line;

  while ((status = pt_lines_next (self->lines, &line, &self->damage, error)) == PT_READ_SNAPSHOT) {
    PtSnapshot *snapshot = NULL;

    self->line_number++;
    if (can_pass_over (self, &line, time_s))
      continue;
    if (!parse_line (self, &line, &snapshot, error) ||
        (snapshot && !accept_snapshot (self, snapshot, error))) {
      if (self->from_start)
        g_prefix_error (error, "line %" G_GUINT64_FORMAT ": ", self->line_number);
      return PT_READ_ERROR;
    }
    if (snapshot && snapshot->time_s >= time_s)
      break;
  }
  return status;
}

static void
name_the_file (Replay *self, GError **error)
{
  g_prefix_error (error, "Cannot replay %s: ", self->file.name);
}

/* What it means that nothing more comes. */
static PtReadStatus
finish (Replay *self, GError **error)
{
  if (self->previous && self->damage == PT_DAMAGE_CERTAIN)
    pt_fail (error, "it is damaged after %.3f s", self->previous->time_s);
  else if (self->previous)
    return PT_READ_END;
  else if (self->damage)
    pt_fail (error, "it is cut short or damaged before its first snapshot ends");
  else
    pt_fail (error,
             "it holds no snapshot; --replay takes a recording, or UTF-8 JSON with a snapshot "
             "on each line (jq -c), and --log takes a tracer log");
  return PT_READ_ERROR;
}

static PtReadStatus
read_next (PtReader *reader, PtSnapshot **snapshot, GError **error)
{
  Replay *self = (Replay *) reader;
  PtReadStatus status = self->repeat ? PT_READ_SNAPSHOT : advance (self, 0, error);

  self->repeat = FALSE;
  self->hurry_until_us = 0;
  if (status == PT_READ_END)
    status = finish (self, error);
  if (status == PT_READ_SNAPSHOT)
    *snapshot = pt_snapshot_ref (self->previous);
  if (status == PT_READ_ERROR)
    name_the_file (self, error);
  return status;
}

static void
hurry (PtReader *reader, gint64 until_us)
{
  ((Replay *) reader)->hurry_until_us = until_us;
}

static void
restart (Replay *self, goffset offset)
{
  pt_lines_restart (self->lines, offset);
  g_clear_pointer (&self->previous, pt_snapshot_unref);
  self->from_start = offset == 0;
  self->line_number = 0;
  self->damage = PT_DAMAGE_NONE;
}

static gboolean
seek (PtReader *reader, double time_s, GError **error)
{
  Replay *self = (Replay *) reader;

  self->hurry_until_us = 0;
  if (!(time_s <= reader->end_s))
    time_s = reader->end_s;

  goffset member = pt_lines_are_compressed (self->lines)
                       ? pt_member_find (self->file.fd, self->file.size, time_s)
                       : 0;

  if (member > 0 || !self->previous || self->previous->time_s >= time_s)
    restart (self, member);

  PtReadStatus status = advance (self, time_s, error);

  if (status == PT_READ_END && !self->previous)
    status = finish (self, error);
  self->repeat = status != PT_READ_ERROR && self->previous;
  if (status == PT_READ_ERROR)
    name_the_file (self, error);
  return status != PT_READ_ERROR;
}

/* The time of the last snapshot from @offset on, or unknown. */
static double
last_time_from (Replay *self, goffset offset)
{
  double last_s = PT_UNKNOWN;
  PtLine line;

  restart (self, offset);
  while (pt_lines_next (self->lines, &line, &self->damage, NULL) == PT_READ_SNAPSHOT) {
    g_autoptr (PtSnapshot) snapshot = NULL;
    double time_s = peek_time (&line);

    if (!pt_known (time_s) && parse_line (self, &line, &snapshot, NULL) && snapshot)
      time_s = snapshot->time_s;
    if (time_s <= G_MAXINT)
      last_s = time_s;
  }
  return last_s;
}

/* Looks at the last member or the last lines, and further back only if they hold no snapshot. */
static double
find_end (Replay *self)
{
  goffset offset = self->file.size;

  for (goffset span = 1;; span *= 4) {
    offset = MAX (MIN (offset, self->file.size - span), 0);
    if (pt_lines_are_compressed (self->lines))
      offset = pt_member_find (self->file.fd, offset, INFINITY);

    double end_s = last_time_from (self, offset);

    if (pt_known (end_s) || offset == 0)
      return end_s;
  }
}

static void
free_replay (PtReader *reader)
{
  Replay *self = (Replay *) reader;

  g_clear_pointer (&self->previous, pt_snapshot_unref);
  g_clear_pointer (&self->lines, pt_lines_free);
  pt_input_file_clear (&self->file);
  g_free (self);
}

gboolean
pt_replay_follows_damage (const PtSnapshot *snapshot)
{
  PT_EACH (PtEvent, event, snapshot->events) {
    if (g_str_equal (event->text, DAMAGE_EVENT))
      return TRUE;
  }
  return FALSE;
}

PtReader *
pt_replay_reader_new (const char *path, GError **error)
{
  Replay *self = g_new0 (Replay, 1);
  g_autoptr (PtReader) reader = &self->reader;

  *reader = (PtReader){
    .next = read_next, .free = free_replay, .fd = -1, .end_s = PT_UNKNOWN, .has_findings = TRUE
  };
  self->from_start = TRUE;
  if (!pt_input_file_open (&self->file, path, "a recording or the output of --json", error)) {
    name_the_file (self, error);
    return NULL;
  }

  self->lines = pt_lines_new (self->file.fd, self->file.is_regular);
  if (!self->file.is_regular) {
    reader->fd = self->file.fd;
    return g_steal_pointer (&reader);
  }

  g_autoptr (PtSnapshot) first = NULL;

  if (read_next (reader, &first, error) != PT_READ_SNAPSHOT)
    return NULL;

  reader->seek = seek;
  reader->hurry = hurry;
  reader->end_s = fmax (find_end (self), first->time_s);
  restart (self, 0);
  return g_steal_pointer (&reader);
}
