#include "model/summary.h"

#include "model/format.h"
#include "model/tally.h"

#include <string.h>

#define MAX_EVENTS 100
#define NS_PER_PCT_S 1e7

enum {
  PROCESSES,
  THREADS,
  BLOCKS,
  INPUTS,
  LINKS,
  FINDINGS,
  EVENTS,
  DEVICES,
  N_TALLIES
};

struct PtSummary {
  PtTally tallies[N_TALLIES];
  GString *key;
  gboolean started;
  double time_s, unix_time_s, length_s;
  double monitor_cpu, monitor_s;
  double blocks_s; /* the length of the intervals that had any block */
  guint64 n_more_events;
};

PtSummary *
pt_summary_new (void)
{
  static const PtSchema *const schemas[N_TALLIES] = {
    &pt_process_schema, &pt_thread_schema,  &pt_block_schema, &pt_input_schema,
    &pt_link_schema,    &pt_finding_schema, &pt_event_schema, &pt_device_schema,
  };
  PtSummary *self = g_new0 (PtSummary, 1);

  for (guint i = 0; i < N_TALLIES; i++)
    pt_tally_init (&self->tallies[i], schemas[i]);
  self->key = g_string_new (NULL);
  return self;
}

void
pt_summary_free (PtSummary *self)
{
  for (guint i = 0; i < N_TALLIES; i++)
    pt_tally_clear (&self->tallies[i]);
  g_string_free (self->key, TRUE);
  g_free (self);
}

PtBlockMetric
pt_block_rate_metric (const PtBlock *block)
{
  gboolean sends = pt_known (block->v[PT_BLOCK_OUT_PER_S]) && !(block->roles & PT_ROLE_SINK);

  return sends || !pt_known (block->v[PT_BLOCK_IN_PER_S]) ? PT_BLOCK_OUT_PER_S : PT_BLOCK_IN_PER_S;
}

/* Two numbers and two texts tell any row from the others of its kind. The key lasts until the next.
 */
static const char *
key_of (const PtSummary *self, guint32 a, guint32 b, const char *text, const char *more)
{
  char numbers[16];

  for (guint i = 0; i < 8; i++) {
    numbers[i] = (char) ('a' + ((a >> (4 * i)) & 15));
    numbers[8 + i] = (char) ('a' + ((b >> (4 * i)) & 15));
  }
  g_string_truncate (self->key, 0);
  g_string_append_len (self->key, numbers, sizeof numbers);
  g_string_append (self->key, text ? text : "");
  g_string_append_c (self->key, '\n');
  g_string_append (self->key, more ? more : "");
  return self->key->str;
}

static PtTallyEntry *
find_entry (const PtSummary *self, guint tally, guint32 id)
{
  return g_hash_table_lookup (self->tallies[tally].by_key, key_of (self, id, 0, NULL, NULL));
}

/* CPU time in percent-seconds. */
static double
cpu_of (const PtTallyEntry *entry, guint metric)
{
  return entry->moments[metric].mean * entry->moments[metric].weight;
}

/* Totals run from the time that pipetop began to watch, and a recording may begin later. What came
 * before it is the first total, less what the first interval added. Returns whether there is any.
 */
static gboolean
set_baseline (PtTallyEntry *entry, guint total, double added)
{
  PtMoments *moments = &entry->moments[total];

  moments->baseline = fmax (moments->value - round (added), 0);
  return moments->baseline > 0;
}

static void
set_block_baselines (PtTallyEntry *entry, const PtBlock *block, double interval_s)
{
  PtBlockMetric rate = pt_block_rate_metric (block);
  const struct {
    PtBlockMetric total;
    double per_s;
  } totals[] = {
    { PT_BLOCK_CPU_NS, block->v[PT_BLOCK_CPU_PCT] * NS_PER_PCT_S },
    { PT_BLOCK_BUFFERS, block->v[rate] },
    { PT_BLOCK_BYTES,
      block->v[rate == PT_BLOCK_IN_PER_S ? PT_BLOCK_IN_BYTES_PER_S : PT_BLOCK_OUT_BYTES_PER_S] },
    { PT_BLOCK_DROPPED, block->v[PT_BLOCK_DROPPED_PER_S] },
  };

  for (guint i = 0; i < G_N_ELEMENTS (totals); i++) {
    if (pt_known (totals[i].per_s) &&
        set_baseline (entry, totals[i].total, totals[i].per_s * interval_s))
      ((PtBlock *) entry->row)->estimated |= PT_METRIC_BIT (totals[i].total);
  }
}

