/* Buffers that are dropped, and buffers that come late. */
#include "model/findings/evidence.h"

/* Less than this is a hiccup. */
#define LEAST_DROPPED_SHARE 0.02
#define LEAST_DROPPED_BUFFERS 2.5
/* A sink that waits more than this for its clock gets its buffers in time. */
#define MOST_WAIT_WHEN_LATE_PCT 20
#define LATE_MS 60
#define STILL_LATE_MS 20

static gboolean
drops_enough (const PtEvidence *evidence, const PtNode *node, PtFindingKind kind)
{
  double per_s = node->v[PT_BLOCK_DROPPED_PER_S];

  if (pt_node_had (node, kind))
    return per_s > 0;
  return per_s * evidence->span_s >= LEAST_DROPPED_BUFFERS &&
         !(per_s < LEAST_DROPPED_SHARE * node->v[PT_BLOCK_IN_PER_S]);
}

static gboolean
is_jitter_buffer (const PtNode *node)
{
  return g_strcmp0 (node->block->type, "rtpjitterbuffer") == 0;
}

/* "q drops 20 of 30 frames/s", and @reason. */
static char *
describe_drops (const PtNode *node, const char *reason)
{
  double dropped = node->v[PT_BLOCK_DROPPED_PER_S];
  /* A packet that is lost never entered its jitter buffer. */
  double received =
      is_jitter_buffer (node) ? node->v[PT_BLOCK_OUT_PER_S] + dropped : node->v[PT_BLOCK_IN_PER_S];
  gboolean of_all = received >= 0.95 * dropped;

  return g_strdup_printf ("%s drops %s%s%s %s/s%s", node->block->name,
                          pt_phrase_number (dropped).text, of_all ? " of " : "",
                          of_all ? pt_phrase_number (fmax (received, dropped)).text : "",
                          node->items, reason);
}

static void
judge_synchronised_sink (PtEvidence *evidence, PtNode *sink)
{
  static const char cure[] =
      "Speed up the blocks before it, add a queue before it, or raise its processing-deadline";
  double late_ms = pt_node_lateness_ms (sink);
  double limit_ms = pt_node_had (sink, PT_FINDING_LATE) ? STILL_LATE_MS : LATE_MS;

  if (drops_enough (evidence, sink, PT_FINDING_LATE))
    pt_evidence_add (evidence, PT_FINDING_LATE, sink, describe_drops (sink, ": they come too late"),
                     g_strdup (cure));
  else if (late_ms >= limit_ms && sink->v[PT_BLOCK_WAIT_PCT] < MOST_WAIT_WHEN_LATE_PCT)
    pt_evidence_add (evidence, PT_FINDING_LATE, sink,
                     g_strdup_printf ("%s gets its %s at least %s late", sink->block->name,
                                      sink->items, pt_phrase_time (late_ms).text),
                     g_strdup (cure));
}

static void
judge_drops (PtEvidence *evidence, PtNode *node)
{
  const char *reason = "";
  const char *cure = "Blocks skip what is damaged or would come too late: check the stream, and "
                     "speed up the way to the sink";

  /* Dropping is how videorate lowers a rate. */
  if (g_strcmp0 (node->block->type, "videorate") == 0 ||
      !drops_enough (evidence, node, PT_FINDING_DROPS))
    return;
  if (node->block->roles & PT_ROLE_LEAKY) {
    reason = ": it is leaky, and runs full";
    cure = "Speed up the blocks after it; if its input comes in bursts, enlarge it";
  } else if (is_jitter_buffer (node)) {
    reason = ": they are lost or late";
    cure = "Raise udpsrc's buffer-size or this block's latency, or check the network";
  } else if (node->block->roles & PT_ROLE_SINK) {
    cure = "Make the application take its buffers sooner, or raise max-buffers";
  }
  pt_evidence_add (evidence, PT_FINDING_DROPS, node, describe_drops (node, reason),
                   g_strdup (cure));
}

void
pt_find_losses (PtEvidence *evidence)
{
  const guint synchronised_sink = PT_ROLE_SINK | PT_ROLE_PACER;

  PT_EACH (PtNode, node, evidence->nodes) {
    if (!node->running || node->block->roles & PT_ROLE_BIN)
      continue;
    if ((node->block->roles & synchronised_sink) == synchronised_sink)
      judge_synchronised_sink (evidence, node);
    else
      judge_drops (evidence, node);
  }
}
