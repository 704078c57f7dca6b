/* The block that limits the rate, and whether it computes, waits or lacks a core.
 *
 * In GStreamer it is the largest part of a thread that never rests and falls behind the stream's
 * own rate. In GNU Radio every block has a thread, and it is where full buffers turn empty. */
#include "model/findings_evidence.h"

typedef struct {
  double full_thread_pct; /* a thread this busy has no time to spare */
  double behind;          /* the share of the stream's rate below which it falls behind */
  double dominant_pct;    /* where that rate is unknown: the least share of the block itself */
  double full_buffer_pct;
  double empty_buffer_pct;
} Limits;

static const Limits to_begin = { 88, 0.95, 50, 70, 45 };
static const Limits to_last = { 75, 0.98, 35, 55, 60 };

/* A rival must be this much busier than the block named before to take its place. */
#define INCUMBENT_ADVANTAGE 1.3
#define CLEARLY_LATE_MS 100
#define FULL_QUEUE_PCT 90
#define LONG_MESSAGE_QUEUE 100

/* How a block spends its thread's time, in percent. */
typedef struct {
  double computes;
  double waits;
  double lacks_core;
} Load;

typedef struct {
  PtNode *node; /* the busiest block */
  Load load;    /* its load */
  double score;
  double thread_pct;
  double thread_lacks_core_pct;
  double pace; /* the share of the wanted rate that it reaches, or unknown */
  const PtNode *dropper;
  const PtNode *driver; /* the block whose thread it is */
} Suspect;

static double
total (Load load)
{
  return load.computes + load.waits + load.lacks_core;
}

static const Limits *
limits_for (const PtNode *node)
{
  return pt_node_had (node, PT_FINDING_BOTTLENECK) ? &to_last : &to_begin;
}

static double
rate_of (const PtNode *node)
{
  double in = node->v[PT_BLOCK_IN_PER_S];

  return node->n_inputs > 1 && node->n_outputs > 0 ? node->v[PT_BLOCK_OUT_PER_S]
         : in > 0                                  ? in
                                                   : node->v[PT_BLOCK_OUT_PER_S];
}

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

