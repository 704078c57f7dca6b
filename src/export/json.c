#include "export/json.h"

#include "model/schema.h"

#include <string.h>

/* A value keeps `digits` significant digits, or one less below `small`, within these bounds on its
 * decimals. That is at least what the screen shows, so a replay looks the same. Each further digit
 * is noise that a recording cannot compress. */
typedef struct {
  int digits, least_decimals, most_decimals;
  double small;
} Rounding;

static const Rounding roundings[] = {
  [PT_UNIT_PERCENT] = { 3, 1, 3, 1 },      [PT_UNIT_PER_S] = { 4, 0, 4, 100 },
  [PT_UNIT_BYTES_PER_S] = { 4, -9, 1, 0 }, [PT_UNIT_COUNT] = { 3, 0, 2, 0 },
  [PT_UNIT_BYTES] = { 0, 0, 0, 0 },        [PT_UNIT_NS] = { 4, -3, 3, 0 },
  [PT_UNIT_MS] = { 3, 1, 5, 0.1 },         [PT_UNIT_S] = { 3, 3, 6, 0 },
  [PT_UNIT_MHZ] = { 0, 0, 0, 0 },          [PT_UNIT_CELSIUS] = { 0, 1, 1, 0 },
};

/* Whole numbers up to here are exact in a double, and so in every reader of JSON. */
#define MAX_EXACT 9e15

