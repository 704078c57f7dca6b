/* GStreamer streams that have stopped, and where. One stuck thread soon stops others, so each
 * pipeline gets one finding, for the likeliest origin. */
#include "model/findings/evidence.h"

#define STALL_S 2.0
/* For waits that may be meant: an idle source, a buffer far ahead of the clock. */
#define LONG_STALL_S 5.0
#define CLOCK_STALL_S 10.0
/* A wait is a stall only at this many times the block's usual time for a buffer. */
#define UNUSUAL 3
#define FULL_PCT 90
#define STEADY_PER_S 5
/* From this long, a wait may be the start of a stall, and is not called a bottleneck. */
#define STUCK_S 0.3

/* From the least to the most telling. */
typedef enum {
  NO_STALL,
  BEFORE_A_QUEUE,
  ON_THE_CLOCK,
  NEVER_FED,
  NEVER_STOPS,
  SOURCE_DRY,
  IN_PREROLL,
  IN_PREROLL_AT_A_FORK,
  IN_A_BLOCK,
} Sign;

/* What is known of one pipeline. */
typedef struct {
  gboolean flows;
  gboolean has_slow_block; /* whose long call is no stall yet, and holds queues up */
  PtNode *unfed_sink;      /* still waits for its first buffer */
  Sign sign;
  PtNode *node;
  const PtThread *thread; /* or NULL */
  double seconds;
} Stall;

static Stall *
stall_of (const PtEvidence *evidence, Stall *stalls, const PtNode *node)
{
  return &stalls[node->pipeline - &g_array_index (evidence->nodes, PtNode, 0)];
}

/* Whether the pipeline of @node is on its way down from PLAYING, or to READY or NULL. */
static gboolean
is_stopping (const PtNode *node)
{
  const PtBlock *pipeline = node->pipeline->block;

  if (!pipeline->pending || g_str_equal (pipeline->pending, "PLAYING"))
    return FALSE;
  return pt_block_is_in (pipeline, "PLAYING") ||
         (pt_block_is_in (pipeline, "PAUSED") && !g_str_equal (pipeline->pending, "PAUSED"));
}

/* The longest that one buffer has lately taken in a block, or should take. */
static double
usual_s (const PtEvidence *evidence, const PtNode *node)
{
  double seconds = 0;

  for (guint i = 0; i < PT_HISTORY_LENGTH && evidence->history->snapshots[i]; i++) {
    const PtBlock *block =
        pt_snapshot_find_block (evidence->history->snapshots[i], node->block->id);

    if (block && block->v[PT_BLOCK_NOMINAL_PER_S] > 0)
      seconds = fmax (seconds, 1 / block->v[PT_BLOCK_NOMINAL_PER_S]);
    if (block && !(block->v[PT_BLOCK_SILENT_S] > 0))
      seconds = fmax (seconds, block->v[PT_BLOCK_PROC_MS] / 1000);
  }
  return seconds;
}

static void
consider (Stall *stall, Sign sign, PtNode *node, const PtThread *thread, double seconds)
{
  if (sign > stall->sign || (sign == stall->sign && seconds > stall->seconds + 0.01)) {
    stall->sign = sign;
    stall->node = node;
    stall->thread = thread;
    stall->seconds = seconds;
  }
}

/* The nearest block upstream of @node that is a fork or a queue, or NULL. */
static const PtNode *
knot_before (const PtNode *node)
{
  for (int steps = 0; node && steps < PT_LONGEST_WALK; steps++, node = node->upstream) {
    if (node->block->roles & PT_ROLE_QUEUE || node->n_outputs > 1)
      return node;
  }
  return NULL;
}

/* Every sink that has its first buffer waits. The one to blame shares its thread with others. */
static Sign
sign_of_preroll (const PtNode *sink, const Stall *stall)
{
  const PtNode *knot = knot_before (sink);

  if (!stall->unfed_sink || stall->flows)
    return NO_STALL;
  return knot && !(knot->block->roles & PT_ROLE_QUEUE) ? IN_PREROLL_AT_A_FORK : IN_PREROLL;
}

static Sign
sign_of_source (const PtNode *node, const Stall *stall, double seconds)
{
  gboolean keeps_a_rate =
      node->block->roles & PT_ROLE_LIVE &&
      (node->v[PT_BLOCK_NOMINAL_PER_S] > 0 || pt_node_had (node, PT_FINDING_STALL));

  return keeps_a_rate || (!stall->flows && seconds >= LONG_STALL_S) ? SOURCE_DRY : NO_STALL;
}

static gboolean
has_live_source (const PtNode *node)
{
  for (int steps = 0; node && steps < PT_LONGEST_WALK; steps++, node = node->upstream) {
    if (node->block->roles & PT_ROLE_LIVE)
      return TRUE;
  }
  return FALSE;
}

