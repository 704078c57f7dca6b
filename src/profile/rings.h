/* Samples the threads of a process into one kernel ring per core. */
#pragma once

#include "profile/record.h"

typedef struct PtRings PtRings;

/* Samples thread @tid of @pid or, if that is 0, all its threads, those to come too. */
PtRings *pt_rings_new (int pid, int tid, GError **error);
void pt_rings_free (PtRings *rings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtRings, pt_rings_free)

gboolean pt_rings_see_kernel (const PtRings *rings);
/* How often they must be read. */
guint pt_rings_interval_ms (const PtRings *rings);

/* Sets how far the next read goes. */
void pt_rings_mark (PtRings *rings);

typedef void (*PtRecordFunc) (PtRecordKind kind, const PtRecord *record, gpointer data);

/* Hands over new mappings first, then the other records, each once. Those of child processes,
 * which inherit the sampling, are among them. */
void pt_rings_read (PtRings *rings, PtRecordFunc func, gpointer data);
