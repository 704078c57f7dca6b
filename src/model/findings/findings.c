/* A finding begins when its rule holds over a short window. It lasts while a looser form of the
 * rule holds over that window or over a long one, which keeps it from flickering. */
#include "model/findings/findings.h"

#include "model/findings/evidence.h"

#include <string.h>

/* Just under 1.5 s, so that three intervals of 0.5 s always cover it. */
#define WINDOW_S 1.4
#define HOLDING_WINDOW_S 4.9
#define BUSY_THREAD_PCT 90
#define NOTABLE_BLOCK_PCT 60

static const char *
cure_error (const char *error)
{
  if (strstr (error, "reason not-negotiated"))
    return "Two blocks after it agree on no format: check the caps, or add a converter";
  if (strstr (error, "reason not-linked"))
    return "A pad after it is not linked: check the links and their caps";
  return "See the program's output; GST_DEBUG=2 makes it say more";
}

/* Each thread that an error stops reports that too, and those echoes come last. */
static void
find_errors (PtEvidence *evidence)
{
  for (int echoes = FALSE; echoes <= TRUE; echoes++) {
    PT_EACH (PtNode, node, evidence->nodes) {
      const char *error = node->block->error;

      if (error && (strstr (error, "streaming stopped") != NULL) == echoes)
        pt_evidence_add (evidence, PT_FINDING_ERROR, node,
                         g_strdup_printf ("%s failed: %s", node->block->name, error),
                         g_strdup (cure_error (error)));
    }
  }
}

/* The sliver of an interval in which a process ends proves nothing, so the verdict stands. */
static void
repeat_findings (PtEvidence *evidence)
{
  const PtSnapshot *before = evidence->history->snapshots[1];

  PT_EACH (PtFinding, finding, before ? before->findings : NULL) {
    PtNode *node = pt_evidence_node (evidence, finding->block);

    if (node)
      pt_evidence_add (evidence, finding->kind, node, g_strdup (finding->text),
                       g_strdup (finding->cure));
  }
}

/* The newest reading in the history of a device that was being slowed down, or NULL. */
static const PtDevice *
throttled_device (const PtHistory *history)
{
  double age_s = 0;

  for (guint i = 0; i < PT_HISTORY_LENGTH && history->snapshots[i] && age_s < HOLDING_WINDOW_S;
       age_s += history->snapshots[i++]->interval_s) {
    PT_EACH (PtDevice, device, history->snapshots[i]->devices) {
      if (device->v[PT_DEVICE_THROTTLE_STEP] > 0)
        return device;
    }
  }
  return NULL;
}

/* The name of what a slower @device holds back, or NULL. A block that only waits does not mind a
 * slow core. Without blocks, a thread that never rests is the best evidence. */
static const char *
throttled_victim (const PtEvidence *evidence, const PtDevice *device, PtBlockId *block)
{
  PT_EACH (PtFinding, finding, evidence->snapshot->findings) {
    const PtNode *node = pt_evidence_node (evidence, finding->block);

    if (finding->kind == PT_FINDING_STARVED ||
        (finding->kind == PT_FINDING_BOTTLENECK &&
         (device->kind == PT_DEVICE_ACCELERATOR || node->v[PT_BLOCK_CPU_PCT] >= 25))) {
      *block = finding->block;
      return node->block->name;
    }
  }
  PT_EACH (PtThread, thread, evidence->nodes->len ? NULL : evidence->snapshot->threads) {
    if (device->kind != PT_DEVICE_ACCELERATOR && thread->v[PT_THREAD_CPU_PCT] >= BUSY_THREAD_PCT)
      return thread->name;
  }
  return NULL;
}