/* In a steady stream no buffer is further ahead of the clock than the pipeline's latency. A stream
 * that stopped before an attach has shown no rate. */
static Sign
sign_of_pacer (const PtNode *node, const Stall *stall, double seconds)
{
  double nominal_per_s = node->v[PT_BLOCK_NOMINAL_PER_S];
  gboolean steady =
      pt_known (nominal_per_s) ? nominal_per_s >= STEADY_PER_S : has_live_source (node);
  double unexplained_s = seconds - pt_or_zero (node->pipeline->allowed_latency_ms) / 1000;

  if (steady && unexplained_s >= (stall->flows ? LONG_STALL_S : STALL_S))
    return IN_A_BLOCK;
  return !stall->flows && unexplained_s >= CLOCK_STALL_S ? ON_THE_CLOCK : NO_STALL;
}

/* What it means that a thread has been inside @node for @seconds. */
static Sign
sign_of_thread (const PtNode *node, const Stall *stall, double seconds)
{
  const PtBlock *pipeline = node->pipeline->block;
  guint roles = node->block->roles;
  gboolean rests = !pipeline->pending && pipeline->state && !pt_block_is_in (pipeline, "PLAYING");

  if (rests || roles & PT_ROLE_EOS)
    return NO_STALL;
  if (roles & PT_ROLE_SINK && pt_block_is_in (node->block, "PAUSED"))
    return sign_of_preroll (node, stall);
  if (roles & PT_ROLE_SOURCE)
    return sign_of_source (node, stall, seconds);
  if (roles & (PT_ROLE_QUEUE | PT_ROLE_MIXER))
    return stall->flows ? NO_STALL : BEFORE_A_QUEUE;
  if (roles & PT_ROLE_PACER && !is_stopping (node))
    return sign_of_pacer (node, stall, seconds);
  /* A block that drives the thread is waiting for input, unless it holds up its own upstream. */
  if (node->driven_tid && !(node->holds_up_pct > 50))
    return NO_STALL;
  return IN_A_BLOCK;
}

static void
examine_threads (PtEvidence *evidence, Stall *stalls)
{
  PT_EACH (PtThread, thread, evidence->snapshot->threads) {
    PtNode *node = pt_evidence_node (evidence, thread->inside);
    double seconds = thread->v[PT_THREAD_INSIDE_S];

    if (!node || !(seconds >= (pt_node_had (node, PT_FINDING_BOTTLENECK) ? STALL_S : STUCK_S)))
      continue;

    Stall *stall = stall_of (evidence, stalls, node);
    guint roles = node->block->roles;
    gboolean is_usual =
        seconds < UNUSUAL * usual_s (evidence, node) && !pt_node_had (node, PT_FINDING_STALL);

    if (!(roles & (PT_ROLE_SOURCE | PT_ROLE_QUEUE | PT_ROLE_MIXER)))
      stall->has_slow_block |= is_usual || roles & PT_ROLE_PACER;
    if (is_usual)
      continue;
    node->stuck = TRUE;
    if (seconds >= STALL_S)
      consider (stall, sign_of_thread (node, stall, seconds), node, thread, seconds);
  }
}

/* How long a sink has waited for its first buffer, as far as is known. */
static double
unfed_s (const PtEvidence *evidence, const PtNode *sink)
{
  double seconds = 0;
  guint i = 0;

  /* The interval in which the wait began counts for nothing. */
  for (; i + 1 < PT_HISTORY_LENGTH && evidence->history->snapshots[i + 1]; i++) {
    const PtBlock *before =
        pt_snapshot_find_block (evidence->history->snapshots[i + 1], sink->block->id);

    if (!before || !before->pending)
      break;
    seconds += evidence->history->snapshots[i]->interval_s;
  }
  return fmax (seconds, sink->block->v[PT_BLOCK_SILENT_S]);
}

static gboolean
moved_lately (const PtBlock *block)
{
  if (block->v[PT_BLOCK_SILENT_S] > 0)
    return block->v[PT_BLOCK_SILENT_S] < STALL_S / 2;
  return block->v[PT_BLOCK_IN_PER_S] > 0 || block->v[PT_BLOCK_OUT_PER_S] > 0;
}

static char *
cure_preroll (const PtNode *sink, const PtNode *unfed_sink)
{
  const PtNode *knot = knot_before (sink);

  if (knot && !(knot->block->roles & PT_ROLE_QUEUE))
    return g_strdup_printf ("Put a queue on each branch of %s", knot->block->name);
  if (knot && knot->block->v[PT_BLOCK_QUEUE_FILL_PCT] >= FULL_PCT)
    return g_strdup_printf ("Enlarge %s, or cut the latency on the way to %s", knot->block->name,
                            unfed_sink->block->name);
  return g_strdup_printf ("Feed %s, or set async=false on it", unfed_sink->block->name);
}

