/* What the names of a GNU Radio process's threads tell. */
#pragma once

#include "collectors/gnuradio/scan.h"
#include "model/snapshot.h"

/* Whether a thread called @name may be the one that runs @block. */
gboolean pt_gr_thread_name_fits (const char *name, const PtGrBlock *block);

/* Gives PT_THREAD_RUNTIME to the interpreter's and the toolkits' threads that have no role yet. */
void pt_gr_threads_mark_runtime (PtSnapshot *snapshot, int pid);

/* Whether any thread that is not theirs is named like a block's, and still lives: a flowgraph may
 * have restarted since the threads were listed. */
gboolean pt_gr_threads_name_a_block (const PtSnapshot *snapshot, int pid);

/* Makes @thread run @block, or work for it, and adds its figures to the block's. */
void pt_gr_thread_assign (PtThread *thread, PtThreadRole role, PtBlock *block);

/* A thread that a block's thread started has inherited its name. Assigns those that only one
 * block's thread can have started. */
void pt_gr_threads_assign_workers (PtSnapshot *snapshot, int pid);

/* The blocks of a process whose memory cannot be read: one for each thread named like a block. */
typedef struct PtGrNamedBlocks PtGrNamedBlocks;

PtGrNamedBlocks *pt_gr_named_blocks_new (int pid);
void pt_gr_named_blocks_free (PtGrNamedBlocks *named);
/* Call pt_gr_threads_mark_runtime() first. */
void pt_gr_named_blocks_add (PtGrNamedBlocks *named, PtSnapshot *snapshot);
