#include "model/tally.h"

#include <string.h>

#define MAX_ENDED 4000

static gboolean
is_text (const PtField *field)
{
  return field->type == PT_FIELD_NAME || field->type == PT_FIELD_TEXT;
}

static void
free_entry (const PtSchema *schema, PtTallyEntry *entry)
{
  for (guint i = 0; i < schema->n_fields; i++) {
    if (is_text (&schema->fields[i]))
      g_free (PT_FIELD (char *, entry->row, &schema->fields[i]));
  }
  g_clear_pointer (&entry->histograms[0], g_array_unref);
  g_clear_pointer (&entry->histograms[1], g_array_unref);
  g_clear_pointer (&entry->tids, g_array_unref);
  g_clear_pointer (&entry->texts, g_ptr_array_unref);
  g_free (entry->row);
  g_free (entry->key);
  g_free (entry);
}

void
pt_tally_init (PtTally *self, const PtSchema *schema)
{
  *self = (PtTally){ .schema = schema,
                     .entries = g_ptr_array_new (),
                     .by_key = g_hash_table_new (g_str_hash, g_str_equal),
                     .round = 1 };
}

void
pt_tally_clear (PtTally *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    free_entry (self->schema, self->entries->pdata[i]);
  g_ptr_array_unref (self->entries);
  g_hash_table_unref (self->by_key);
}

/* Whether the field or metric describes a moment, and so is untrue once a later row lacks it. The
 * others stay, since the last row of a block that is being destroyed says little. */
static gboolean
is_momentary (const char *name)
{
  static const char *const names[] = { "pending", "note", "inside", "inside_s", "silent_s", NULL };

  return g_strv_contains (names, name);
}

/* Returns the metrics that are stale in @row. */
static PtMetricSet
add_fields (const PtSchema *schema, gpointer kept, gconstpointer row)
{
  PtMetricSet stale = 0;

  for (const PtField *field = schema->fields; field < schema->fields + schema->n_fields; field++) {
    if (is_text (field)) {
      const char *text = PT_FIELD (const char *, row, field);
      char **old = &PT_FIELD (char *, kept, field);

      if (g_strcmp0 (*old, text) != 0 && (text || is_momentary (field->name))) {
        g_free (*old);
        *old = g_strdup (text);
      }
    } else if (field->type != PT_FIELD_METRICS) {
      guint32 value = PT_FIELD (guint32, row, field), *old = &PT_FIELD (guint32, kept, field);

      if (value != *old && (value || is_momentary (field->name)))
        *old = value;
    } else if (g_str_equal (field->name, "stale")) {
      stale = PT_FIELD (PtMetricSet, row, field);
    } else {
      PT_FIELD (PtMetricSet, kept, field) |= PT_FIELD (PtMetricSet, row, field);
    }
  }
  return stale;
}

static void
add_to_mean (PtMoments *moments, double value, double weight)
{
  double distance = value - moments->mean;

  if (!(weight > 0))
    return;
  moments->weight += weight;
  moments->weight_squares += weight * weight;
  moments->mean += distance * weight / moments->weight;
  moments->squares += weight * distance * (value - moments->mean);
}

static gboolean
is_maximum (const PtMetric *metric)
{
  return metric->merge == PT_MERGE_HISTOGRAM && g_str_equal (metric->name, "max");
}

/* A time for each buffer counts by the buffers of its interval, not by the seconds. */
static gboolean
is_per_buffer (const PtMetric *metric)
{
  return metric->merge == PT_MERGE_MEAN && !metric->group &&
         (metric->unit == PT_UNIT_MS || metric->unit == PT_UNIT_NS);
}

static PtTallyEntry *
add_entry (PtTally *self, const char *key)
{
  PtTallyEntry *entry = g_malloc0 (sizeof *entry + self->schema->n_metrics * sizeof (PtMoments));

  entry->key = g_strdup (key);
  entry->row = g_malloc0 (self->schema->row_size);
  for (guint i = 0; i < self->schema->n_metrics; i++)
    entry->moments[i].value = PT_UNKNOWN;
  g_ptr_array_add (self->entries, entry);
  g_hash_table_insert (self->by_key, entry->key, entry);
  return entry;
}

