#include "collectors/replay/parse.h"

#include "model/error.h"
#include "model/schema.h"

#include <string.h>

#define MAX_ROWS 100000
#define MAX_PROCESSES 4096
#define MAX_BUCKETS 2048
#define MAX_NESTING 256
/* Room for any 64-bit count, and far from where sums and products overflow. */
#define MAX_VALUE 1e20

typedef struct {
  PtSnapshot *snapshot;
  const PtSnapshot *previous;
  GHashTable *previous_links;
  GError *error; /* the first fault; reading goes on, without the value */
} Parser;

static void
refuse (Parser *self, const char *key, const char *fault)
{
  if (!self->error)
    self->error = g_error_new (PT_ERROR, PT_ERROR_FAILED, "\"%s\" %s", key, fault);
}

/* The value at @key, or NULL if it is absent, null or of another type. Either truth value is
 * JSON_TRUE, and any number is JSON_REAL. */
static json_t *
get (Parser *self, json_t *object, const char *key, json_type type)
{
  static const char *const faults[] = {
    [JSON_OBJECT] = "is not an object",        [JSON_ARRAY] = "is not an array",
    [JSON_STRING] = "is not a string",         [JSON_REAL] = "is not a number",
    [JSON_TRUE] = "is neither true nor false",
  };
  json_t *value = json_object_get (object, key);

  if (!value || json_is_null (value))
    return NULL;
  if (type == (json_is_number (value)    ? JSON_REAL
               : json_is_boolean (value) ? JSON_TRUE
                                         : json_typeof (value)))
    return value;
  refuse (self, key, faults[type]);
  return NULL;
}

static json_t *
get_array (Parser *self, json_t *object, const char *key, gsize most)
{
  json_t *array = get (self, object, key, JSON_ARRAY);

  if (json_array_size (array) <= most)
    return array;
  refuse (self, key, "has more entries than pipetop reads");
  return NULL;
}

static double
within (Parser *self, json_t *number, const char *key, double low, double high)
{
  double value = json_is_number (number) ? json_number_value (number) : PT_UNKNOWN;

  if (value >= low && value <= high)
    return value;
  refuse (self, key, pt_known (value) ? "is out of range" : "lacks a number");
  return low;
}

static double
get_number (Parser *self, json_t *object, const char *key)
{
  json_t *number = get (self, object, key, JSON_REAL);

  return number ? within (self, number, key, -MAX_VALUE, MAX_VALUE) : PT_UNKNOWN;
}

static const char *
get_text (Parser *self, json_t *object, const char *key)
{
  return pt_snapshot_text (self->snapshot,
                           json_string_value (get (self, object, key, JSON_STRING)));
}

static int
place_of_name (const PtField *field, json_t *name)
{
  for (guint i = 0; i < field->n_names; i++) {
    if (g_strcmp0 (field->names[i], json_string_value (name)) == 0)
      return (int) i;
  }
  return -1;
}

/* The metrics that @name ("cpu_pct", "queue.buffers" or the whole group "latency_ms") stands for.
 */
static PtMetricSet
metrics_named (const PtSchema *schema, const char *name)
{
  PtMetricSet set = 0;

  for (guint i = 0; name && i < schema->n_metrics; i++) {
    const PtMetric *metric = &schema->metrics[i];
    const char *first = metric->group ? metric->group : metric->name;
    gsize length = strlen (first);

    if (strncmp (name, first, length) == 0 &&
        (!name[length] || (name[length] == '.' && g_str_equal (name + length + 1, metric->name))))
      set |= PT_METRIC_BIT (i);
  }
  return set;
}

