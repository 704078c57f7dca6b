/* Writes a Perfetto trace: moments as slices and flows, snapshots as counters and instants. */
#pragma once

#include "model/moment.h"

typedef struct PtPerfetto PtPerfetto;

typedef struct {
  guint64 slices;
  guint64 values; /* on counter tracks */
  guint64 instants;
  gboolean full; /* the file reached its limit, and what came later is not in it */
} PtPerfettoTotals;

/* Fails if this build writes no traces. */
gboolean pt_perfetto_check (GError **error);

/* It follows the threads from now on, but writes nothing until it has a file. */
PtPerfetto *pt_perfetto_new (void);
void pt_perfetto_free (PtPerfetto *perfetto);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtPerfetto, pt_perfetto_free)

gboolean pt_perfetto_open (PtPerfetto *perfetto, const char *path, guint64 max_bytes,
                           GError **error);

/* Give it every moment. One that is not @wanted is still written where a wanted one needs it: as
 * the begin of a call that was open then, or as its end. */
void pt_perfetto_add_moment (PtPerfetto *perfetto, const PtMoment *moment, gboolean wanted);
/* Writes the begins of all calls that are open now. */
void pt_perfetto_add_open_calls (PtPerfetto *perfetto);
/* @end_ns is the end of the snapshot's interval, on the moments' clock. Only its first @n_events
 * events are written. */
void pt_perfetto_add_snapshot (PtPerfetto *perfetto, const PtSnapshot *snapshot, guint64 end_ns,
                               guint n_events);
void pt_perfetto_add_instant (PtPerfetto *perfetto, int pid, guint64 time_ns, const char *text);

/* Leaves a whole trace in the file. Reports the first failure of any write so far. */
gboolean pt_perfetto_flush (PtPerfetto *perfetto, GError **error);
PtPerfettoTotals pt_perfetto_totals (const PtPerfetto *perfetto);
