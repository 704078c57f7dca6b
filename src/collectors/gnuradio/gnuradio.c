/* Chooses, each interval, between the flowgraph in memory and the names of its threads. */
#include "collectors/gnuradio/gnuradio.h"

#include "collectors/gnuradio/process.h"
#include "collectors/gnuradio/rows.h"
#include "collectors/gnuradio/threads.h"

#include <errno.h>

#define MAX_FAILED_SCANS 2
#define REOPEN_S 5

typedef struct {
  guint start;
  guint end;
} Range;

typedef struct {
  PtCollector parent;
  int pid;
  PtGrProcess *process; /* NULL while there is a refusal */
  char *refusal;
  double reopen_s;
  gboolean layout_proved;
  guint n_failed_scans;
  PtGrTracker *tracker;
  PtGrNamedBlocks *named;

  PtSnapshot *last; /* and the rows that this collector gave it */
  Range last_blocks;
  Range last_links;
} Collector;

static PtGrScan *
scan_process (const PtGrProcess *process)
{
  return pt_gr_scan_read (process->memory, &process->layout, process->registry,
                          process->tid_offset);
}

static void
open_process (Collector *self)
{
  g_autoptr (GError) error = NULL;

  self->process = pt_gr_process_open (self->pid, &error);
  if (!self->process) {
    g_free (self->refusal);
    self->refusal = g_strdup (error->message);
    return;
  }

  g_autoptr (PtGrScan) scan = scan_process (self->process);

  if (scan)
    pt_gr_tracker_update (self->tracker, scan, NULL);
}

/* A circular buffer is mapped twice, and so is made of whole pages. */
static gboolean
is_circular (const PtGrPort *port)
{
  guint64 n_bytes = (port->capacity + (guint64) 1) * port->item_size;

  return port->capacity && n_bytes % 4096 == 0 && n_bytes <= G_MAXUINT32;
}

/* Only a layout that is right leads from the registry to a thread of the right name, and from a
 * block through its input back to that buffer's writer. A flowgraph that has stopped has no threads
 * to lead to, so it is taken on its buffers alone while no thread is named like a block. */
static gboolean
layout_fits (Collector *self, const GPtrArray *tracks, const PtSnapshot *snapshot)
{
  gboolean has_thread = FALSE, has_ports = FALSE, has_link = FALSE;

  for (guint i = 0; i < tracks->len; i++) {
    const PtGrTrack *track = tracks->pdata[i];

    has_thread |= track->thread != NULL;
    has_ports |= track->block->n_inputs > 0;
    has_link |= track->block->n_inputs > 0 && is_circular (&track->block->inputs[0].port);
  }
  self->layout_proved |= has_thread && (has_link || !has_ports);
  return self->layout_proved || (has_link && !pt_gr_threads_name_a_block (snapshot, self->pid));
}

static PtBlock *
copy_block (PtSnapshot *snapshot, const PtBlock *block)
{
  static const PtBlockMetric totals[] = { PT_BLOCK_CPU_NS, PT_BLOCK_BUFFERS, PT_BLOCK_BYTES };
  PtBlock *copy = pt_snapshot_add_block (snapshot, block->pid, block->id, block->name, block->type);

  copy->roles = block->roles;
  for (gsize i = 0; i < G_N_ELEMENTS (totals); i++)
    copy->v[totals[i]] = block->v[totals[i]];
  return copy;
}

/* For a registry that was caught changing, or a process that has just ended. */
static void
repeat_last_rows (const Collector *self, PtSnapshot *snapshot)
{
  for (guint i = self->last_blocks.start; i < self->last_blocks.end; i++) {
    const PtBlock *block = &g_array_index (self->last->blocks, PtBlock, i);
    PtBlock *copy = copy_block (snapshot, block);

    copy->state = block->state;
    copy->estimated = block->estimated;
    for (guint metric = 0; metric < PT_N_BLOCK_METRICS; metric++) {
      copy->v[metric] = block->v[metric];
      if (pt_known (block->v[metric]) && pt_block_metrics[metric].merge != PT_MERGE_TOTAL)
        copy->stale |= PT_METRIC_BIT (metric);
    }
  }
  for (guint i = self->last_links.start; i < self->last_links.end; i++) {
    const PtLink *link = &g_array_index (self->last->links, PtLink, i);
    PtLink *copy = pt_snapshot_add_link (snapshot, link->from, link->to);

    copy->from_pad = pt_snapshot_text (snapshot, link->from_pad);
    copy->to_pad = pt_snapshot_text (snapshot, link->to_pad);
    copy->message = link->message;
  }
}

static void
add_gone_rows (const Collector *self, PtSnapshot *snapshot)
{
  for (guint i = self->last_blocks.start; i < self->last_blocks.end; i++) {
    const PtBlock *block = &g_array_index (self->last->blocks, PtBlock, i);

    if (!pt_snapshot_find_block (snapshot, block->id))
      copy_block (snapshot, block)->state = "gone";
  }
}

