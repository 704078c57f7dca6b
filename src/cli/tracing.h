/* One trace in the making: of everything, or of the seconds around each slow call and stall. */
#pragma once

#include "collectors/timeline/timeline.h"

typedef struct PtTracing PtTracing;

/* A NULL @path stands for a new, dated file. No file is made before there is something to write:
 * with @selective, a slow call or a stall. Snapshots come every @interval_s. */
PtTracing *pt_tracing_new (const char *path, gboolean selective, double interval_s, GError **error);
void pt_tracing_free (PtTracing *tracing);

void pt_tracing_add_moment (PtTracing *tracing, const PtMoment *moment);
void pt_tracing_add_snapshot (PtTracing *tracing, const PtSnapshot *snapshot, guint64 end_ns);
void pt_tracing_add_dropped (PtTracing *tracing, guint64 events);

/* For a selective one. The second adds to @snapshot what has been caught since the last. */
void pt_tracing_add_slow_call (PtTracing *tracing, const PtSlowCall *call);
void pt_tracing_annotate (PtTracing *tracing, PtSnapshot *snapshot);

/* Fails once a write has failed. */
gboolean pt_tracing_check (PtTracing *tracing, GError **error);

/* Returns a line for the user. */
char *pt_tracing_finish (PtTracing *tracing, GError **error);