static void
keep_text (PtTallyEntry *entry, guint index, const char *text)
{
  if (!entry->texts)
    entry->texts = g_ptr_array_new_with_free_func (g_free);
  if (index >= entry->texts->len)
    g_ptr_array_set_size (entry->texts, (int) index + 1);
  if (g_strcmp0 (entry->texts->pdata[index], text) != 0) {
    g_free (entry->texts->pdata[index]);
    entry->texts->pdata[index] = g_strdup (text);
  }
}

static PtTallyEntry *
add_block (PtSummary *self, const PtBlock *block, double interval_s)
{
  double in_per_s = block->v[PT_BLOCK_IN_PER_S];
  PtTallyEntry *entry =
      pt_tally_add (&self->tallies[BLOCKS], key_of (self, block->id, 0, NULL, NULL), block,
                    interval_s, in_per_s > 0 ? in_per_s : block->v[PT_BLOCK_OUT_PER_S]);
  guint n_texts = 0;

  entry->rank = cpu_of (entry, PT_BLOCK_CPU_PCT);
  pt_histogram_merge (&entry->histograms[0], block->latency);
  pt_histogram_merge (&entry->histograms[1], block->end_to_end);
  if (block->tids && block->tids->len > 0) {
    g_clear_pointer (&entry->tids, g_array_unref);
    entry->tids = g_array_copy (block->tids);
  }
  PT_EACH (PtProperty, property, block->properties) {
    keep_text (entry, n_texts++, property->name);
    keep_text (entry, n_texts++, property->value);
  }
  if (n_texts > 0)
    g_ptr_array_set_size (entry->texts, (int) n_texts);
  PT_EACH (PtInput, input, block->inputs) {
    PtTallyEntry *kept =
        pt_tally_add (&self->tallies[INPUTS], key_of (self, block->id, 0, input->pad, NULL), input,
                      interval_s, input->v[PT_INPUT_PER_S]);

    kept->owner = block->id;
    kept->rank = entry->rank;
  }
  return entry;
}

static void
add_findings (PtSummary *self, const PtSnapshot *snapshot)
{
  PtTally *tally = &self->tallies[FINDINGS];

  PT_EACH (PtFinding, finding, snapshot->findings) {
    /* The numbers in a text change, so a finding goes by its kind and its block. A second one of
     * both, and each error, goes by its text too. */
    const char *key = key_of (self, finding->kind, finding->block, NULL, NULL);
    PtTallyEntry *entry = g_hash_table_lookup (tally->by_key, key);

    if (finding->kind == PT_FINDING_ERROR)
      key = key_of (self, finding->kind, finding->block, finding->text, NULL);
    else if (entry && entry->last_round == tally->round)
      key = key_of (self, finding->kind, finding->block, NULL,
                    finding->cure ? finding->cure : "another");

    /* The short last interval has the least telling figures. */
    entry = g_hash_table_lookup (tally->by_key, key);
    entry = pt_tally_add (tally, key, entry && snapshot->partial ? entry->row : finding,
                          snapshot->interval_s, PT_UNKNOWN);
    entry->rank = finding->kind == PT_FINDING_ERROR ? G_MAXINT : entry->seen_s;
  }
}

static void
add_events (PtSummary *self, const PtSnapshot *snapshot)
{
  PtTally *tally = &self->tallies[EVENTS];

  PT_EACH (PtEvent, event, snapshot->events) {
    const char *key = key_of (self, event->block, 0, event->text, NULL);

    if (tally->entries->len < MAX_EVENTS || g_hash_table_contains (tally->by_key, key))
      pt_tally_add (tally, key, event, 0, PT_UNKNOWN)->rank++;
    else
      self->n_more_events++;
  }
}

