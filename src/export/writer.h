/* Something that takes each snapshot of a run. */
#pragma once

#include "model/snapshot.h"

typedef struct PtWriter PtWriter;

struct PtWriter {
  /* The snapshot has left the process when this returns. */
  gboolean (*write) (PtWriter *self, const PtSnapshot *snapshot, GError **error);
  /* Finishes the output and frees the writer. */
  gboolean (*close) (PtWriter *self, GError **error);
};

/* One JSON snapshot a line, on @fd. */
PtWriter *pt_json_writer_new (int fd);

/* A recording. Refuses an existing file unless @force. */
PtWriter *pt_recording_writer_new (const char *path, gboolean force, GError **error);

/* Prometheus text, replaced atomically at each snapshot. */
PtWriter *pt_prometheus_writer_new (const char *path, GError **error);
