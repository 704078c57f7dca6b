/* The writer behind --json. */
#include "export/json.h"
#include "export/output.h"
#include "export/writer.h"

typedef struct {
  PtWriter writer;
  int fd;
  PtJsonEncoder encoder;
} JsonWriter;

static gboolean
write_line (PtWriter *writer, const PtSnapshot *snapshot, GError **error)
{
  JsonWriter *self = (JsonWriter *) writer;
  const GString *line = pt_json_encode (&self->encoder, snapshot);

  return pt_output_write (self->fd, line->str, line->len, "the output", error);
}

static gboolean
close_writer (PtWriter *writer, GError **error)
{
  JsonWriter *self = (JsonWriter *) writer;

  pt_json_encoder_clear (&self->encoder);
  g_free (self);
  return TRUE;
}

PtWriter *
pt_json_writer_new (int fd)
{
  JsonWriter *self = g_new (JsonWriter, 1);

  *self = (JsonWriter){ { write_line, close_writer }, fd, { 0 } };
  return &self->writer;
}