/* FALSE if the row is of a kind that this version does not know. */
static gboolean
read_field (Parser *self, json_t *object, const PtSchema *schema, const PtField *field,
            gpointer row)
{
  const char *key = field->name, *text;
  json_t *value, *names;
  gsize i;
  int place;

  switch (field->type) {
  case PT_FIELD_PID:
  case PT_FIELD_BLOCK:
    if ((value = get (self, object, key, JSON_REAL)))
      PT_FIELD (guint32, row, field) = (guint32) within (
          self, value, key, 0, field->type == PT_FIELD_PID ? G_MAXINT : G_MAXUINT32);
    break;
  case PT_FIELD_NAME:
  case PT_FIELD_TEXT:
    text = get_text (self, object, key);
    PT_FIELD (const char *, row, field) = text || field->type == PT_FIELD_TEXT ? text : "";
    break;
  case PT_FIELD_BOOLEAN:
  case PT_FIELD_MARK:
    value = get (self, object, key, JSON_TRUE);
    PT_FIELD (gboolean, row, field) = json_is_true (value);
    break;
  case PT_FIELD_CHOICE:
    place = place_of_name (field, get (self, object, key, JSON_STRING));
    PT_FIELD (guint, row, field) = (guint) MAX (place, 0);
    return place >= 0 || g_str_equal (field->names[0], "other");
  case PT_FIELD_FLAGS:
    names = get (self, object, key, JSON_ARRAY);
    json_array_foreach (names, i, value) {
      if ((place = place_of_name (field, value)) >= 0)
        PT_FIELD (guint, row, field) |= 1u << place;
    }
    break;
  case PT_FIELD_METRICS:
    names = get (self, object, key, JSON_ARRAY);
    json_array_foreach (names, i, value)
      PT_FIELD (PtMetricSet, row, field) |= metrics_named (schema, json_string_value (value));
    break;
  }
  return TRUE;
}

/* Fills @row, which is zeroed. */
static gboolean
read_row (Parser *self, json_t *object, const PtSchema *schema, gpointer row)
{
  double *values = pt_schema_values (schema, row);
  gboolean known = TRUE;

  if (!json_is_object (object)) {
    refuse (self, schema->name, "holds something that is not an object");
    return FALSE;
  }
  for (guint i = 0; i < schema->n_fields; i++)
    known &= read_field (self, object, schema, &schema->fields[i], row);
  for (guint i = 0; i < schema->n_metrics; i++) {
    const PtMetric *metric = &schema->metrics[i];

    values[i] =
        get_number (self, metric->group ? get (self, object, metric->group, JSON_OBJECT) : object,
                    metric->name);
  }
  return known;
}

static void
read_plain_rows (Parser *self, json_t *holder, const PtSchema *schema, gsize most, GArray **rows)
{
  json_t *array = get_array (self, holder, schema->name, most), *object;
  gsize i;

  json_array_foreach (array, i, object) {
    if (!*rows)
      *rows = g_array_new (FALSE, FALSE, schema->row_size);

    guint length = (*rows)->len;
    gpointer row = pt_schema_row (schema, g_array_set_size (*rows, length + 1), length);

    if (!read_row (self, object, schema, memset (row, 0, schema->row_size)))
      g_array_set_size (*rows, length);
  }
}

/* Keeps the buckets as they are: adding them one by one could merge those that rounding moved. */
static PtHistogram *
read_histogram (Parser *self, json_t *block, PtBlockMetric p50)
{
  json_t *group = get (self, block, pt_block_metrics[p50].group, JSON_OBJECT);
  json_t *pairs = get_array (self, group, "histogram", MAX_BUCKETS), *pair;
  PtHistogram *histogram =
      json_array_size (pairs) ? g_array_new (FALSE, FALSE, sizeof (PtBucket)) : NULL;
  PtBucket bucket = { 0 };
  gsize i;

  json_array_foreach (pairs, i, pair) {
    bucket.mean_ms =
        within (self, json_array_get (pair, 0), "histogram", bucket.mean_ms, MAX_VALUE);
    bucket.count = within (self, json_array_get (pair, 1), "histogram", 1e-9, MAX_VALUE);
    g_array_append_val (histogram, bucket);
  }
  return histogram;
}

static void
read_properties (Parser *self, json_t *object, PtBlock *block)
{
  json_t *properties = get (self, object, "properties", JSON_OBJECT), *value;
  const PtBlock *before =
      self->previous ? pt_snapshot_find_block (self->previous, block->id) : NULL;
  const char *name;

  if (!properties && before) {
    PT_EACH (PtProperty, property, before->properties)
      pt_block_add_property (self->snapshot, block, property->name, property->value);
  }
  json_object_foreach (properties, name, value) {
    if (!json_is_string (value))
      refuse (self, "properties", "holds something that is not a string");
    else
      pt_block_add_property (self->snapshot, block, name, json_string_value (value));
  }
}

