#include "model/compare.h"

#include "model/filter.h"
#include "model/findings/findings.h"
#include "model/flow.h"
#include "model/schema.h"

#include <string.h>

const char *const pt_change_kind_names[] = { "worse", "better", "changed", "removed", "added" };

/* Neighbouring intervals resemble each other, and whole runs differ for reasons that no interval
 * shows, so a long run counts as this many samples. */
#define MAX_SAMPLES 20

typedef enum {
  LOWER_IS_BETTER,
  HIGHER_IS_BETTER,
  FOLLOWS_RATE, /* lower is better, unless the rate moved the same way */
  NEITHER,
} Sense;

/* A difference below `least`, or below `least_share` of the smaller value, is noise. */
typedef struct {
  guint metric;
  Sense sense;
  double least, least_share;
} Rule;

static const Rule process_rule = { PT_PROCESS_CPU_PCT, FOLLOWS_RATE, 1, 0.1 };
static const Rule block_rules[] = {
  { PT_BLOCK_CPU_PCT, FOLLOWS_RATE, 0.5, 0.1 },
  { PT_BLOCK_PROC_MS, LOWER_IS_BETTER, 0.25, 0.1 },
  { PT_BLOCK_DROPPED_PER_S, LOWER_IS_BETTER, 0.01, 0.1 },
  { PT_BLOCK_QUEUE_FILL_PCT, NEITHER, 10, 0 },
  { PT_BLOCK_QUEUE_BUFFERS, LOWER_IS_BETTER, 10, 0.25 },
  { PT_BLOCK_LATENCY_P50, LOWER_IS_BETTER, 0.5, 0.1 },
  { PT_BLOCK_LATENCY_P99, LOWER_IS_BETTER, 2, 0.25 },
  { PT_BLOCK_END_TO_END_P50, LOWER_IS_BETTER, 0.5, 0.1 },
  { PT_BLOCK_END_TO_END_P99, LOWER_IS_BETTER, 2, 0.25 },
};

typedef struct {
  const PtSummary *summary;
  PtSnapshot *whole;
  GPtrArray *keys;    /* in order; they belong to the comparison */
  GHashTable *rows;   /* from those keys */
  GHashTable *counts; /* of the rows that have one name */
} Run;

typedef struct {
  double value;
  PtSpread spread;
} Sample;

/* 1 if @after is higher beyond noise, -1 if it is lower, else 0. This is Welch's test, at
 * about 99.8% since many figures are tested, with the critical value of Student's t approximated.
 */
static int
direction (const Rule *rule, Sample before, Sample after)
{
  double difference = after.value - before.value;
  double n_before = MIN (before.spread.count, MAX_SAMPLES),
         n_after = MIN (after.spread.count, MAX_SAMPLES);
  double error = sqrt (before.spread.variance / n_before + after.spread.variance / n_after);
  double freedom = MAX (n_before + n_after - 2, 2);
  double critical = 3.1 + 8 / freedom + 30 / (freedom * freedom);
  double least =
      MAX (rule->least, rule->least_share * fmin (fabs (before.value), fabs (after.value)));

  return fabs (difference) > MAX (critical * error, least) ? (difference > 0 ? 1 : -1) : 0;
}

/* Adds the change, if there is one, and returns its direction. */
static int
judge (GArray *changes, PtChange change, const Rule *rule, const Sample samples[2],
       int rate_direction)
{
  int moved = direction (rule, samples[0], samples[1]);

  if (moved == 0)
    return 0;
  if (rule->sense == NEITHER || (rule->sense == FOLLOWS_RATE && moved == rate_direction))
    change.kind = PT_CHANGE_NEUTRAL;
  else
    change.kind =
        (moved > 0) == (rule->sense == HIGHER_IS_BETTER) ? PT_CHANGE_BETTER : PT_CHANGE_WORSE;
  change.before = samples[0].value;
  change.after = samples[1].value;
  g_array_append_val (changes, change);
  return moved;
}

static int
judge_block (GArray *changes, const Run runs[2], const char *key, const Rule *rule,
             int rate_direction)
{
  Sample samples[2];

  for (guint i = 0; i < 2; i++) {
    const PtBlock *block = g_hash_table_lookup (runs[i].rows, key);

    if (rule->metric >= PT_BLOCK_END_TO_END_P50 && rule->metric <= PT_BLOCK_END_TO_END_MAX &&
        !(block->roles & PT_ROLE_SINK))
      return 0;
    /* Such a block waits out the slack, so it takes longer when the others get faster. */
    if (rule->metric == PT_BLOCK_PROC_MS && (block->roles & (PT_ROLE_LIVE | PT_ROLE_PACER)))
      return 0;
    /* The count is for a queue with no limit to fill. */
    if (rule->metric == PT_BLOCK_QUEUE_BUFFERS && pt_known (block->v[PT_BLOCK_QUEUE_FILL_PCT]))
      return 0;
    samples[i] = (Sample){ block->v[rule->metric],
                           pt_summary_block_spread (runs[i].summary, block->id, rule->metric) };
  }
  return judge (changes, (PtChange){ .name = key, .metric = &pt_block_metrics[rule->metric] }, rule,
                samples, rate_direction);
}