static Load
gstreamer_load (const PtNode *node)
{
  const double *v = node->v;
  const GArray *tids = node->block->tids;
  double workers = pt_or_zero (v[PT_BLOCK_WORKER_CPU_PCT]);
  double workers_want = workers + node->worker_runqueue_pct;
  Load load = { v[PT_BLOCK_CPU_PCT] - workers, harmful_wait_pct (node),
                pt_or_zero (v[PT_BLOCK_RUNQUEUE_PCT]) };

  /* A log has only the time per buffer, with no word on how it was spent. */
  if (!pt_known (v[PT_BLOCK_CPU_PCT])) {
    gboolean waits_by_design =
        node->block->roles & (PT_ROLE_SOURCE | PT_ROLE_QUEUE | PT_ROLE_MIXER | PT_ROLE_PACER);
    double busy_pct = pt_or_zero (v[PT_BLOCK_PROC_MS] * rate_of (node) / 10);

    /* Far over 100%, the block holds several buffers at once: that is delay, not load. */
    return (Load){ .waits = waits_by_design || busy_pct > 120 ? 0 : busy_pct };
  }
  /* Threads pass a mixer side by side. After it they take turns, so their shares add up. */
  if (tids && tids->len > 1 && !node->driven_tid && workers == 0) {
    if (node->block->roles & (PT_ROLE_MIXER | PT_ROLE_QUEUE))
      load.computes /= tids->len;
    else if (load.waits > 0)
      load.waits = fmax (load.waits, v[PT_BLOCK_PROC_MS] * rate_of (node) / 10 - load.computes);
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
measure_pace (Suspect *suspect)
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

/* Whether the thread would keep up if it got a core whenever it wanted one. */
static gboolean
only_lacks_core (const Suspect *suspect)
{
  double own_pct = suspect->thread_pct - suspect->thread_lacks_core_pct;
  double margin = suspect->node->earlier_kinds & 1U << PT_FINDING_STARVED      ? 1.1
                  : suspect->node->earlier_kinds & 1U << PT_FINDING_BOTTLENECK ? 0.9
                                                                               : 1;

  if (suspect->pace > 0)
    return own_pct / suspect->pace < 90 * margin && suspect->thread_lacks_core_pct >= 10;
  return own_pct < 0.4 * margin * suspect->thread_pct;
}

static GString *
describe_rate (const Suspect *suspect)
{
  const PtNode *node = suspect->node;
  GString *text = g_string_new (node->block->name);
  double rate = rate_of (node);

  if (suspect->pace > 0)
    g_string_append_printf (text, " passes %s of %s %s/s", pt_phrase_number (rate).text,
                            pt_phrase_number (rate / suspect->pace).text, node->items);
  else if (pt_known (rate))
    g_string_append_printf (text, " limits the rate to %s %s/s", pt_phrase_number (rate).text,
                            node->items);
  else
    g_string_append (text, " never rests");
  return text;
}

/* Appends the cause to @text and returns the cure. */
static char *
describe_cause (const Suspect *suspect, GString *text)
{
  const PtNode *node = suspect->node;
  const char *name = node->block->name;
  Load load = suspect->load;
  double ms_per_pct = 10 / rate_of (node);

  if (!pt_known (node->v[PT_BLOCK_CPU_PCT])) {
    if (pt_known (node->v[PT_BLOCK_PROC_MS]))
      g_string_append_printf (text, ": it takes %s on each",
                              pt_phrase_time (node->v[PT_BLOCK_PROC_MS]).text);
    return g_strdup ("Watch the program itself, to see whether it computes or waits");
  }
  if (total (load) < 0.6 * suspect->thread_pct) {
    g_string_append_printf (text, ": its thread is full, and it takes %.0f%% of that",
                            100 * total (load) / suspect->thread_pct);
    return g_strdup_printf ("Split the thread with a queue next to %s", name);
  }
  if (load.computes >= load.waits) {
    g_string_append (text, ": it is CPU-bound");
    return g_strdup_printf ("Profile %s; give it less data, cheaper settings or more threads",
                            name);
  }
  if (node->radio) {
    g_string_append_printf (text, ": it waits %.0f%% of the time", load.waits);
    return g_strdup_printf ("Find what %s waits for: a sleep, a device, a lock or Python's GIL",
                            name);
  }
  g_string_append_printf (text, ": it waits %s on each",
                          pt_phrase_time (load.waits * ms_per_pct).text);
  if (g_strcmp0 (node->block->type, "appsink") == 0)
    return g_strdup ("Make the application take its buffers sooner, or set drop=true");
  if (node->block->roles & PT_ROLE_QUEUE)
    return g_strdup_printf ("Look for a slow probe on the output of %s", name);
  return g_strdup_printf ("Find what %s waits for: a device, a lock, %s", name,
                          node->block->roles & (PT_ROLE_SOURCE | PT_ROLE_SINK)
                              ? "the disk or the network"
                              : "a sleep or a probe on its output");
}

static void
accuse (PtEvidence *evidence, const Suspect *suspect)
{
  GString *text = describe_rate (suspect);
  gboolean starved = only_lacks_core (suspect);
  char *cure = NULL;

  if (starved) {
    g_string_append_printf (text, ": it lacks a core %.0f%% of the time",
                            fmin (suspect->thread_lacks_core_pct, 100));
    cure = g_strdup ("Stop other work on this machine, or give the process more cores or priority");
  } else {
    cure = describe_cause (suspect, text);
  }
  if (suspect->dropper)
    g_string_append_printf (text, ", and %s drops the rest", suspect->dropper->block->name);
  pt_evidence_add (evidence, starved ? PT_FINDING_STARVED : PT_FINDING_BOTTLENECK, suspect->node,
                   g_string_free (text, FALSE), cure);
}

static gboolean
falls_behind (Suspect *suspect)
{
  const PtNode *node = suspect->node, *driver = suspect->driver;
  const Limits *limits = limits_for (node);

  if (suspect->thread_pct < limits->full_thread_pct || !(rate_of (node) > 0) || node->stuck)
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
         total (suspect->load) >= limits->dominant_pct;
}

/* Adds a block to the suspect of its thread. A block whose thread is unknown stands alone. */
static void
weigh_gstreamer_block (GArray *suspects, GHashTable *by_thread, PtNode *node)
{
  const GArray *tids = node->block->tids;
  int tid = node->driven_tid    ? node->driven_tid
            : tids && tids->len ? g_array_index (tids, int, 0)
                                : 0;
  guint number =
      tid ? GPOINTER_TO_UINT (g_hash_table_lookup (by_thread, GINT_TO_POINTER (tid))) : 0;

  if (number == 0) {
    number = suspects->len + 1;
    g_array_set_size (suspects, number);
    g_hash_table_insert (by_thread, GINT_TO_POINTER (tid), GUINT_TO_POINTER (number));
  }

  Suspect *suspect = &g_array_index (suspects, Suspect, number - 1);
  Load load = gstreamer_load (node);
  double score =
      total (load) * (pt_node_had (node, PT_FINDING_BOTTLENECK) ? INCUMBENT_ADVANTAGE : 1);

  if (node->driven_tid)
    suspect->driver = node;
  suspect->thread_pct += total (load);
  suspect->thread_lacks_core_pct += load.lacks_core;
  if (!suspect->node || score > suspect->score) {
    suspect->node = node;
    suspect->load = load;
    suspect->score = score;
  }
}

static void
weigh_radio_block (GArray *suspects, PtNode *node)
{
  const Limits *limits = limits_for (node);
  Load load = { pt_or_zero (node->v[PT_BLOCK_CPU_PCT]), 0,
                pt_or_zero (node->v[PT_BLOCK_RUNQUEUE_PCT]) };
  gboolean backed_up =
      node->input_fill_pct >= limits->full_buffer_pct &&
      (node->n_outputs == 0 || node->output_fill_pct <= limits->empty_buffer_pct) &&
      rate_of (node) > 0;
  gboolean flat_out = load.computes >= limits->full_thread_pct &&
                      !(node->output_fill_pct > limits->empty_buffer_pct);

  if (node->block->roles & PT_ROLE_PACER || node->stuck || !(backed_up || flat_out))
    return;
  load.waits = fmax (0, 100 - total (load));
  /* Only a thread that mostly wants a core can be said to lack one. */
  double lacks_core = load.waits < 40 ? load.lacks_core : 0;
  Suspect suspect = { node, load, 0, total (load), lacks_core, PT_UNKNOWN, NULL, NULL };

  g_array_append_val (suspects, suspect);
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

/* The block named before stays on top; then the one furthest behind, in steps too coarse for noise.
 */
static int
compare_suspects (gconstpointer first, gconstpointer second)
{
  const Suspect *a = first, *b = second;
  double pace_a = pt_known (a->pace) ? a->pace : 1, pace_b = pt_known (b->pace) ? b->pace : 1;
  int order =
      pt_node_had (b->node, PT_FINDING_BOTTLENECK) - pt_node_had (a->node, PT_FINDING_BOTTLENECK);

  return order ? order : (int) lround (5 * pace_a) - (int) lround (5 * pace_b);
}

void
pt_find_bottlenecks (PtEvidence *evidence)
{
  g_autoptr (GArray) threads = g_array_new (FALSE, TRUE, sizeof (Suspect));
  g_autoptr (GArray) guilty = g_array_new (FALSE, TRUE, sizeof (Suspect));
  g_autoptr (GHashTable) by_thread = g_hash_table_new (NULL, NULL);

  PT_EACH (PtNode, node, evidence->nodes) {
    if (!node->running || node->block->roles & PT_ROLE_BIN)
      continue;
    if (node->radio)
      weigh_radio_block (guilty, node);
    else
      weigh_gstreamer_block (threads, by_thread, node);
  }
  PT_EACH (Suspect, suspect, threads) {
    if (falls_behind (suspect))
      g_array_append_val (guilty, *suspect);
  }
  g_array_sort (guilty, compare_suspects);
  PT_EACH (Suspect, suspect, guilty)
    accuse (evidence, suspect);
  PT_EACH (PtNode, node, evidence->nodes) {
    if (node->running && node->block->roles & PT_ROLE_LIVE && !node->radio)
      judge_live_source (evidence, node);
  }
  find_message_backlogs (evidence);
}