static void
read_block (Parser *self, json_t *object)
{
  PtBlock row = { 0 };

  if (!read_row (self, object, &pt_block_schema, &row))
    return;
  if (row.id == PT_NO_BLOCK || pt_snapshot_find_block (self->snapshot, row.id)) {
    refuse (self, "id", "of a block is missing or is another block's");
    return;
  }

  PtBlock *block = pt_snapshot_add_block (self->snapshot, row.pid, row.id, NULL, NULL);
  json_t *tids = get_array (self, object, "tids", MAX_ROWS), *tid;
  gsize i;

  *block = row;
  block->latency = read_histogram (self, object, PT_BLOCK_LATENCY_P50);
  block->end_to_end = read_histogram (self, object, PT_BLOCK_END_TO_END_P50);
  read_plain_rows (self, object, &pt_input_schema, MAX_ROWS, &block->inputs);
  read_properties (self, object, block);
  json_array_foreach (tids, i, tid)
    pt_block_add_tid (block, (int) within (self, tid, "tids", 0, G_MAXINT));
}

/* Output that went through a filter may lack the bins. */
static void
check_parents (Parser *self)
{
  PT_EACH (PtBlock, block, self->snapshot->blocks) {
    const PtBlock *bin = pt_snapshot_find_block (self->snapshot, block->parent);

    if (!bin)
      block->parent = PT_NO_BLOCK;
    for (guint depth = 1; bin && !self->error; depth++) {
      if (depth > MAX_NESTING)
        refuse (self, "parent",
                "leads in a circle, or through more than " G_STRINGIFY (MAX_NESTING) " bins");
      bin = pt_snapshot_find_block (self->snapshot, bin->parent);
    }
  }
}

static void
read_link (Parser *self, json_t *object)
{
  PtLink link = { 0 };

  if (!read_row (self, object, &pt_link_schema, &link) ||
      !pt_snapshot_find_block (self->snapshot, link.from) ||
      !pt_snapshot_find_block (self->snapshot, link.to))
    return;

  const PtLink *before = g_hash_table_lookup (self->previous_links, &link);

  link.caps = before && !json_object_get (object, "caps")
                  ? pt_snapshot_text (self->snapshot, before->caps)
                  : get_text (self, object, "caps");
  g_array_append_val (self->snapshot->links, link);
}

static void
read_each (Parser *self, json_t *root, const PtSchema *schema, void (*read) (Parser *, json_t *))
{
  json_t *array = get_array (self, root, schema->name, MAX_ROWS), *object;
  gsize i;

  json_array_foreach (array, i, object)
    read (self, object);
}

PtSnapshot *
pt_replay_parse (json_t *root, const PtSnapshot *previous, GError **error)
{
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();
  g_autoptr (GHashTable) previous_links = pt_link_set_new (previous);
  Parser parser = { snapshot, previous, previous_links, NULL }, *self = &parser;
  double format = within (self, json_object_get (root, "format"), "format", 1, MAX_VALUE);

  if (format > PT_FORMAT) {
    pt_fail (error,
             "it has format %.0f, and this pipetop reads up to format %d; use a newer pipetop",
             format, PT_FORMAT);
    return NULL;
  }

  json_t *partial = get (self, root, "partial", JSON_TRUE);

  snapshot->partial = json_is_true (partial);
  snapshot->time_s = within (self, json_object_get (root, "time_s"), "time_s", 0, G_MAXINT);
  snapshot->interval_s =
      within (self, json_object_get (root, "interval_s"), "interval_s", 0, G_MAXINT);
  snapshot->unix_time_s = get_number (self, root, "unix_time_s");
  snapshot->monitor_cpu_pct = get_number (self, root, "monitor_cpu_pct");
  read_plain_rows (self, root, &pt_process_schema, MAX_PROCESSES, &snapshot->processes);
  read_plain_rows (self, root, &pt_thread_schema, MAX_ROWS, &snapshot->threads);
  read_each (self, root, &pt_block_schema, read_block);
  check_parents (self);
  read_each (self, root, &pt_link_schema, read_link);
  read_plain_rows (self, root, &pt_finding_schema, MAX_ROWS, &snapshot->findings);
  read_plain_rows (self, root, &pt_event_schema, MAX_ROWS, &snapshot->events);
  read_plain_rows (self, root, &pt_device_schema, MAX_ROWS, &snapshot->devices);
  PT_EACH (PtThread, thread, snapshot->threads)
    thread->own_tid = thread->tid;
  if (self->error) {
    g_propagate_error (error, self->error);
    return NULL;
  }
  return g_steal_pointer (&snapshot);
}