void
pt_summary_add (PtSummary *self, const PtSnapshot *snapshot)
{
  double interval_s = snapshot->interval_s;
  gboolean begins_late = !self->started && snapshot->time_s > 1.5 * interval_s + 0.05;
  PtTallyEntry *entry;

  PT_EACH (PtProcess, process, snapshot->processes) {
    entry = pt_tally_add (&self->tallies[PROCESSES], key_of (self, process->pid, 0, NULL, NULL),
                          process, interval_s, PT_UNKNOWN);
    entry->rank = cpu_of (entry, PT_PROCESS_CPU_PCT);
    if (begins_late && pt_known (process->v[PT_PROCESS_CPU_PCT]))
      set_baseline (entry, PT_PROCESS_CPU_NS,
                    process->v[PT_PROCESS_CPU_PCT] * NS_PER_PCT_S * interval_s);
  }
  PT_EACH (PtThread, thread, snapshot->threads) {
    entry =
        pt_tally_add (&self->tallies[THREADS], key_of (self, thread->tid, thread->pid, NULL, NULL),
                      thread, interval_s, PT_UNKNOWN);
    entry->rank = cpu_of (entry, PT_THREAD_CPU_PCT);
  }
  PT_EACH (PtBlock, block, snapshot->blocks) {
    entry = add_block (self, block, interval_s);
    if (begins_late)
      set_block_baselines (entry, block, interval_s);
  }
  PT_EACH (PtLink, link, snapshot->links) {
    entry = pt_tally_add (&self->tallies[LINKS],
                          key_of (self, link->from, link->to, link->from_pad, link->to_pad), link,
                          interval_s, link->v[PT_LINK_PER_S]);
    entry->rank = entry->seen_s;
    if (link->caps)
      keep_text (entry, 0, link->caps);
  }
  PT_EACH (PtDevice, device, snapshot->devices)
    pt_tally_add (&self->tallies[DEVICES],
                  key_of (self, device->kind, device->pid, device->name, NULL), device, interval_s,
                  PT_UNKNOWN);
  add_findings (self, snapshot);
  add_events (self, snapshot);
  for (guint i = 0; i < N_TALLIES; i++)
    pt_tally_end_round (&self->tallies[i]);

  self->started = TRUE;
  self->time_s = snapshot->time_s;
  self->unix_time_s = snapshot->unix_time_s;
  self->length_s += interval_s;
  self->blocks_s += snapshot->blocks->len > 0 ? interval_s : 0;
  if (pt_known (snapshot->monitor_cpu_pct)) {
    self->monitor_cpu += snapshot->monitor_cpu_pct * interval_s;
    self->monitor_s += interval_s;
  }
}

/* The time over which the CPU of a process's blocks, or of its threads, is spread. */
static double
span_of (const PtSummary *self, int pid, gboolean of_blocks)
{
  const PtTallyEntry *process = find_entry (self, PROCESSES, pid);
  double span_s = process ? process->seen_s : self->length_s;

  if (of_blocks && process && process->moments[PT_PROCESS_UNATTRIBUTED_CPU_PCT].weight > 0)
    return process->moments[PT_PROCESS_UNATTRIBUTED_CPU_PCT].weight;
  return of_blocks ? MIN (span_s, self->blocks_s) : span_s;
}

/* A row used no CPU while it did not exist. Counting that time makes the rows add up. */
static void
spread_cpu (const PtTallyEntry *entry, double *values, guint metric, double span_s)
{
  double known_s = entry->moments[metric].weight;

  if (known_s > 0 && span_s > entry->seen_s)
    values[metric] *= known_s / (known_s + span_s - entry->seen_s);
}

static void
copy_rows (const PtTally *tally, PtSnapshot *result, GArray *rows)
{
  g_array_set_size (rows, tally->entries->len);
  for (guint i = 0; i < rows->len; i++)
    pt_tally_result (tally, tally->entries->pdata[i], result,
                     pt_schema_row (tally->schema, rows, i));
}

static void
copy_threads (const PtSummary *self, PtSnapshot *result)
{
  const PtTally *tally = &self->tallies[THREADS];

  copy_rows (tally, result, result->threads);
  for (guint i = 0; i < result->threads->len; i++) {
    PtThread *thread = &g_array_index (result->threads, PtThread, i);

    spread_cpu (tally->entries->pdata[i], thread->v, PT_THREAD_CPU_PCT,
                span_of (self, thread->pid, FALSE));
  }
}

