/* Reads a Perfetto trace back, and fails the test if Perfetto would not make sense of it. */
#pragma once

#include "support/test.h"

typedef struct {
  char *name;
  int tid;
  guint depth;
  guint64 begin_ns;
  guint64 end_ns; /* 0 if it is open */
  guint buffers;
  guint64 flow_in;
  guint64 flow_out;
} PtTraceSlice;

typedef struct {
  GArray *slices;       /* PtTraceSlice, in the order of their begins in the file */
  GString *instants;    /* a line each */
  GString *threads;     /* their names, a line each */
  GHashTable *counters; /* a track's name to a GArray of its values, of double */
} PtTrace;

/* Skips the test in a build without Perfetto. */
void pt_trace_require (void);
PtTrace *pt_trace_read (const char *path);
void pt_trace_free (PtTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtTrace, pt_trace_free)

guint pt_trace_count (const PtTrace *trace, const char *name);
/* The slice of that name which lasts longest; an open one beats all. Fails if there is none. */
const PtTraceSlice *pt_trace_longest (const PtTrace *trace, const char *name);
/* How many flows lead from a slice named @from to a later one named @to on another thread. */
guint pt_trace_count_flows (const PtTrace *trace, const char *from, const char *to);