static char *
cure_block (const PtNode *node)
{
  const PtBlock *block = node->block;

  if (is_stopping (node) && !(block->v[PT_BLOCK_CPU_PCT] > 20))
    return g_strdup ("Look for a callback or probe that waits for the thread that sets the state");
  if (g_strcmp0 (block->type, "appsink") == 0)
    return g_strdup ("Make the application take its buffers, or set drop=true");
  if (block->v[PT_BLOCK_CPU_PCT] > 20)
    return g_strdup_printf ("Profile %s, to see where it spins", block->name);
  if (block->roles & PT_ROLE_PACER)
    return g_strdup ("Check the timestamps, the clock and the device, or set sync=false");
  return g_strdup_printf ("Find what %s, or a probe just after it, waits for", block->name);
}

static void
report_stall (PtEvidence *evidence, const Stall *stall)
{
  const char *name = stall->node->block->name;
  const char *pending = stall->node->pipeline->block->pending;
  const char *thread = stall->thread ? stall->thread->name : "";
  PtPhrase time = pt_phrase_time (1000 * floor (stall->seconds));
  GString *text = g_string_new (name);
  char *cure = NULL;

  switch (stall->sign) {
  case IN_A_BLOCK:
    g_string_append_printf (text, " has held thread %s for %s", thread, time.text);
    cure = cure_block (stall->node);
    break;
  case IN_PREROLL:
  case IN_PREROLL_AT_A_FORK:
    g_string_append_printf (text, " has held thread %s in preroll for %s, and %s gets nothing",
                            thread, time.text, stall->unfed_sink->block->name);
    cure = cure_preroll (stall->node, stall->unfed_sink);
    break;
  case SOURCE_DRY:
    g_string_append_printf (text, " has produced nothing for %s", time.text);
    cure = g_strdup_printf ("Check what feeds %s: the device, the sender or the application", name);
    break;
  case NEVER_FED:
    g_string_append_printf (text, " has waited %s for its first buffer", time.text);
    cure = g_strdup_printf ("Check the source, and every link on the way to %s", name);
    break;
  case NEVER_STOPS:
    g_string_append_printf (text, " has not stopped after %s", time.text);
    cure = cure_block (stall->node);
    break;
  case BEFORE_A_QUEUE:
    g_string_append_printf (text, " has taken nothing from thread %s for %s", thread, time.text);
    cure =
        g_strdup (stall->node->block->roles & PT_ROLE_MIXER
                      ? "Check that each of its inputs is fed, and has a queue that is large enough"
                      : "Look for a blocked pad after it");
    break;
  case ON_THE_CLOCK:
    g_string_append_printf (
        text, " has waited %s for the time of one buffer%s", time.text,
        g_strcmp0 (stall->node->block->type, "appsink") == 0 ? ", or for the application" : "");
    cure = cure_block (stall->node);
    break;
  case NO_STALL:
    g_assert_not_reached ();
  }
  if (pending)
    g_string_append_printf (text, "; the change to %s is pending", pending);
  pt_evidence_add (evidence, PT_FINDING_STALL, stall->node, g_string_free (text, FALSE), cure);
}

/* Only a change to PAUSED waits for a buffer. */
static gboolean
fails_to_stop (const PtNode *sink)
{
  return is_stopping (sink) && g_strcmp0 (sink->pipeline->block->pending, "PAUSED") != 0;
}

static gboolean
is_stopped (const PtEvidence *evidence, const PtNode *node)
{
  const PtProcess *process = pt_snapshot_find_process (evidence->snapshot, node->block->pid);

  return process && g_strcmp0 (process->state, "stopped") == 0;
}

void
pt_find_stalls (PtEvidence *evidence)
{
  g_autofree Stall *stalls = g_new0 (Stall, evidence->nodes->len);

  PT_EACH (PtNode, node, evidence->nodes) {
    const PtBlock *block = node->block;
    Stall *stall = stall_of (evidence, stalls, node);

    if (!node->radio && !(block->roles & PT_ROLE_BIN)) {
      stall->flows |= moved_lately (block);
      if (block->roles & PT_ROLE_SINK && block->pending && !moved_lately (block))
        stall->unfed_sink = node;
    }
  }
  examine_threads (evidence, stalls);
  for (guint i = 0; i < evidence->nodes->len; i++) {
    Stall *stall = &stalls[i];
    double seconds = stall->unfed_sink ? unfed_s (evidence, stall->unfed_sink) : 0;

    if (stall->unfed_sink && seconds >= (stall->flows ? CLOCK_STALL_S : STALL_S + 1))
      consider (stall, fails_to_stop (stall->unfed_sink) ? NEVER_STOPS : NEVER_FED,
                stall->unfed_sink, NULL, seconds);
    if (stall->sign == BEFORE_A_QUEUE && stall->has_slow_block)
      continue;
    if (stall->sign != NO_STALL && !is_stopped (evidence, stall->node))
      report_stall (evidence, stall);
  }
}
