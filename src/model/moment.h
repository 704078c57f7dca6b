/* One point on a thread's timeline. Those of one thread come in order. */
#pragma once

#include "model/snapshot.h"

typedef enum {
  PT_MOMENT_THREAD, /* the thread's name, before all else and when it changes */
  PT_MOMENT_BEGIN,  /* of a call into the block `name` */
  PT_MOMENT_END,
  PT_MOMENT_SPAN_BEGIN, /* of the application's span `name` */
  PT_MOMENT_SPAN_END,
  PT_MOMENT_GAP, /* moments were dropped from here on: nothing that is open will get its end */
  PT_MOMENT_EXIT,
} PtMomentKind;

typedef struct {
  guint64 time_ns;  /* CLOCK_MONOTONIC */
  const char *name; /* printable, and never freed */
  int pid;
  int tid;
  guint32 frame;   /* the same for a buffer on both sides of a queue, or 0 */
  PtBlockId from;  /* the block that had held the frame for this thread, if any */
  PtBlockId to;    /* the block that will hold it for another thread, if any */
  guint16 buffers; /* 0 for an event */
  guint8 kind;     /* PtMomentKind */
} PtMoment;
