/* Describes each kind of row in a snapshot, so that writing, reading and summing up rows are each
 * written once. The names are those of the JSON. */
#pragma once

#include "model/snapshot.h"

/* The "format" of the JSON. It rises only when an older reader would misread a snapshot. */
#define PT_FORMAT 1

typedef enum {
  PT_FIELD_PID,     /* int; 0 is none */
  PT_FIELD_BLOCK,   /* PtBlockId */
  PT_FIELD_NAME,    /* const char *, never NULL */
  PT_FIELD_TEXT,    /* const char *, optional */
  PT_FIELD_BOOLEAN, /* gboolean */
  PT_FIELD_MARK,    /* gboolean, left out when false */
  PT_FIELD_CHOICE,  /* an enum, spelled by `names` */
  PT_FIELD_FLAGS,   /* guint, each bit spelled by `names` */
  PT_FIELD_METRICS, /* PtMetricSet */
} PtFieldType;

typedef struct {
  const char *name;
  PtFieldType type;
  gsize offset;
  const char *const *names;
  guint n_names;
} PtField;

typedef struct {
  const char *name; /* of the array that holds the rows */
  gsize row_size;
  const PtField *fields;
  guint n_fields;
  const PtMetric *metrics;
  guint n_metrics;
  gsize values_offset;
} PtSchema;

/* A block's histograms, inputs, tids and properties and a link's caps are not among the fields. */
extern const PtSchema pt_process_schema;
extern const PtSchema pt_thread_schema;
extern const PtSchema pt_block_schema;
extern const PtSchema pt_input_schema;
extern const PtSchema pt_link_schema;
extern const PtSchema pt_finding_schema;
extern const PtSchema pt_event_schema;
extern const PtSchema pt_device_schema;

#define PT_FIELD(Type, row, field) G_STRUCT_MEMBER (Type, row, (field)->offset)

static inline double *
pt_schema_values (const PtSchema *schema, gconstpointer row)
{
  return G_STRUCT_MEMBER_P (row, schema->values_offset);
}

static inline gpointer
pt_schema_row (const PtSchema *schema, const GArray *rows, guint index)
{
  return rows->data + schema->row_size * index;
}

/* "cpu_pct" or "queue.fill_pct". The string is interned. */
const char *pt_metric_path (const PtMetric *metric);

/* Links that join the same pads are the same link, in whichever snapshot. */
guint pt_link_hash (gconstpointer link);
gboolean pt_link_equal (gconstpointer a, gconstpointer b);
/* The set of @snapshot's links, which it borrows. NULL gives an empty set. */
GHashTable *pt_link_set_new (const PtSnapshot *snapshot);

/* The names of the bins around @block, outermost first, as "pipeline0/decodebin0"; "" if none. */
char *pt_block_bins (const PtSnapshot *snapshot, const PtBlock *block);