static void
find_throttling (PtEvidence *evidence)
{
  const PtDevice *device = throttled_device (evidence->history);
  PtBlockId block = PT_NO_BLOCK;
  const char *victim = device ? throttled_victim (evidence, device, &block) : NULL;

  if (!victim)
    return;

  const double *v = device->v;
  double hottest_c = PT_UNKNOWN;
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "%s is throttled", device->name);
  if (v[PT_DEVICE_FREQ_MHZ] < v[PT_DEVICE_MAX_FREQ_MHZ])
    g_string_append_printf (text, " to %.0f of %.0f MHz", v[PT_DEVICE_FREQ_MHZ],
                            v[PT_DEVICE_MAX_FREQ_MHZ]);
  PT_EACH (PtDevice, sensor, evidence->snapshot->devices)
    hottest_c = fmax (hottest_c, sensor->v[PT_DEVICE_TEMP_C]);
  if (pt_known (hottest_c))
    g_string_append_printf (text, " at %.0f C", hottest_c);
  g_string_append_printf (text, ", which slows %s", victim);
  pt_snapshot_add_finding (evidence->snapshot, PT_FINDING_THROTTLED, block, text->str)->cure =
      pt_snapshot_text (evidence->snapshot,
                        device->note ? device->note : "Cool the board, and check its power supply");
}

static void
judge_window (PtEvidence *evidence)
{
  pt_find_bottlenecks (evidence);
  pt_find_radio_bottlenecks (evidence);
  pt_find_appsink_backlogs (evidence);
  pt_find_losses (evidence);
}

/* Findings that the short window no longer shows last if the long one does. */
static void
hold_findings (const PtEvidence *recent)
{
  gboolean any_lapsed = FALSE;

  PT_EACH (PtNode, node, recent->nodes)
    any_lapsed |= (node->earlier_kinds & ~node->kinds & ~(1U << PT_FINDING_THROTTLED)) != 0;
  if (!any_lapsed)
    return;

  g_autoptr (PtEvidence) evidence = pt_evidence_new (recent->history, HOLDING_WINDOW_S);

  evidence->holding = TRUE;
  PT_EACH (PtNode, node, evidence->nodes) {
    const PtNode *now = pt_evidence_node (recent, node->block->id);

    node->running = now->running;
    node->stuck = now->stuck;
  }
  judge_window (evidence);
}

/* A late sink comes before drops, since it makes the blocks upstream drop. */
static int
rank (const PtFinding *finding)
{
  return finding->kind == PT_FINDING_DROPS ? PT_N_FINDING_KINDS : (int) finding->kind;
}

static int
compare_gravity (gconstpointer a, gconstpointer b)
{
  return rank (a) - rank (b);
}

void
pt_findings_derive (const PtHistory *history)
{
  if (!history->snapshots[0])
    return;

  g_autoptr (PtEvidence) evidence = pt_evidence_new (history, WINDOW_S);
  PtSnapshot *snapshot = evidence->snapshot;

  find_errors (evidence);
  if (snapshot->partial && (history->snapshots[1] || evidence->span_s < WINDOW_S)) {
    repeat_findings (evidence);
  } else {
    pt_find_stalls (evidence);
    pt_find_radio_stalls (evidence);
    if (evidence->span_s >= WINDOW_S || evidence->length == PT_HISTORY_LENGTH) {
      judge_window (evidence);
      hold_findings (evidence);
      find_throttling (evidence);
    }
  }
  g_array_sort (snapshot->findings, compare_gravity);
}

char *
pt_findings_all_clear (const PtSnapshot *snapshot)
{
  const PtBlock *busiest = NULL;

  PT_EACH (PtBlock, block, snapshot->blocks) {
    if (block->v[PT_BLOCK_CPU_PCT] > (busiest ? busiest->v[PT_BLOCK_CPU_PCT] : NOTABLE_BLOCK_PCT))
      busiest = block;
  }
  return busiest ? g_strdup_printf ("No fault found. The busiest block is %s, at %.0f%% of a core.",
                                    busiest->name, busiest->v[PT_BLOCK_CPU_PCT])
                 : g_strdup ("No fault found.");
}