static void
add_named_rows (Collector *self, PtSnapshot *snapshot)
{
  guint start = snapshot->blocks->len;

  pt_gr_named_blocks_add (self->named, snapshot);
  for (guint i = start; i < snapshot->blocks->len; i++) {
    PtBlock *block = &g_array_index (snapshot->blocks, PtBlock, i);
    const PtBlock *before = self->last ? pt_snapshot_find_block (self->last, block->id) : NULL;

    block->v[PT_BLOCK_CPU_NS] = fmax (before ? before->v[PT_BLOCK_CPU_NS] : 0, 0) +
                                round (block->v[PT_BLOCK_CPU_PCT] * 1e7 * snapshot->interval_s);
  }
}

static const char *
describe_misfit (const Collector *self, PtSnapshot *snapshot)
{
  return pt_snapshot_printf (snapshot,
                             "thread names only: the layout for GNU Radio %s does not fit this "
                             "build; make one with make-layout",
                             self->process->version);
}

/* Returns what is not measured and why, or NULL. */
static const char *
add_rows (Collector *self, PtSnapshot *snapshot, gboolean *traced)
{
  g_autoptr (PtGrScan) scan = self->process ? scan_process (self->process) : NULL;
  int failure = self->process ? self->process->memory->failure : 0;

  self->n_failed_scans = scan ? 0 : self->n_failed_scans + 1;
  if (scan) {
    const GPtrArray *tracks = pt_gr_tracker_update (self->tracker, scan, snapshot);

    if (layout_fits (self, tracks, snapshot)) {
      guint start = snapshot->blocks->len;

      pt_gr_rows_add (snapshot, self->pid, scan, tracks);
      *traced = TRUE;
      return snapshot->blocks->len > start ? NULL : "no flowgraph is running";
    }
  } else if (self->layout_proved &&
             (failure == ESRCH || (!failure && self->n_failed_scans <= MAX_FAILED_SCANS))) {
    repeat_last_rows (self, snapshot);
    *traced = TRUE;
    return NULL;
  } else if (failure == EPERM || self->layout_proved) {
    /* It has changed its user, or runs another program. */
    g_clear_pointer (&self->process, pt_gr_process_free);
    self->layout_proved = FALSE;
    open_process (self);
  }

  pt_gr_threads_mark_runtime (snapshot, self->pid);
  if (!self->process) {
    add_named_rows (self, snapshot);
    return pt_snapshot_printf (snapshot, "thread names only: %s", self->refusal);
  }
  if (pt_gr_threads_name_a_block (snapshot, self->pid)) {
    add_named_rows (self, snapshot);
    if (!scan || scan->n_registered)
      return describe_misfit (self, snapshot);
  }
  *traced = TRUE;
  return "no flowgraph is running";
}

static void
complete_process (const Collector *self, PtSnapshot *snapshot, PtProcess *process)
{
  double *unattributed = &process->v[PT_PROCESS_UNATTRIBUTED_CPU_PCT];
  const char *state = NULL;

  if (!pt_known (*unattributed))
    *unattributed = process->v[PT_PROCESS_CPU_PCT];
  for (guint i = self->last_blocks.start; i < self->last_blocks.end; i++) {
    const PtBlock *block = &g_array_index (snapshot->blocks, PtBlock, i);

    if (block->stale)
      *unattributed = PT_UNKNOWN;
    else if (pt_known (block->v[PT_BLOCK_CPU_PCT]))
      *unattributed -= block->v[PT_BLOCK_CPU_PCT];
    if (g_strcmp0 (state, "PLAYING") != 0)
      state = block->state;
  }
  /* The process's clock and its threads' are read one after the other. */
  if (*unattributed < 0)
    *unattributed = 0;
  if (!process->state)
    process->state = state;
}

static void
collect (PtCollector *collector, PtSnapshot *snapshot)
{
  Collector *self = (Collector *) collector;
  Range blocks = { .start = snapshot->blocks->len }, links = { .start = snapshot->links->len };
  gboolean traced = FALSE;

  if (!self->process && snapshot->time_s >= self->reopen_s) {
    self->reopen_s = snapshot->time_s + REOPEN_S;
    open_process (self);
  }

  const char *note = add_rows (self, snapshot, &traced);
  PtProcess *process = pt_snapshot_find_process (snapshot, self->pid);

  blocks.end = snapshot->blocks->len;
  links.end = snapshot->links->len;
  add_gone_rows (self, snapshot);
  g_clear_pointer (&self->last, pt_snapshot_unref);
  self->last = pt_snapshot_ref (snapshot);
  self->last_blocks = blocks;
  self->last_links = links;

  if (process) {
    process->kind = PT_KIND_GNURADIO;
    process->traced |= traced;
    process->note = note ? note : process->note;
    complete_process (self, snapshot, process);
  }
}

static void
free_collector (PtCollector *collector)
{
  Collector *self = (Collector *) collector;

  g_clear_pointer (&self->process, pt_gr_process_free);
  g_clear_pointer (&self->last, pt_snapshot_unref);
  pt_gr_tracker_free (self->tracker);
  pt_gr_named_blocks_free (self->named);
  g_free (self->refusal);
  g_free (self);
}

PtCollector *
pt_gnuradio_collector_new (int pid)
{
  Collector *self = g_new0 (Collector, 1);

  self->parent = (PtCollector){ collect, free_collector };
  self->pid = pid;
  self->tracker = pt_gr_tracker_new (pid);
  self->named = pt_gr_named_blocks_new (pid);
  open_process (self);
  return &self->parent;
}