double
pt_json_round (PtUnit unit, double value)
{
  static const double tens[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
  const Rounding *rule = &roundings[unit];
  double size = fabs (value), scale = 1;
  int decimals = rule->most_decimals;

  for (;; decimals--) {
    scale = tens[ABS (decimals)];
    if (decimals == rule->least_decimals ||
        (decimals < 0 ? size / scale : size * scale) < tens[rule->digits - (size < rule->small)])
      break;
  }
  if (!(size < (decimals > 0 ? 1e11 : 1e15))) /* more digits than are printed */
    return round (value);
  return decimals < 0 ? round (value / scale) * scale : round (value * scale) / scale;
}

double
pt_json_round_metric (const PtMetric *metric, double value)
{
  /* Small shares of CPU add up over many rows. No other percentage needs a second decimal. */
  if (metric->unit == PT_UNIT_PERCENT && fabs (value) < 10 && !strstr (metric->name, "cpu"))
    return round (value * 10) / 10;
  return pt_json_round (metric->unit, value);
}

static json_t *
number (double value)
{
  return fabs (value) < MAX_EXACT && value == floor (value) ? json_integer ((json_int_t) value)
                                                            : json_real (value);
}

/* Keys and a snapshot's strings are valid UTF-8 already. */
#define put json_object_set_new_nocheck
#define text json_string_nocheck

void
pt_json_put_number (json_t *object, const char *key, PtUnit unit, double value)
{
  if (isfinite (value))
    put (object, key, number (pt_json_round (unit, value)));
}

/* The object or array at @key, which @make makes if it is not there yet. */
static json_t *
member (json_t *object, const char *key, json_t *(*make) (void) )
{
  json_t *found = json_object_get (object, key);

  if (!found)
    put (object, key, found = make ());
  return found;
}

static void
put_metric_names (json_t *object, const char *key, const PtSchema *schema, PtMetricSet set)
{
  for (guint i = 0; set && i < schema->n_metrics; i++) {
    const PtMetric *metric = &schema->metrics[i];

    if (!(set & PT_METRIC_BIT (i)))
      continue;

    gboolean all_percentiles = metric->merge == PT_MERGE_HISTOGRAM &&
                               g_str_equal (metric->name, "p50") &&
                               (set & PT_PERCENTILE_BITS (i)) == PT_PERCENTILE_BITS (i);

    json_array_append_new (member (object, key, json_array),
                           text (all_percentiles ? metric->group : pt_metric_path (metric)));
    set &= ~(all_percentiles ? PT_PERCENTILE_BITS (i) : PT_METRIC_BIT (i));
  }
}

static void
put_field (json_t *object, const PtSchema *schema, const PtField *field, gconstpointer row)
{
  switch (field->type) {
  case PT_FIELD_PID:
  case PT_FIELD_BLOCK:
    if (PT_FIELD (guint32, row, field))
      put (object, field->name, json_integer (PT_FIELD (guint32, row, field)));
    break;
  case PT_FIELD_NAME:
  case PT_FIELD_TEXT:
    if (PT_FIELD (const char *, row, field))
      put (object, field->name, text (PT_FIELD (const char *, row, field)));
    else if (field->type == PT_FIELD_NAME)
      put (object, field->name, text (""));
    break;
  case PT_FIELD_BOOLEAN:
  case PT_FIELD_MARK:
    if (PT_FIELD (gboolean, row, field) || field->type == PT_FIELD_BOOLEAN)
      put (object, field->name, json_boolean (PT_FIELD (gboolean, row, field)));
    break;
  case PT_FIELD_CHOICE:
    put (object, field->name, text (field->names[PT_FIELD (guint, row, field)]));
    break;
  case PT_FIELD_FLAGS:
    for (guint bit = 0; bit < field->n_names; bit++) {
      if (PT_FIELD (guint, row, field) & (1u << bit))
        json_array_append_new (member (object, field->name, json_array), text (field->names[bit]));
    }
    break;
  case PT_FIELD_METRICS:
    put_metric_names (object, field->name, schema, PT_FIELD (PtMetricSet, row, field));
    break;
  }
}

static json_t *
row_fields (const PtSchema *schema, gconstpointer row)
{
  json_t *object = json_object ();

  for (guint i = 0; i < schema->n_fields; i++)
    put_field (object, schema, &schema->fields[i], row);
  return object;
}

static json_t *
put_values (json_t *object, const PtSchema *schema, gconstpointer row)
{
  const double *values = pt_schema_values (schema, row);

  for (guint i = 0; i < schema->n_metrics; i++) {
    const PtMetric *metric = &schema->metrics[i];

    if (isfinite (values[i]))
      put (metric->group ? member (object, metric->group, json_object) : object, metric->name,
           number (pt_json_round_metric (metric, values[i])));
  }
  return object;
}

static json_t *
plain_row (const PtSchema *schema, gconstpointer row)
{
  return put_values (row_fields (schema, row), schema, row);
}

static void
put_histogram (json_t *block, PtBlockMetric p50, const PtHistogram *histogram)
{
  if (!histogram || histogram->len == 0)
    return;

  json_t *pairs =
      member (member (block, pt_block_metrics[p50].group, json_object), "histogram", json_array);

  PT_EACH (PtBucket, bucket, histogram) {
    json_t *pair = json_array ();

    json_array_append_new (pair, number (pt_json_round (PT_UNIT_MS, bucket->mean_ms)));
    json_array_append_new (pair, number (pt_json_round (PT_UNIT_COUNT, MAX (bucket->count, 0.01))));
    json_array_append_new (pairs, pair);
  }
}

static gboolean
same_properties (const GArray *a, const GArray *b)
{
  guint length = a ? a->len : 0;

  if (length != (b ? b->len : 0))
    return FALSE;
  for (guint i = 0; i < length; i++) {
    const PtProperty *one = &g_array_index (a, PtProperty, i),
                     *other = &g_array_index (b, PtProperty, i);

    if (g_strcmp0 (one->name, other->name) != 0 || g_strcmp0 (one->value, other->value) != 0)
      return FALSE;
  }
  return TRUE;
}

static json_t *
block_row (const PtBlock *block, const PtBlock *before)
{
  json_t *object = row_fields (&pt_block_schema, block);

  PT_EACH (int, tid, block->tids)
    json_array_append_new (member (object, "tids", json_array), json_integer (*tid));
  put_values (object, &pt_block_schema, block);
  put_histogram (object, PT_BLOCK_LATENCY_P50, block->latency);
  put_histogram (object, PT_BLOCK_END_TO_END_P50, block->end_to_end);
  PT_EACH (PtInput, input, block->inputs)
    json_array_append_new (member (object, pt_input_schema.name, json_array),
                           plain_row (&pt_input_schema, input));
  if (!before || !same_properties (block->properties, before->properties)) {
    json_t *properties = member (object, "properties", json_object);

    PT_EACH (PtProperty, property, block->properties)
      put (properties, property->name, text (property->value ? property->value : ""));
  }
  return object;
}

static json_t *
link_row (const PtLink *link, const PtLink *before)
{
  json_t *object = plain_row (&pt_link_schema, link);

  if (!before || g_strcmp0 (before->caps, link->caps) != 0)
    put (object, "caps", link->caps ? text (link->caps) : json_null ());
  return object;
}

/* Takes @value. */
static void
dump (GString *out, json_t *value, size_t flags)
{
  gsize start = out->len;

  for (gsize room = 2048, size;; room = size) {
    size = json_dumpb (value, g_string_set_size (out, start + room)->str + start, room,
                       flags | JSON_COMPACT | JSON_REAL_PRECISION (15));
    if (size <= room) {
      g_string_truncate (out, start + size);
      break;
    }
  }
  json_decref (value);
}

void
pt_json_append_line (GString *out, json_t *root)
{
  dump (out, root, 0);
  g_string_append_c (out, '\n');
}

/* Rows are dumped one by one. A tree of all of them would not fit the processor's cache, and takes
 * twice as long. */
static void
append_rows (GString *out, const PtSchema *schema, const GArray *rows, const PtSnapshot *previous)
{
  g_autoptr (GHashTable) links = schema == &pt_link_schema ? pt_link_set_new (previous) : NULL;

  g_string_append_printf (out, ",\"%s\":[", schema->name);
  for (guint i = 0; i < rows->len; i++) {
    gconstpointer row = pt_schema_row (schema, rows, i);

    if (i > 0)
      g_string_append_c (out, ',');
    if (schema == &pt_block_schema)
      dump (out,
            block_row (row, previous
                                ? pt_snapshot_find_block (previous, ((const PtBlock *) row)->id)
                                : NULL),
            0);
    else
      dump (out, links ? link_row (row, g_hash_table_lookup (links, row)) : plain_row (schema, row),
            0);
  }
  g_string_append_c (out, ']');
}

static gboolean
same_thread (const PtThread *a, const PtThread *b)
{
  for (guint i = 0; i < PT_N_THREAD_METRICS; i++) {
    if (a->v[i] != b->v[i] && (pt_known (a->v[i]) || pt_known (b->v[i])))
      return FALSE;
  }
  return a->tid == b->tid && a->pid == b->pid && a->role == b->role && a->block == b->block &&
         a->inside == b->inside && g_strcmp0 (a->name, b->name) == 0;
}

typedef struct {
  gsize start, length;
} Span;

/* Most threads of a large process sleep, and their rows are copied from the line before. */
static void
append_threads (PtJsonEncoder *self, const GArray *threads)
{
  const GArray *before = self->previous ? self->previous->threads : NULL;
  GString *out = self->line;

  g_string_append_printf (out, ",\"%s\":[", pt_thread_schema.name);
  g_array_set_size (self->thread_spans, threads->len);
  for (guint i = 0; i < threads->len; i++) {
    const PtThread *thread = &g_array_index (threads, PtThread, i);
    Span *span = &g_array_index (self->thread_spans, Span, i);
    gsize start = (i > 0 ? g_string_append_c (out, ',') : out)->len;

    if (before && i < before->len && same_thread (thread, &g_array_index (before, PtThread, i)))
      g_string_append_len (out, self->previous_line->str + span->start, (gssize) span->length);
    else
      dump (out, plain_row (&pt_thread_schema, thread), 0);
    *span = (Span){ start, out->len - start };
  }
  g_string_append_c (out, ']');
}

const GString *
pt_json_encode (PtJsonEncoder *self, const PtSnapshot *snapshot)
{
  g_autoptr (PtSnapshot) previous = self->previous;
  GString *out =
      self->previous_line ? g_string_truncate (self->previous_line, 0) : g_string_new (NULL);
  json_t *head = json_object ();

  self->previous_line = self->line;
  self->line = out;
  if (!self->thread_spans)
    self->thread_spans = g_array_new (FALSE, FALSE, sizeof (Span));

  /* A reader that seeks looks for these two at the start of a line. */
  put (head, "format", json_integer (PT_FORMAT));
  pt_json_put_number (head, "time_s", PT_UNIT_S, snapshot->time_s);
  pt_json_put_number (head, "interval_s", PT_UNIT_S, snapshot->interval_s);
  if (snapshot->partial)
    put (head, "partial", json_true ());
  pt_json_put_number (head, "unix_time_s", PT_UNIT_S, snapshot->unix_time_s);
  pt_json_put_number (head, "monitor_cpu_pct", PT_UNIT_PERCENT, snapshot->monitor_cpu_pct);
  dump (g_string_append_c (out, '{'), head, JSON_EMBED);
  append_rows (out, &pt_process_schema, snapshot->processes, previous);
  append_threads (self, snapshot->threads);
  append_rows (out, &pt_block_schema, snapshot->blocks, previous);
  append_rows (out, &pt_link_schema, snapshot->links, previous);
  append_rows (out, &pt_finding_schema, snapshot->findings, previous);
  append_rows (out, &pt_event_schema, snapshot->events, previous);
  append_rows (out, &pt_device_schema, snapshot->devices, previous);
  self->previous = pt_snapshot_ref (snapshot);
  return g_string_append (out, "}\n");
}

void
pt_json_encoder_clear (PtJsonEncoder *self)
{
  g_clear_pointer (&self->previous, pt_snapshot_unref);
  g_clear_pointer (&self->thread_spans, g_array_unref);
  if (self->line)
    g_string_free (g_steal_pointer (&self->line), TRUE);
  if (self->previous_line)
    g_string_free (g_steal_pointer (&self->previous_line), TRUE);
}

void
pt_json_append (GString *out, const PtSnapshot *snapshot)
{
  PtJsonEncoder encoder = { 0 };

  g_string_append (out, pt_json_encode (&encoder, snapshot)->str);
  pt_json_encoder_clear (&encoder);
}
