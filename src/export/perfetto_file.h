/* The packets of a Perfetto trace file. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
  FILE *stream; /* while it is NULL, nothing is written */
  char *path;
  guint64 bytes;
  int failure; /* the errno of the first write that failed */
} PtPerfettoFile;

/* A process's track has a pid, a thread's a tid too, and any other a parent. */
typedef struct {
  guint64 uuid;
  const char *name; /* optional for a process or a thread */
  int pid;
  int tid;
  guint64 parent;
  const char *unit; /* makes it a counter */
} PtPerfettoTrack;

typedef enum {
  PT_PERFETTO_BEGIN = 1,
  PT_PERFETTO_END,
  PT_PERFETTO_INSTANT,
  PT_PERFETTO_COUNTER,
} PtPerfettoType;

typedef struct {
  PtPerfettoType type;
  guint64 track;
  guint64 time_ns;
  const char *name; /* optional, as are the rest */
  double value;
  guint buffers;
  guint64 flow_in;
  guint64 flow_out;
} PtPerfettoEvent;

void pt_perfetto_file_track (PtPerfettoFile *file, const PtPerfettoTrack *track);
void pt_perfetto_file_event (PtPerfettoFile *file, const PtPerfettoEvent *event);
