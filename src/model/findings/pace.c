/* The block that limits a GStreamer pipeline: the largest part of a thread that never rests and
 * falls behind the stream's own rate. */
#include "model/findings/suspect.h"

typedef struct {
  double full_thread_pct; /* a thread this busy has no time to spare */
  double behind;          /* the share of the stream's rate below which it falls behind */
  double dominant_pct;    /* where that rate is unknown: the least share of the block itself */
} Limits;

static const Limits to_begin = { 88, 0.95, 50 };
static const Limits to_last = { 75, 0.98, 35 };

/* A rival must be this much busier than the block named before to take its place. */
#define INCUMBENT_ADVANTAGE 1.3
#define CLEARLY_LATE_MS 100
#define FULL_QUEUE_PCT 90

typedef struct {
  PtSuspect suspect;    /* its busiest block */
  double score;         /* of that block */
  const PtNode *driver; /* the block whose thread it is, or NULL */
} Thread;

/* The part of a block's waiting that holds the stream up. Waiting for input or for the clock does
 * not. But a sink whose buffers are late cannot be waiting for the clock, nor a full queue for
 * input, and a source with no thread of its own makes the block that pulls from it wait. */
static double
harmful_wait_pct (const PtNode *node)
{
  const double *v = node->v;
  guint roles = node->block->roles;
  double wait_pct = pt_or_zero (v[PT_BLOCK_WAIT_PCT]);

  if (roles & PT_ROLE_PACER && !(pt_node_lateness_ms (node) > CLEARLY_LATE_MS))
    return 0;
  if (roles & PT_ROLE_SOURCE)
    return node->driven_tid || !node->block->tids || roles & PT_ROLE_LIVE ? 0 : wait_pct;
  if (roles & PT_ROLE_QUEUE)
    return node->driven_tid && node->n_outputs == 1 && v[PT_BLOCK_QUEUE_FILL_PCT] >= FULL_QUEUE_PCT
               ? fmax (0, 100 - v[PT_BLOCK_BLOCKED_PCT] - v[PT_BLOCK_CPU_PCT] -
                              pt_or_zero (v[PT_BLOCK_RUNQUEUE_PCT]))
               : 0;
  return node->driven_tid ? fmin (wait_pct, node->holds_up_pct) : wait_pct;
}

static PtLoad
load_of (const PtNode *node)
{
  const double *v = node->v;
  const GArray *tids = node->block->tids;
  double workers = pt_or_zero (v[PT_BLOCK_WORKER_CPU_PCT]);
  double workers_want = workers + node->worker_runqueue_pct;
  PtLoad load = { v[PT_BLOCK_CPU_PCT] - workers, harmful_wait_pct (node),
                  pt_or_zero (v[PT_BLOCK_RUNQUEUE_PCT]) };

  /* A log has only the time per buffer, with no word on how it was spent. */
  if (!pt_known (v[PT_BLOCK_CPU_PCT])) {
    gboolean waits_by_design =
        node->block->roles & (PT_ROLE_SOURCE | PT_ROLE_QUEUE | PT_ROLE_MIXER | PT_ROLE_PACER);
    double busy_pct = pt_or_zero (v[PT_BLOCK_PROC_MS] * pt_node_rate (node) / 10);

    /* Far over 100%, the block holds several buffers at once: that is delay, not load. */
    return (PtLoad){ .waits = waits_by_design || busy_pct > 120 ? 0 : busy_pct };
  }
  /* Threads pass a mixer side by side. After it they take turns, so their shares add up. */
  if (tids && tids->len > 1 && !node->driven_tid && workers == 0) {
    if (node->block->roles & (PT_ROLE_MIXER | PT_ROLE_QUEUE))
      load.computes /= tids->len;
    else if (load.waits > 0)
      load.waits =
          fmax (load.waits, v[PT_BLOCK_PROC_MS] * pt_node_rate (node) / 10 - load.computes);
  }
  /* While it waits for its own workers, it is doing what they do. */
  if (workers_want > 0) {
    double for_workers = fmin (load.waits, workers_want);

    load.waits -= for_workers;
    load.computes += for_workers * workers / workers_want;
    load.lacks_core += for_workers * node->worker_runqueue_pct / workers_want;
  }
  return load;
}

/* Compares what passes with what should, from the block back to where its thread begins. */
static void
measure_pace (PtSuspect *suspect)
{
  const PtNode *node = suspect->node;

  suspect->pace = PT_UNKNOWN;
  for (int steps = 0; node && steps < PT_LONGEST_WALK; steps++, node = node->upstream) {
    const double *v = node->v;

    if (node->block->roles & PT_ROLE_LEAKY && v[PT_BLOCK_DROPPED_PER_S] > 0 &&
        v[PT_BLOCK_OUT_PER_S] < 0.98 * v[PT_BLOCK_IN_PER_S]) {
      suspect->dropper = node;
      suspect->pace = v[PT_BLOCK_OUT_PER_S] / v[PT_BLOCK_IN_PER_S];
      return;
    }
    if (node->n_outputs == 1 && v[PT_BLOCK_NOMINAL_PER_S] > 0 && v[PT_BLOCK_OUT_PER_S] > 0)
      suspect->pace = fmin (suspect->pace, v[PT_BLOCK_OUT_PER_S] / v[PT_BLOCK_NOMINAL_PER_S]);
    if (node->block->roles & PT_ROLE_QUEUE || node->driven_tid)
      return;
  }
}

