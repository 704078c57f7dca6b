/* One profile in the making: its samplers, and which of their samples belong to its scope. */
#pragma once

#include "cli/inspector.h"
#include "profile/sampler.h"

typedef struct PtProfiling PtProfiling;

PtProfiling *pt_profiling_new (PtProfileScope scope);
void pt_profiling_free (PtProfiling *profiling);

/* Whether samples have to be joined to blocks. */
gboolean pt_profiling_is_of_block (const PtProfiling *profiling);
gboolean pt_profiling_covers (const PtProfiling *profiling, int pid);

/* Starts sampling @pid. The sampler stays the profiling's. */
PtSampler *pt_profiling_add_process (PtProfiling *profiling, int pid, GError **error);
/* The last process has ended. */
void pt_profiling_end (PtProfiling *profiling);
/* Learns names, and whom threads work for. */
void pt_profiling_add_snapshot (PtProfiling *profiling, const PtSnapshot *snapshot);

/* Fails unless the scope's block or thread has been seen. */
gboolean pt_profiling_check_scope (const PtProfiling *profiling, GError **error);

PtProfile *pt_profiling_profile (PtProfiling *profiling);