static void
set_percentiles (double values[3], PtHistogram **histogram, const PtHistogram *merged)
{
  double found[3];

  pt_histogram_merge (histogram, merged);
  pt_histogram_percentiles (merged, found);
  if (!pt_known (values[2]))
    values[2] = found[2];
  for (guint i = 0; i < 2 && merged; i++) {
    if (!pt_known (values[i]))
      values[i] = MIN (found[i], values[2]);
  }
}

static void
copy_blocks (const PtSummary *self, PtSnapshot *result)
{
  for (guint k = 0; k < self->tallies[BLOCKS].entries->len; k++) {
    const PtTallyEntry *entry = self->tallies[BLOCKS].entries->pdata[k];
    PtBlock *block = pt_snapshot_add_block (result, 0, ((PtBlock *) entry->row)->id, NULL, NULL);

    pt_tally_result (&self->tallies[BLOCKS], entry, result, block);
    spread_cpu (entry, block->v, PT_BLOCK_CPU_PCT, span_of (self, block->pid, TRUE));
    spread_cpu (entry, block->v, PT_BLOCK_WORKER_CPU_PCT, span_of (self, block->pid, TRUE));
    set_percentiles (&block->v[PT_BLOCK_LATENCY_P50], &block->latency, entry->histograms[0]);
    set_percentiles (&block->v[PT_BLOCK_END_TO_END_P50], &block->end_to_end, entry->histograms[1]);
    block->tids = entry->tids ? g_array_copy (entry->tids) : NULL;
    for (guint i = 0; entry->texts && i < entry->texts->len; i += 2)
      pt_block_add_property (result, block, entry->texts->pdata[i], entry->texts->pdata[i + 1]);
  }
  for (guint k = 0; k < self->tallies[INPUTS].entries->len; k++) {
    const PtTallyEntry *entry = self->tallies[INPUTS].entries->pdata[k];
    PtBlock *block = pt_snapshot_find_block (result, entry->owner);

    if (block)
      pt_tally_result (&self->tallies[INPUTS], entry, result,
                       pt_block_add_input (result, block, NULL));
  }
  for (guint k = 0; k < self->tallies[LINKS].entries->len; k++) {
    const PtTallyEntry *entry = self->tallies[LINKS].entries->pdata[k];
    const PtLink *kept = entry->row;

    if (pt_snapshot_find_block (result, kept->from) && pt_snapshot_find_block (result, kept->to)) {
      PtLink *link = pt_snapshot_add_link (result, kept->from, kept->to);

      pt_tally_result (&self->tallies[LINKS], entry, result, link);
      link->caps = entry->texts ? pt_snapshot_text (result, entry->texts->pdata[0]) : NULL;
    }
  }
}

/* A bin may have been forgotten, and bins that changed places may now seem to hold each other. */
static void
mend_parents (PtSnapshot *result)
{
  g_autoptr (GHashTable) reached_from = g_hash_table_new (NULL, NULL);

  PT_EACH (PtBlock, start, result->blocks) {
    for (PtBlock *block = start, *bin; block && !g_hash_table_contains (reached_from, block);
         block = bin) {
      g_hash_table_insert (reached_from, block, start);
      bin = pt_snapshot_find_block (result, block->parent);
      if (!bin || g_hash_table_lookup (reached_from, bin) == start)
        block->parent = PT_NO_BLOCK;
    }
  }
}

static int
by_weight (gconstpointer a, gconstpointer b)
{
  const PtTallyEntry *one = *(PtTallyEntry *const *) a, *other = *(PtTallyEntry *const *) b;

  if (one->rank != other->rank)
    return one->rank < other->rank ? 1 : -1;
  return (int) ((PtFinding *) one->row)->kind - (int) ((PtFinding *) other->row)->kind;
}