/* Rows of one name pair up in order: "queue", "queue #2". */
static void
add_row (PtComparison *self, Run *run, const char *name, gconstpointer row)
{
  char *shared = g_string_chunk_insert_const (self->strings, name), *key = shared;
  guint count = MAX (GPOINTER_TO_UINT (g_hash_table_lookup (run->counts, shared)), 1);

  while (g_hash_table_contains (run->rows, key)) {
    g_autofree char *numbered = g_strdup_printf ("%s #%u", name, ++count);

    key = g_string_chunk_insert_const (self->strings, numbered);
  }
  g_hash_table_insert (run->counts, shared, GUINT_TO_POINTER (count));
  g_hash_table_insert (run->rows, key, (gpointer) row);
  g_ptr_array_add (run->keys, key);
}

static void
forget_rows (Run *run)
{
  g_ptr_array_set_size (run->keys, 0);
  g_hash_table_remove_all (run->rows);
  g_hash_table_remove_all (run->counts);
}

static void
add_blocks (PtComparison *self, Run *run, const GRegex *filter)
{
  g_autoptr (GArray) order = pt_flow_order (run->whole);

  PT_EACH (PtFlowRow, row, order) {
    const PtBlock *block = row->block;

    /* The outermost bin is the pipeline, whose name is often made up anew for each run. */
    if ((block->parent == PT_NO_BLOCK && (block->roles & PT_ROLE_BIN)) ||
        !pt_filter_matches (filter, block->name))
      continue;

    g_autofree char *bins = pt_block_bins (run->whole, block);
    const char *inner = strchr (bins, '/');
    g_autofree char *name =
        inner ? g_strconcat (inner + 1, "/", block->name, NULL) : g_strdup (block->name);

    add_row (self, run, name, block);
  }
}

static void
add_unpaired (GArray *changes, const Run runs[2], gboolean of_process)
{
  for (guint i = 0; i < 2; i++) {
    for (guint k = 0; k < runs[i].keys->len; k++) {
      PtChange change = { i == 0 ? PT_CHANGE_REMOVED : PT_CHANGE_ADDED,
                          of_process,
                          runs[i].keys->pdata[k],
                          NULL,
                          PT_UNKNOWN,
                          PT_UNKNOWN };

      if (!g_hash_table_contains (runs[1 - i].rows, change.name))
        g_array_append_val (changes, change);
    }
  }
}

/* Returns the direction in which most rates moved. */
static int
compare_blocks (PtComparison *self, Run runs[2], const GRegex *filter)
{
  int balance = 0;

  add_blocks (self, &runs[0], filter);
  add_blocks (self, &runs[1], filter);
  for (guint k = 0; k < runs[0].keys->len; k++) {
    const char *key = runs[0].keys->pdata[k];

    if (!g_hash_table_contains (runs[1].rows, key))
      continue;

    Rule rate = { pt_block_rate_metric (g_hash_table_lookup (runs[0].rows, key)), HIGHER_IS_BETTER,
                  0.05, 0.03 };
    int rate_direction = judge_block (self->changes, runs, key, &rate, 0);

    for (guint r = 0; r < G_N_ELEMENTS (block_rules); r++)
      judge_block (self->changes, runs, key, &block_rules[r], rate_direction);
    balance += rate_direction;
    self->n_blocks++;
  }
  add_unpaired (self->changes, runs, FALSE);
  self->n_unpaired_blocks = runs[0].keys->len + runs[1].keys->len - 2 * self->n_blocks;
  return CLAMP (balance, -1, 1);
}

static void
compare_processes (PtComparison *self, Run runs[2], int rate_direction)
{
  g_autoptr (GArray) changes = g_array_new (FALSE, FALSE, sizeof (PtChange));
  /* Two lone processes are the same program, under whatever names. */
  const PtProcess *lone = runs[0].whole->processes->len == 1 && runs[1].whole->processes->len == 1
                              ? &g_array_index (runs[1].whole->processes, PtProcess, 0)
                              : NULL;

  for (guint i = 0; i < 2; i++) {
    forget_rows (&runs[i]);
    PT_EACH (PtProcess, process, runs[i].whole->processes)
      add_row (self, &runs[i], (lone ? lone : process)->name, process);
  }
  for (guint k = 0; k < runs[0].keys->len; k++) {
    const char *key = runs[0].keys->pdata[k];
    Sample samples[2];

    if (!g_hash_table_contains (runs[1].rows, key))
      continue;
    for (guint i = 0; i < 2; i++) {
      const PtProcess *process = g_hash_table_lookup (runs[i].rows, key);

      samples[i] = (Sample){ process->v[process_rule.metric],
                             pt_summary_process_spread (runs[i].summary, process->pid,
                                                        process_rule.metric) };
    }
    judge (changes,
           (PtChange){ .of_process = TRUE,
                       .name = key,
                       .metric = &pt_process_metrics[process_rule.metric] },
           &process_rule, samples, rate_direction);
    self->n_processes++;
  }
  add_unpaired (changes, runs, TRUE);
  g_array_prepend_vals (self->changes, changes->data, changes->len);
}

