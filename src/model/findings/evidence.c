#include "model/findings/evidence.h"

#include "model/format.h"

#include <string.h>

/* The rest of one kind would say nothing new, and nobody would read them. */
#define MAX_FINDINGS_OF_A_KIND 8

typedef struct {
  double sum;
  double weight;
} Mean;

static void
mean_add (Mean *mean, double value, double weight)
{
  if (pt_known (value)) {
    mean->sum += value * weight;
    mean->weight += weight;
  }
}

static double
mean_of (const Mean *mean)
{
  return mean->weight > 0 ? mean->sum / mean->weight : PT_UNKNOWN;
}

PtNode *
pt_evidence_node (const PtEvidence *evidence, PtBlockId id)
{
  const PtBlock *block = pt_snapshot_find_block (evidence->snapshot, id);

  return block ? &g_array_index (evidence->nodes, PtNode,
                                 pt_snapshot_block_place (evidence->snapshot, block))
               : NULL;
}

static gboolean
is_running (const PtBlock *block, const PtSnapshot *snapshot)
{
  /* A last snapshot is taken after the teardown, so its states tell nothing of its interval. */
  if (snapshot->partial)
    return TRUE;
  return !(block->roles & PT_ROLE_EOS) && (!block->state || pt_block_is_in (block, "PLAYING"));
}

static void
average_block (const PtEvidence *evidence, PtNode *node)
{
  Mean means[PT_N_BLOCK_METRICS] = { { 0 } };

  node->running = TRUE;
  node->least_age_ms = node->most_out_per_s = PT_UNKNOWN;
  /* The snapshot before the window tells the state in which the window began. */
  for (guint i = 0; i <= evidence->length && i < PT_HISTORY_LENGTH; i++) {
    const PtSnapshot *snapshot = evidence->history->snapshots[i];
    const PtBlock *block = snapshot ? pt_snapshot_find_block (snapshot, node->block->id) : NULL;

    if (block ? !is_running (block, snapshot) : i < evidence->length)
      node->running = FALSE;
    if (!block || i == evidence->length)
      continue;
    for (int metric = 0; metric < PT_N_BLOCK_METRICS; metric++)
      mean_add (&means[metric], block->v[metric], snapshot->interval_s);
    node->most_out_per_s = fmax (node->most_out_per_s, block->v[PT_BLOCK_OUT_PER_S]);
    node->least_age_ms = fmin (node->least_age_ms, block->v[PT_BLOCK_AGE_MS]);
  }
  for (int metric = 0; metric < PT_N_BLOCK_METRICS; metric++)
    node->v[metric] = mean_of (&means[metric]);
}

static void
average_fills (PtEvidence *evidence)
{
  typedef struct {
    Mean input, output;
  } Fills;
  g_autofree Fills *fills = g_new0 (Fills, evidence->nodes->len);

  for (guint i = 0; i < evidence->length; i++) {
    const PtSnapshot *snapshot = evidence->history->snapshots[i];
    Fills *fill = fills;

    PT_EACH (PtNode, node, evidence->nodes)
      node->input_fill_pct = node->output_fill_pct = PT_UNKNOWN;
    PT_EACH (PtLink, link, snapshot->links) {
      PtNode *from = pt_evidence_node (evidence, link->from);
      PtNode *to = pt_evidence_node (evidence, link->to);

      if (from && to && !link->message) {
        from->output_fill_pct = fmax (from->output_fill_pct, link->v[PT_LINK_FILL_PCT]);
        to->input_fill_pct = fmin (to->input_fill_pct, link->v[PT_LINK_FILL_PCT]);
      }
    }
    PT_EACH (PtNode, node, evidence->nodes) {
      mean_add (&fill->input, node->input_fill_pct, snapshot->interval_s);
      mean_add (&fill->output, node->output_fill_pct, snapshot->interval_s);
      node->input_fill_pct = mean_of (&fill->input);
      node->output_fill_pct = mean_of (&fill->output);
      fill++;
    }
  }
}

static void
join_nodes (PtEvidence *evidence)
{
  PT_EACH (PtLink, link, evidence->snapshot->links) {
    PtNode *from = pt_evidence_node (evidence, link->from);
    PtNode *to = pt_evidence_node (evidence, link->to);

    if (!from || !to || link->message)
      continue;
    from->n_outputs++;
    if (to->n_inputs++ == 0)
      to->upstream = from;
    to->holds_up_pct = fmax (to->holds_up_pct, from->v[PT_BLOCK_BLOCKED_PCT]);
    if (link->caps &&
        (g_str_has_prefix (link->caps, "video/") || g_str_has_prefix (link->caps, "image/")))
      from->items = to->items = "frames";
  }
  PT_EACH (PtNode, node, evidence->nodes) {
    PtNode *parent = node;

    for (int depth = 0; parent && depth < PT_LONGEST_WALK; depth++) {
      node->pipeline = parent;
      parent = pt_evidence_node (evidence, parent->block->parent);
    }
    if (node->block->roles & PT_ROLE_SINK)
      node->pipeline->allowed_latency_ms =
          fmax (node->pipeline->allowed_latency_ms, node->v[PT_BLOCK_REPORTED_LATENCY_MS]);
  }
}

