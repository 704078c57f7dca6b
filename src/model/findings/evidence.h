/* What the rules behind the findings share: the blocks as a graph, with their recent means. */
#pragma once

#include "model/history.h"

/* A walk against the stream ends here, so that a loop cannot hold it. */
#define PT_LONGEST_WALK 256

typedef struct PtNode PtNode;

struct PtNode {
  const PtBlock *block; /* in the newest snapshot */
  PtNode *pipeline;     /* the outermost bin around it; without one, itself */
  PtNode *upstream;     /* on its first stream input, or NULL */
  guint n_inputs;
  guint n_outputs;
  const char *items; /* what it handles: "frames", "buffers" or "items" */
  gboolean radio;    /* a GNU Radio block */
  gboolean running;  /* it played, or is not known not to have, through the whole window */
  gboolean stuck;    /* a thread has been in it far longer than is usual */

  /* Means over the window, each over the snapshots that know it. */
  double v[PT_N_BLOCK_METRICS];
  double input_fill_pct;  /* of its emptiest input buffer */
  double output_fill_pct; /* of its fullest output buffer */
  double holds_up_pct;    /* the most that a block next upstream is blocked */

  double most_out_per_s;      /* over the window */
  double least_age_ms;        /* over the window */
  double allowed_latency_ms;  /* on a pipeline: the most that one of its sinks reports */
  double worker_runqueue_pct; /* of its workers, summed */
  int driven_tid;             /* the streaming thread that it drives, or 0 */
  guint earlier_kinds;        /* a bit for each PtFindingKind that it had in the snapshot before */
  guint kinds;                /* the same for this one */
};

typedef struct {
  const PtHistory *history;
  PtSnapshot *snapshot; /* the newest */
  guint length;         /* how many snapshots the window has */
  double span_s;
  gboolean holding; /* findings may last, and none may begin */
  GArray *nodes;    /* PtNode, in the order of the blocks */
} PtEvidence;

/* The window is the fewest newest snapshots that cover @span_s, or all that there are. */
PtEvidence *pt_evidence_new (const PtHistory *history, double span_s);
void pt_evidence_free (PtEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtEvidence, pt_evidence_free)

PtNode *pt_evidence_node (const PtEvidence *evidence, PtBlockId id);

/* Whether @node had this finding in the snapshot before. Bottleneck and starved count as one. */
gboolean pt_node_had (const PtNode *node, PtFindingKind kind);

/* How late buffers reach a sink throughout the window, or unknown. */
double pt_node_lateness_ms (const PtNode *node);

/* Takes @text and @cure, which may be NULL. Adds nothing if the block has that finding already. */
void pt_evidence_add (PtEvidence *evidence, PtFindingKind kind, PtNode *node, char *text,
                      char *cure);

typedef struct {
  char text[32];
} PtPhrase;

/* For sentences: "30", "7.5" or "960k"; "100 ms" or "3.2 s". */
PtPhrase pt_phrase_number (double value);
PtPhrase pt_phrase_time (double ms);

static inline gboolean
pt_block_is_in (const PtBlock *block, const char *state)
{
  return g_strcmp0 (block->state, state) == 0;
}

/* The rules, in the other files of this folder. */
void pt_find_stalls (PtEvidence *evidence);
void pt_find_bottlenecks (PtEvidence *evidence);
void pt_find_appsink_backlogs (PtEvidence *evidence);
void pt_find_losses (PtEvidence *evidence);
void pt_find_radio_stalls (PtEvidence *evidence);
void pt_find_radio_bottlenecks (PtEvidence *evidence);
