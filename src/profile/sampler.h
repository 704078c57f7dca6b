/* The built-in profiler: counts the stacks of one process, by thread and block. */
#pragma once

#include "model/profile.h"

typedef struct PtSampler PtSampler;

/* Fails if this build has no profiler. */
gboolean pt_sampler_check (GError **error);

/* Samples thread @tid of @pid or, if that is 0, all its threads, those to come too. */
PtSampler *pt_sampler_new (int pid, int tid, GError **error);
void pt_sampler_free (PtSampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtSampler, pt_sampler_free)

/* The block that a thread worked for at a time of CLOCK_MONOTONIC, or PT_NO_BLOCK. */
typedef PtBlockId (*PtBlockAtFunc) (int tid, guint64 time_ns, gpointer data);

/* Call these two in turn, this often. The second counts the samples that the first saw, so what
 * @block_at knows can be brought up to date in between. */
guint pt_sampler_interval_ms (const PtSampler *sampler);
void pt_sampler_mark (PtSampler *sampler);
void pt_sampler_read (PtSampler *sampler, PtBlockAtFunc block_at, gpointer data);

/* Ends the sampling and keeps the counts. */
void pt_sampler_stop (PtSampler *sampler);

typedef gboolean (*PtSampleFilter) (int tid, PtBlockId block, double cost_s, gpointer data);

/* An unfinished profile of the samples of @samplers that @filter accepts, with a note of what they
 * lack. */
PtProfile *pt_sampler_profile (const GPtrArray *samplers, const char *subject,
                               PtSampleFilter filter, gpointer data);