static void
copy_findings (const PtSummary *self, PtSnapshot *result)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_copy (self->tallies[FINDINGS].entries, NULL, NULL);

  g_ptr_array_sort (entries, by_weight);
  for (guint i = 0; i < entries->len; i++) {
    const PtTallyEntry *entry = entries->pdata[i];
    PtFinding *finding = pt_snapshot_add_finding (result, PT_FINDING_ERROR, PT_NO_BLOCK, NULL);

    pt_tally_result (&self->tallies[FINDINGS], entry, result, finding);
    if (finding->kind != PT_FINDING_ERROR)
      finding->text = pt_snapshot_printf (result, "%s (for %s of %s s)", finding->text,
                                          pt_format (PT_UNIT_S, entry->seen_s).text,
                                          pt_format (PT_UNIT_S, self->length_s).text);
  }
}

static void
note_forgotten (const PtTally *tally, PtSnapshot *result)
{
  if (tally->n_forgotten > 0)
    pt_snapshot_add_event (
        result, PT_NO_BLOCK,
        pt_snapshot_printf (
            result, "%" G_GUINT64_FORMAT " more %s came and went; together they took %s of CPU",
            tally->n_forgotten, tally->schema->name,
            pt_format (PT_UNIT_NS, tally->forgotten_rank * NS_PER_PCT_S).text));
}

static void
copy_events (const PtSummary *self, PtSnapshot *result)
{
  for (guint k = 0; k < self->tallies[EVENTS].entries->len; k++) {
    const PtTallyEntry *entry = self->tallies[EVENTS].entries->pdata[k];
    const PtEvent *event = entry->row;

    pt_snapshot_add_event (
        result, event->block,
        entry->rank > 1 ? pt_snapshot_printf (result, "%s (%.0f times)", event->text, entry->rank)
                        : event->text);
  }
  if (self->n_more_events > 0)
    pt_snapshot_add_event (
        result, PT_NO_BLOCK,
        pt_snapshot_printf (result, "%" G_GUINT64_FORMAT " more events", self->n_more_events));
  note_forgotten (&self->tallies[PROCESSES], result);
  note_forgotten (&self->tallies[THREADS], result);
  note_forgotten (&self->tallies[BLOCKS], result);
}

PtSnapshot *
pt_summary_result (const PtSummary *self)
{
  if (!self->started)
    return NULL;

  PtSnapshot *result = pt_snapshot_new ();

  result->time_s = self->time_s;
  result->interval_s = self->length_s;
  result->unix_time_s = self->unix_time_s;
  result->monitor_cpu_pct = self->monitor_s > 0 ? self->monitor_cpu / self->monitor_s : PT_UNKNOWN;
  copy_rows (&self->tallies[PROCESSES], result, result->processes);
  copy_rows (&self->tallies[DEVICES], result, result->devices);
  copy_threads (self, result);
  copy_blocks (self, result);
  mend_parents (result);
  copy_findings (self, result);
  copy_events (self, result);
  return result;
}

static PtSpread
spread_of (const PtTallyEntry *entry, guint metric)
{
  if (!entry || !(entry->moments[metric].weight_squares > 0))
    return (PtSpread){ 0, 1 };

  const PtMoments *moments = &entry->moments[metric];
  double count = moments->weight * moments->weight / moments->weight_squares;

  return (PtSpread){ count > 1.001 ? moments->squares / moments->weight * count / (count - 1) : 0,
                     count };
}

PtSpread
pt_summary_block_spread (const PtSummary *self, PtBlockId block, PtBlockMetric metric)
{
  return spread_of (find_entry (self, BLOCKS, block), metric);
}

PtSpread
pt_summary_process_spread (const PtSummary *self, int pid, PtProcessMetric metric)
{
  return spread_of (find_entry (self, PROCESSES, pid), metric);
}

double
pt_summary_finding_s (const PtSummary *self, const PtFinding *finding)
{
  const GPtrArray *entries = self->tallies[FINDINGS].entries;
  double longest_s = 0;

  for (guint i = 0; i < entries->len; i++) {
    const PtTallyEntry *entry = entries->pdata[i];
    const PtFinding *row = entry->row;

    if (row->kind == finding->kind && row->block == finding->block)
      longest_s = fmax (longest_s, entry->seen_s);
  }
  return longest_s;
}