static gboolean
falls_behind (PtSuspect *suspect, const PtNode *driver)
{
  const PtNode *node = suspect->node;
  const Limits *limits = pt_node_had (node, PT_FINDING_BOTTLENECK) ? &to_last : &to_begin;

  if (suspect->thread_pct < limits->full_thread_pct || !(pt_node_rate (node) > 0) || node->stuck)
    return FALSE;
  measure_pace (suspect);
  /* Bytes that a demuxer pulls have no rate to keep, but its streams have. */
  if (!pt_known (suspect->pace) && driver && !(driver->block->roles & PT_ROLE_QUEUE) &&
      driver->v[PT_BLOCK_NOMINAL_PER_S] > 0)
    suspect->pace = driver->v[PT_BLOCK_OUT_PER_S] / driver->v[PT_BLOCK_NOMINAL_PER_S];
  if (pt_known (suspect->pace))
    return suspect->dropper || suspect->pace < limits->behind;
  /* With no rate to keep, a source that runs flat out is doing what it was asked to. */
  return !(node->block->roles & (PT_ROLE_SOURCE | PT_ROLE_PACER)) &&
         pt_load_total (suspect->load) >= limits->dominant_pct;
}

/* Adds a block to its thread. A block whose thread is unknown stands alone. */
static void
weigh_block (GArray *threads, GHashTable *by_thread, PtNode *node)
{
  const GArray *tids = node->block->tids;
  int tid = node->driven_tid    ? node->driven_tid
            : tids && tids->len ? g_array_index (tids, int, 0)
                                : 0;
  guint number =
      tid ? GPOINTER_TO_UINT (g_hash_table_lookup (by_thread, GINT_TO_POINTER (tid))) : 0;

  if (number == 0) {
    number = threads->len + 1;
    g_array_set_size (threads, number);
    g_hash_table_insert (by_thread, GINT_TO_POINTER (tid), GUINT_TO_POINTER (number));
  }

  Thread *thread = &g_array_index (threads, Thread, number - 1);
  PtSuspect *suspect = &thread->suspect;
  PtLoad load = load_of (node);
  double score =
      pt_load_total (load) * (pt_node_had (node, PT_FINDING_BOTTLENECK) ? INCUMBENT_ADVANTAGE : 1);

  if (node->driven_tid)
    thread->driver = node;
  suspect->thread_pct += pt_load_total (load);
  suspect->thread_lacks_core_pct += load.lacks_core;
  if (!suspect->node || score > thread->score) {
    suspect->node = node;
    suspect->load = load;
    thread->score = score;
  }
}

/* A camera that gives fewer frames than it promises, though nothing holds it up. */
static void
judge_live_source (PtEvidence *evidence, PtNode *node)
{
  const double *v = node->v;
  double least_pace = pt_node_had (node, PT_FINDING_BOTTLENECK) ? 0.95 : 0.85;

  if (node->most_out_per_s < least_pace * v[PT_BLOCK_NOMINAL_PER_S] && v[PT_BLOCK_WAIT_PCT] > 50 &&
      v[PT_BLOCK_BLOCKED_PCT] < 35 && v[PT_BLOCK_OUT_PER_S] > 0 && !node->stuck &&
      !(node->block->v[PT_BLOCK_SILENT_S] > 0.5))
    pt_evidence_add (
        evidence, PT_FINDING_BOTTLENECK, node,
        g_strdup_printf ("%s gives %s of %s %s/s: it waits for its input", node->block->name,
                         pt_phrase_number (v[PT_BLOCK_OUT_PER_S]).text,
                         pt_phrase_number (v[PT_BLOCK_NOMINAL_PER_S]).text, node->items),
        g_strdup ("Check what feeds it: a camera's exposure time and bus, or the "
                  "application"));
}

/* The block named before stays on top; then the one furthest behind, in steps too coarse for noise.
 */
static int
compare_suspects (gconstpointer first, gconstpointer second)
{
  const PtSuspect *a = first, *b = second;
  double pace_a = pt_known (a->pace) ? a->pace : 1, pace_b = pt_known (b->pace) ? b->pace : 1;
  int order =
      pt_node_had (b->node, PT_FINDING_BOTTLENECK) - pt_node_had (a->node, PT_FINDING_BOTTLENECK);

  return order ? order : (int) lround (5 * pace_a) - (int) lround (5 * pace_b);
}

void
pt_find_bottlenecks (PtEvidence *evidence)
{
  g_autoptr (GArray) threads = g_array_new (FALSE, TRUE, sizeof (Thread));
  g_autoptr (GArray) guilty = g_array_new (FALSE, TRUE, sizeof (PtSuspect));
  g_autoptr (GHashTable) by_thread = g_hash_table_new (NULL, NULL);

  PT_EACH (PtNode, node, evidence->nodes) {
    if (node->running && !node->radio && !(node->block->roles & PT_ROLE_BIN))
      weigh_block (threads, by_thread, node);
  }
  PT_EACH (Thread, thread, threads) {
    if (falls_behind (&thread->suspect, thread->driver))
      g_array_append_val (guilty, thread->suspect);
  }
  g_array_sort (guilty, compare_suspects);
  PT_EACH (PtSuspect, suspect, guilty)
    pt_suspect_accuse (evidence, suspect);
  PT_EACH (PtNode, node, evidence->nodes) {
    if (node->running && node->block->roles & PT_ROLE_LIVE && !node->radio)
      judge_live_source (evidence, node);
  }
}
