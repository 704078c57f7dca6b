/* An application that is slower than its appsink. Unless the appsink blocks, nothing upstream
 * notices, and before GStreamer 1.28 it tells neither its level nor its drops. */
#include "model/findings/evidence.h"

/* Longer than it takes pools and caches to fill. */
#define GROWTH_S 3.9
#define SHORTEST_GROWTH_S 1.5
#define LEAST_BYTES_PER_S 100e3
/* Of what the appsinks receive. */
#define LEAST_SHARE 0.05
#define MOST_SHARE 1.25

static gboolean
is_appsink (const PtBlock *block)
{
  return g_strcmp0 (block->type, "appsink") == 0;
}

/* Whether the property differs from its default. */
static gboolean
has_set (const PtBlock *block, const char *name)
{
  PT_EACH (PtProperty, property, block->properties) {
    if (g_str_equal (property->name, name))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_bounded (const PtBlock *block)
{
  return has_set (block, "max-buffers") || has_set (block, "max-bytes") ||
         has_set (block, "max-time");
}

/* The level of @sink; if it tells none, the memory of its process that is in no queue. */
static double
held_bytes (const PtSnapshot *snapshot, const PtBlock *sink)
{
  const PtProcess *process = pt_snapshot_find_process (snapshot, sink->pid);
  const PtBlock *same = pt_snapshot_find_block (snapshot, sink->id);

  if (!process || !same)
    return PT_UNKNOWN;
  if (pt_known (sink->v[PT_BLOCK_QUEUE_BYTES]))
    return same->v[PT_BLOCK_QUEUE_BYTES];

  double bytes = process->v[PT_PROCESS_RSS_BYTES];

  PT_EACH (PtBlock, block, snapshot->blocks)
    bytes -= block->pid == sink->pid ? pt_or_zero (block->v[PT_BLOCK_QUEUE_BYTES]) : 0;
  return bytes;
}

/* In bytes a second. Unknown if it comes in steps, as when a program loads something. */
static double
steady_growth (const PtHistory *history, const PtNode *sink)
{
  double span_s = 0, grown = 0, slowest = INFINITY, fastest = 0;
  double after = held_bytes (history->snapshots[0], sink->block);
  guint i = 1;

  for (; i < PT_HISTORY_LENGTH && history->snapshots[i] && span_s < GROWTH_S; i++) {
    double before = held_bytes (history->snapshots[i], sink->block);
    double interval_s = history->snapshots[i - 1]->interval_s;

    slowest = fmin (slowest, (after - before) / interval_s);
    fastest = fmax (fastest, (after - before) / interval_s);
    grown += after - before;
    span_s += interval_s;
    after = before;
  }
  if (i < 3 || span_s < (i == PT_HISTORY_LENGTH ? SHORTEST_GROWTH_S : GROWTH_S))
    return PT_UNKNOWN;
  return fastest < 4 * slowest || pt_node_had (sink, PT_FINDING_BOTTLENECK) ? grown / span_s
                                                                            : PT_UNKNOWN;
}

/* @received is in bytes a second, for all appsinks whose backlog the growth would include. */
static void
judge_growth (PtEvidence *evidence, PtNode *sink, double received)
{
  double growth = steady_growth (evidence->history, sink);

  if (!(growth >= fmax (LEAST_BYTES_PER_S, LEAST_SHARE * received) &&
        growth <= MOST_SHARE * received))
    return;
  pt_evidence_add (
      evidence, PT_FINDING_BOTTLENECK, sink,
      g_strdup_printf ("%s %spiles up %s: memory grows by %sB/s", sink->block->name,
                       pt_known (sink->block->v[PT_BLOCK_QUEUE_BYTES]) ? "" : "probably ",
                       sink->items, pt_phrase_number (growth).text),
      g_strdup ("Make the application take its buffers sooner, or set max-buffers"));
}

/* Memory cannot tell appsinks apart, so of those with no level the one that gets most is named. */
static void
judge_process (PtEvidence *evidence, PtProcess *process)
{
  PtNode *largest = NULL;
  double received = 0;

  PT_EACH (PtNode, node, evidence->nodes) {
    const PtBlock *block = node->block;
    double bytes_per_s = node->v[PT_BLOCK_IN_BYTES_PER_S];

    if (block->pid != process->pid || !node->running || !is_appsink (block) || !(bytes_per_s > 0))
      continue;
    if (is_bounded (block)) {
      if (has_set (block, "drop") && !pt_known (block->v[PT_BLOCK_DROPPED_PER_S]) && !process->note)
        process->note = pt_snapshot_printf (
            evidence->snapshot,
            "What %s drops is not counted before GStreamer 1.28; with drop=false, its rate "
            "is the application's",
            block->name);
    } else if (pt_known (block->v[PT_BLOCK_QUEUE_BYTES])) {
      judge_growth (evidence, node, bytes_per_s);
    } else {
      received += bytes_per_s;
      if (!largest || bytes_per_s > 1.1 * largest->v[PT_BLOCK_IN_BYTES_PER_S])
        largest = node;
    }
  }
  if (largest)
    judge_growth (evidence, largest, received);
}

void
pt_find_appsink_backlogs (PtEvidence *evidence)
{
  PT_EACH (PtProcess, process, evidence->snapshot->processes)
    judge_process (evidence, process);
}