static void
note_threads (PtEvidence *evidence)
{
  PT_EACH (PtThread, thread, evidence->snapshot->threads) {
    PtNode *node = pt_evidence_node (evidence, thread->block);

    if (node && thread->role == PT_THREAD_STREAMING)
      node->driven_tid = thread->tid;
    if (node && thread->role == PT_THREAD_WORKER)
      node->worker_runqueue_pct += pt_or_zero (thread->v[PT_THREAD_RUNQUEUE_PCT]);
  }
}

static guint
family_of (PtFindingKind kind)
{
  guint pace = 1U << PT_FINDING_BOTTLENECK | 1U << PT_FINDING_STARVED;

  return pace & 1U << kind ? pace : 1U << kind;
}

static void
note_findings (PtEvidence *evidence)
{
  const PtSnapshot *before = evidence->history->snapshots[1];

  PT_EACH (PtFinding, finding, before ? before->findings : NULL) {
    if (pt_evidence_node (evidence, finding->block))
      pt_evidence_node (evidence, finding->block)->earlier_kinds |= 1U << finding->kind;
  }
  PT_EACH (PtFinding, finding, evidence->snapshot->findings) {
    if (pt_evidence_node (evidence, finding->block))
      pt_evidence_node (evidence, finding->block)->kinds |= 1U << finding->kind;
  }
}

PtEvidence *
pt_evidence_new (const PtHistory *history, double span_s)
{
  PtEvidence *evidence = g_new0 (PtEvidence, 1);
  PtSnapshot *snapshot = history->snapshots[0];
  const PtProcess *process = NULL;

  evidence->history = history;
  evidence->snapshot = snapshot;
  do
    evidence->span_s += history->snapshots[evidence->length++]->interval_s;
  while (evidence->span_s < span_s && evidence->length < PT_HISTORY_LENGTH &&
         history->snapshots[evidence->length]);

  evidence->nodes = g_array_sized_new (FALSE, FALSE, sizeof (PtNode), snapshot->blocks->len);
  PT_EACH (PtBlock, block, snapshot->blocks) {
    PtNode node = { .block = block, .holds_up_pct = PT_UNKNOWN, .allowed_latency_ms = PT_UNKNOWN };

    if (!process || process->pid != block->pid)
      process = pt_snapshot_find_process (snapshot, block->pid);
    node.radio = process && process->kind == PT_KIND_GNURADIO;
    node.items = node.radio ? "items" : "buffers";
    average_block (evidence, &node);
    if (process && g_strcmp0 (process->state, "stopped") == 0)
      node.running = FALSE;
    g_array_append_val (evidence->nodes, node);
  }
  average_fills (evidence);
  join_nodes (evidence);
  note_threads (evidence);
  note_findings (evidence);
  return evidence;
}

void
pt_evidence_free (PtEvidence *evidence)
{
  g_array_unref (evidence->nodes);
  g_free (evidence);
}

gboolean
pt_node_had (const PtNode *node, PtFindingKind kind)
{
  return (node->earlier_kinds & family_of (kind)) != 0;
}

double
pt_node_lateness_ms (const PtNode *node)
{
  return node->least_age_ms - node->pipeline->allowed_latency_ms;
}

void
pt_evidence_add (PtEvidence *evidence, PtFindingKind kind, PtNode *node, char *text, char *cure)
{
  int count = 0;

  PT_EACH (PtFinding, finding, evidence->snapshot->findings)
    count += finding->kind == kind;
  if (count < MAX_FINDINGS_OF_A_KIND && !(node->kinds & family_of (kind)) &&
      (!evidence->holding || pt_node_had (node, kind))) {
    const char *kept_cure = pt_snapshot_text (evidence->snapshot, cure);

    pt_snapshot_add_finding (evidence->snapshot, kind, node->block->id, text)->cure = kept_cure;
    node->kinds |= 1U << kind;
  }
  g_free (text);
  g_free (cure);
}

PtPhrase
pt_phrase_number (double value)
{
  PtPhrase phrase;
  gboolean whole = value >= 9.5 && value < 999.5;

  g_strlcpy (phrase.text, pt_format (whole ? PT_UNIT_COUNT : PT_UNIT_PER_S, value).text,
             sizeof phrase.text);
  if (g_str_has_suffix (phrase.text, ".0"))
    phrase.text[strlen (phrase.text) - 2] = '\0';
  return phrase;
}

PtPhrase
pt_phrase_time (double ms)
{
  static const struct {
    double ms;
    const char *name;
  } units[] = { { 3600e3, " h" }, { 60e3, " min" }, { 1e3, " s" },
                { 1, " ms" },     { 1e-3, " us" },  { 1e-6, " ns" } };
  gsize unit = 0;

  while (unit + 1 < G_N_ELEMENTS (units) && !(ms >= units[unit].ms))
    unit++;

  PtPhrase phrase = pt_phrase_number (ms / units[unit].ms);

  g_strlcat (phrase.text, units[unit].name, sizeof phrase.text);
  return phrase;
}