PtTallyEntry *
pt_tally_add (PtTally *self, const char *key, gconstpointer row, double interval_s, double per_s)
{
  const PtSchema *schema = self->schema;
  PtTallyEntry *entry = g_hash_table_lookup (self->by_key, key);

  if (!entry)
    entry = add_entry (self, key);
  if (entry->last_round == self->round)
    return entry;
  entry->last_round = self->round;
  entry->seen_s += interval_s;
  self->n_present++;

  PtMetricSet stale = add_fields (schema, entry->row, row);
  const double *values = pt_schema_values (schema, row);

  for (guint i = 0; i < schema->n_metrics; i++) {
    const PtMetric *metric = &schema->metrics[i];
    PtMoments *moments = &entry->moments[i];

    if (!isfinite (values[i])) {
      if (pt_known (moments->value) && is_momentary (metric->name))
        moments->value = PT_UNKNOWN;
      continue;
    }
    moments->value = is_maximum (metric) ? fmax (moments->value, values[i]) : values[i];
    if (!(stale & PT_METRIC_BIT (i)))
      add_to_mean (moments, values[i],
                   is_per_buffer (metric) && pt_known (per_s) ? interval_s * per_s : interval_s);
  }
  return entry;
}

static int
by_falling_rank (gconstpointer a, gconstpointer b)
{
  return pt_compare_falling ((*(PtTallyEntry *const *) a)->rank,
                             (*(PtTallyEntry *const *) b)->rank);
}

/* Forgets the lower half of the rows that have ended. */
static void
forget_some (PtTally *self)
{
  g_autoptr (GPtrArray) ended = g_ptr_array_new ();
  guint kept = 0;

  for (guint i = 0; i < self->entries->len; i++) {
    if (((PtTallyEntry *) self->entries->pdata[i])->last_round != self->round)
      g_ptr_array_add (ended, self->entries->pdata[i]);
  }
  g_ptr_array_sort (ended, by_falling_rank);
  for (guint i = MAX_ENDED / 2; i < ended->len; i++)
    g_hash_table_remove (self->by_key, ((PtTallyEntry *) ended->pdata[i])->key);
  for (guint i = 0; i < self->entries->len; i++) {
    PtTallyEntry *entry = self->entries->pdata[i];

    if (g_hash_table_contains (self->by_key, entry->key)) {
      self->entries->pdata[kept++] = entry;
    } else {
      self->n_forgotten++;
      self->forgotten_rank += entry->rank;
      free_entry (self->schema, entry);
    }
  }
  g_ptr_array_set_size (self->entries, (int) kept);
}

void
pt_tally_end_round (PtTally *self)
{
  if (self->entries->len - self->n_present > MAX_ENDED)
    forget_some (self);
  self->round++;
  self->n_present = 0;
}

static double
merged_value (const PtMetric *metric, const PtMoments *moments)
{
  switch (metric->merge) {
  case PT_MERGE_MEAN:
    return moments->weight > 0 ? moments->mean : moments->value;
  case PT_MERGE_TOTAL:
    return moments->value - MIN (moments->baseline, moments->value);
  case PT_MERGE_HISTOGRAM:
    /* Percentiles do not merge, unless every interval had the same. */
    return is_maximum (metric) || moments->squares == 0 ? moments->value : PT_UNKNOWN;
  case PT_MERGE_LAST:
    break;
  }
  return moments->value;
}

void
pt_tally_result (const PtTally *self, const PtTallyEntry *entry, PtSnapshot *snapshot, gpointer row)
{
  const PtSchema *schema = self->schema;
  double *values = pt_schema_values (schema, row);
  PtMetricSet only_stale = 0;

  memcpy (row, entry->row, schema->row_size);
  for (guint i = 0; i < schema->n_metrics; i++) {
    values[i] = merged_value (&schema->metrics[i], &entry->moments[i]);
    if (pt_known (values[i]) && entry->moments[i].weight == 0 &&
        !is_per_buffer (&schema->metrics[i]))
      only_stale |= PT_METRIC_BIT (i);
  }
  for (const PtField *field = schema->fields; field < schema->fields + schema->n_fields; field++) {
    if (is_text (field))
      PT_FIELD (const char *, row, field) =
          pt_snapshot_text (snapshot, PT_FIELD (const char *, row, field));
    else if (g_str_equal (field->name, "stale"))
      PT_FIELD (PtMetricSet, row, field) = only_stale;
  }
}
