/* GNU Radio. Every block has a thread, and the one that limits or stops a flowgraph is where full
 * buffers turn empty. A throttle or a radio does that by design. */
#include "model/findings/suspect.h"

#include <string.h>

#define STALL_S 3.0
#define BRIMFUL_PCT 90
#define EMPTY_PCT 45
#define LONG_MESSAGE_QUEUE 100

typedef struct {
  double full_buffer_pct;
  double empty_buffer_pct;
  double flat_out_pct;
} Limits;

static const Limits to_begin = { 70, EMPTY_PCT, 88 };
static const Limits to_last = { 55, 60, 75 };

static void
judge_pace (PtEvidence *evidence, PtNode *node)
{
  gboolean named = pt_node_had (node, PT_FINDING_BOTTLENECK);
  const Limits *limits = named ? &to_last : &to_begin;
  PtLoad load = { .computes = pt_or_zero (node->v[PT_BLOCK_CPU_PCT]),
                  .lacks_core = pt_or_zero (node->v[PT_BLOCK_RUNQUEUE_PCT]) };
  gboolean backed_up = node->input_fill_pct >= limits->full_buffer_pct && pt_node_rate (node) > 0 &&
                       (node->n_outputs == 0 || node->output_fill_pct <= limits->empty_buffer_pct);
  gboolean flat_out =
      load.computes >= limits->flat_out_pct && !(node->output_fill_pct > limits->empty_buffer_pct);

  if (node->block->roles & PT_ROLE_PACER || !(backed_up || flat_out) ||
      node->block->v[PT_BLOCK_SILENT_S] >= (named ? STALL_S : 1))
    return;
  load.waits = fmax (0, 100 - pt_load_total (load));

  /* Only a thread that mostly wants a core can be said to lack one. */
  PtSuspect suspect = { .node = node,
                        .load = load,
                        .thread_pct = pt_load_total (load),
                        .thread_lacks_core_pct = load.waits < 40 ? load.lacks_core : 0,
                        .pace = PT_UNKNOWN };

  pt_suspect_accuse (evidence, &suspect);
}

/* The length of the message queue of @link in an older snapshot. Links keep their order. */
static double
earlier_backlog (const PtSnapshot *earlier, guint index, const PtLink *link)
{
  const PtLink *same = earlier && index < earlier->links->len
                           ? &g_array_index (earlier->links, PtLink, index)
                           : NULL;

  return same && same->from == link->from && same->to == link->to ? same->v[PT_LINK_ITEMS]
                                                                  : PT_UNKNOWN;
}

static void
find_message_backlogs (PtEvidence *evidence)
{
  PtSnapshot *const *snapshots = evidence->history->snapshots;

  for (guint i = 0; i < evidence->snapshot->links->len; i++) {
    const PtLink *link = &g_array_index (evidence->snapshot->links, PtLink, i);
    PtNode *node = pt_evidence_node (evidence, link->to);
    double now = link->v[PT_LINK_ITEMS], before = earlier_backlog (snapshots[1], i, link);

    if (!link->message || !node || !node->running || !(now >= LONG_MESSAGE_QUEUE))
      continue;
    if (pt_node_had (node, PT_FINDING_BOTTLENECK) ||
        (now > before && before > earlier_backlog (snapshots[2], i, link)))
      pt_evidence_add (evidence, PT_FINDING_BOTTLENECK, node,
                       g_strdup_printf ("%s falls behind: %s messages wait for it",
                                        node->block->name, pt_phrase_number (now).text),
                       g_strdup ("Speed up its message handler, or send it fewer messages"));
  }
}

void
pt_find_radio_bottlenecks (PtEvidence *evidence)
{
  PT_EACH (PtNode, node, evidence->nodes) {
    if (node->radio && node->running && !(node->block->roles & PT_ROLE_BIN))
      judge_pace (evidence, node);
  }
  find_message_backlogs (evidence);
}

/* A GNU Radio block that has input and room for output, and does nothing. */
static void
judge_silence (PtEvidence *evidence, PtNode *node)
{
  const PtBlock *block = node->block;
  double seconds = block->v[PT_BLOCK_SILENT_S];

  /* A throttle sleeps for as long as the items that it took should last. */
  if (block->roles & PT_ROLE_PACER && block->type && strstr (block->type, "throttle"))
    return;
  if (!node->running || !(seconds >= STALL_S) ||
      !(block->v[PT_BLOCK_QUEUE_FILL_PCT] >= BRIMFUL_PCT) || node->output_fill_pct >= EMPTY_PCT)
    return;

  PtPhrase time = pt_phrase_time (1000 * floor (seconds));

  if (node->n_inputs > 1 && node->input_fill_pct < EMPTY_PCT)
    pt_evidence_add (evidence, PT_FINDING_STALL, node,
                     g_strdup_printf ("%s has waited %s for one input, while another is full",
                                      block->name, time.text),
                     g_strdup ("Feed the empty input, or enlarge the full one's buffer with "
                               "set_min_output_buffer"));
  else
    pt_evidence_add (
        evidence, PT_FINDING_STALL, node,
        g_strdup_printf ("%s has taken nothing from its full input for %s", block->name, time.text),
        g_strdup_printf ("Find what the work function of %s waits for", block->name));
}

void
pt_find_radio_stalls (PtEvidence *evidence)
{
  PT_EACH (PtNode, node, evidence->nodes) {
    if (node->radio)
      judge_silence (evidence, node);
  }
}