/* How many findings of @kind held for @least_s. *@name becomes the block of one of them. */
static double
count_findings (const Run *run, PtFindingKind kind, double least_s, const GRegex *filter,
                const char **name)
{
  double count = 0;

  PT_EACH (PtFinding, finding, run->whole->findings) {
    const PtBlock *block = pt_snapshot_find_block (run->whole, finding->block);

    if (finding->kind == kind && pt_filter_matches (filter, block ? block->name : "") &&
        (least_s == 0 || pt_summary_finding_s (run->summary, finding) >= least_s)) {
      *name = block ? block->name : "(pipeline)";
      count++;
    }
  }
  return count;
}

/* Whether @run is free of @kind. A block that lacks a core still limits the rate. */
static gboolean
is_free_of (const Run *run, PtFindingKind kind, const GRegex *filter)
{
  const char *name;

  return count_findings (run, kind, 0, filter, &name) == 0 &&
         (kind != PT_FINDING_BOTTLENECK ||
          count_findings (run, PT_FINDING_STARVED, 0, filter, &name) == 0);
}

/* A run that broke may have the same means as one that did not. An error or a stall counts however
 * short it was; the others when they held for a third of the run. */
static void
compare_findings (PtComparison *self, const Run runs[2], const GRegex *filter)
{
  static const PtMetric counts[PT_N_FINDING_KINDS] = {
    [PT_FINDING_ERROR] = { .group = "findings", .name = "error", .unit = PT_UNIT_COUNT },
    [PT_FINDING_STALL] = { .group = "findings", .name = "stall", .unit = PT_UNIT_COUNT },
    [PT_FINDING_BOTTLENECK] = { .group = "findings", .name = "bottleneck", .unit = PT_UNIT_COUNT },
    [PT_FINDING_LATE] = { .group = "findings", .name = "late", .unit = PT_UNIT_COUNT },
  };
  guint place = 0;

  for (PtFindingKind kind = 0; kind < PT_N_FINDING_KINDS; kind++) {
    gboolean is_failure = kind <= PT_FINDING_STALL;

    for (guint i = 0; i < 2 && counts[kind].name; i++) {
      PtChange change = { i == 0 ? PT_CHANGE_BETTER : PT_CHANGE_WORSE, .metric = &counts[kind] };
      double count = count_findings (&runs[i], kind, is_failure ? 0 : self->length_s[i] / 3, filter,
                                     &change.name);

      if (count == 0 || !is_free_of (&runs[1 - i], kind, filter) ||
          (!is_failure && self->length_s[1 - i] < PT_SHORTEST_JUDGED_S))
        continue;
      *(i == 0 ? &change.before : &change.after) = count;
      change.name = g_string_chunk_insert (self->strings, change.name);
      g_array_insert_val (self->changes, place++, change);
    }
  }
}

PtComparison *
pt_compare (const PtSummary *before, const PtSummary *after, const GRegex *filter)
{
  PtComparison *self = g_new0 (PtComparison, 1);
  Run runs[2] = { { .summary = before }, { .summary = after } };

  self->changes = g_array_new (FALSE, FALSE, sizeof (PtChange));
  self->strings = g_string_chunk_new (4096);
  for (guint i = 0; i < 2; i++) {
    runs[i].whole = pt_summary_result (runs[i].summary);
    runs[i].keys = g_ptr_array_new ();
    runs[i].rows = g_hash_table_new (NULL, NULL);
    runs[i].counts = g_hash_table_new (NULL, NULL);
    self->length_s[i] = runs[i].whole->interval_s;
  }

  int rate_direction = compare_blocks (self, runs, filter);

  if (!filter)
    compare_processes (self, runs, rate_direction);
  compare_findings (self, runs, filter);
  for (guint i = 0; i < 2; i++) {
    pt_snapshot_unref (runs[i].whole);
    g_ptr_array_unref (runs[i].keys);
    g_hash_table_unref (runs[i].rows);
    g_hash_table_unref (runs[i].counts);
  }
  return self;
}

void
pt_comparison_free (PtComparison *self)
{
  g_array_unref (self->changes);
  g_string_chunk_free (self->strings);
  g_free (self);
}

double
pt_change_pct (const PtChange *change)
{
  return 100 * (change->after - change->before) / fabs (change->before);
}
