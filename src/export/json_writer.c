/* The writer behind --json. */
#include "export/json.h"
#include "export/output.h"
#include "export/writer.h"

typedef struct {
  PtWriter writer;
  int fd;
  GString *line;
  PtSnapshot *previous;
} JsonWriter;

static gboolean
write_line (PtWriter *writer, const PtSnapshot *snapshot, GError **error)
{
  JsonWriter *self = (JsonWriter *) writer;

  pt_json_append (g_string_truncate (self->line, 0), snapshot, self->previous);
  g_clear_pointer (&self->previous, pt_snapshot_unref);
  self->previous = pt_snapshot_ref (snapshot);
  return pt_output_write (self->fd, self->line->str, self->line->len, "the output", error);
}

static gboolean
close_writer (PtWriter *writer, GError **error)
{
  JsonWriter *self = (JsonWriter *) writer;

  g_clear_pointer (&self->previous, pt_snapshot_unref);
  g_string_free (self->line, TRUE);
  g_free (self);
  return TRUE;
}

PtWriter *
pt_json_writer_new (int fd)
{
  JsonWriter *self = g_new (JsonWriter, 1);

  *self = (JsonWriter){ { write_line, close_writer }, fd, g_string_new (NULL), NULL };
  return &self->writer;
}
