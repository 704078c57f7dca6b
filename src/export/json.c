#include "export/json.h"

#include "model/schema.h"

/* A value keeps `digits` significant digits, within these bounds on its decimals. */
typedef struct {
  int digits, least_decimals, most_decimals;
} Rounding;

static const Rounding roundings[] = {
  [PT_UNIT_PERCENT] = { 3, 1, 3 },      [PT_UNIT_PER_S] = { 4, 0, 4 },
  [PT_UNIT_BYTES_PER_S] = { 4, -9, 1 }, [PT_UNIT_COUNT] = { 3, 0, 2 },
  [PT_UNIT_BYTES] = { 0, 0, 0 },        [PT_UNIT_NS] = { 4, -3, 3 },
  [PT_UNIT_MS] = { 3, 1, 5 },           [PT_UNIT_S] = { 3, 3, 6 },
  [PT_UNIT_MHZ] = { 0, 0, 0 },          [PT_UNIT_CELSIUS] = { 0, 1, 1 },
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
        (decimals < 0 ? size / scale : size * scale) < tens[rule->digits])
      break;
  }
  if (!(size < (decimals > 0 ? 1e11 : 1e15))) /* more digits than are printed */
    return round (value);
  return decimals < 0 ? round (value / scale) * scale : round (value * scale) / scale;
}

static json_t *
number (PtUnit unit, double value)
{
  value = pt_json_round (unit, value);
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
    put (object, key, number (unit, value));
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
           number (metric->unit, values[i]));
  }
  return object;
}

static json_t *
plain_rows (const PtSchema *schema, const GArray *rows)
{
  json_t *array = json_array ();

  for (guint i = 0; i < rows->len; i++) {
    gconstpointer row = pt_schema_row (schema, rows, i);

    json_array_append_new (array, put_values (row_fields (schema, row), schema, row));
  }
  return array;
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

    json_array_append_new (pair, number (PT_UNIT_MS, bucket->mean_ms));
    json_array_append_new (pair, number (PT_UNIT_COUNT, MAX (bucket->count, 0.01)));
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
  if (block->inputs && block->inputs->len > 0)
    put (object, pt_input_schema.name, plain_rows (&pt_input_schema, block->inputs));
  if (!before || !same_properties (block->properties, before->properties)) {
    json_t *properties = member (object, "properties", json_object);

    PT_EACH (PtProperty, property, block->properties)
      put (properties, property->name, text (property->value ? property->value : ""));
  }
  return object;
}

static json_t *
block_rows (const PtSnapshot *snapshot, const PtSnapshot *previous)
{
  json_t *array = json_array ();

  PT_EACH (PtBlock, block, snapshot->blocks)
    json_array_append_new (
        array, block_row (block, previous ? pt_snapshot_find_block (previous, block->id) : NULL));
  return array;
}

static json_t *
link_rows (const PtSnapshot *snapshot, const PtSnapshot *previous)
{
  g_autoptr (GHashTable) earlier = pt_link_set_new (previous);
  json_t *array = plain_rows (&pt_link_schema, snapshot->links);

  for (guint i = 0; i < snapshot->links->len; i++) {
    const PtLink *link = &g_array_index (snapshot->links, PtLink, i);
    const PtLink *before = g_hash_table_lookup (earlier, link);

    if (!before || g_strcmp0 (before->caps, link->caps) != 0)
      put (json_array_get (array, i), "caps", link->caps ? text (link->caps) : json_null ());
  }
  return array;
}

static int
append_text (const char *buffer, size_t size, void *out)
{
  g_string_append_len (out, buffer, (gssize) size);
  return 0;
}

void
pt_json_append_line (GString *out, const json_t *root)
{
  json_dump_callback (root, append_text, out, JSON_COMPACT | JSON_REAL_PRECISION (15));
  g_string_append_c (out, '\n');
}

void
pt_json_append (GString *out, const PtSnapshot *snapshot, const PtSnapshot *previous)
{
  json_t *root = json_object ();

  /* A reader that seeks looks for these two at the start of a line. */
  put (root, "format", json_integer (PT_FORMAT));
  pt_json_put_number (root, "time_s", PT_UNIT_S, snapshot->time_s);
  pt_json_put_number (root, "interval_s", PT_UNIT_S, snapshot->interval_s);
  if (snapshot->partial)
    put (root, "partial", json_true ());
  pt_json_put_number (root, "unix_time_s", PT_UNIT_S, snapshot->unix_time_s);
  pt_json_put_number (root, "monitor_cpu_pct", PT_UNIT_PERCENT, snapshot->monitor_cpu_pct);
  put (root, pt_process_schema.name, plain_rows (&pt_process_schema, snapshot->processes));
  put (root, pt_thread_schema.name, plain_rows (&pt_thread_schema, snapshot->threads));
  put (root, pt_block_schema.name, block_rows (snapshot, previous));
  put (root, pt_link_schema.name, link_rows (snapshot, previous));
  put (root, pt_finding_schema.name, plain_rows (&pt_finding_schema, snapshot->findings));
  put (root, pt_event_schema.name, plain_rows (&pt_event_schema, snapshot->events));
  put (root, pt_device_schema.name, plain_rows (&pt_device_schema, snapshot->devices));
  pt_json_append_line (out, root);
  json_decref (root);
}
