/* Everything in a snapshot, or in a profile, that can be a line of a table. */
#pragma once

#include "model/flow.h"
#include "model/profile.h"

/* What a value is of, and so which table of metrics describes it. */
typedef enum {
  PT_OF_BLOCK,
  PT_OF_THREAD,
  PT_OF_INPUT,
  PT_OF_DEVICE,
  PT_OF_FUNCTION,
  PT_N_SUBJECTS
} PtSubject;

typedef enum {
  PT_FUNCTION_SELF_PCT,
  PT_FUNCTION_TOTAL_PCT,
  PT_FUNCTION_SELF_NS,
  PT_N_FUNCTION_METRICS
} PtFunctionMetric;

typedef struct {
  const PtMetric *metrics;
  int count;
} PtMetricTable;

extern const PtMetricTable pt_subjects[PT_N_SUBJECTS];

typedef enum {
  PT_ROW_HEADING, /* only a name, and never selected */
  PT_ROW_PROCESS,
  PT_ROW_BLOCK,
  PT_ROW_UNATTRIBUTED,
  PT_ROW_TYPE,  /* the sum of the blocks of one type */
  PT_ROW_INPUT, /* one of a block's several */
  PT_ROW_LINK,  /* a GNU Radio buffer */
  PT_ROW_THREAD,
  PT_ROW_DEVICE,
  PT_ROW_FUNCTION,
} PtRowKind;

typedef struct PtRow PtRow;

struct PtRow {
  guint64 key; /* the same in every snapshot; never 0 */
  PtRowKind kind;
  int pid;
  const char *name;
  const char *type;               /* optional */
  const double *v[PT_N_SUBJECTS]; /* NULL for those that do not apply */
  PtMetricSet estimated, stale;   /* of its block values, or else of its only ones */
  const PtBlock *block;           /* the one that it is, belongs to or leads to; optional */
  const PtThread *thread;
  const PtDevice *device;
  const char *branch;  /* as in PtFlowRow; optional */
  guint n_inside;      /* for a bin: how many of the next rows it holds */
  const PtRow *folded; /* for a bin: the row that stands for all of them */
  gboolean is_folded;
  gboolean at_fault; /* a finding names it */
};

typedef struct {
  PtSnapshot *snapshot;
  /* Each is a GArray of PtRow. */
  GArray *blocks; /* in flow order, with their inputs, processes and unattributed CPU */
  GArray *types;
  GArray *links;
  GArray *threads;
  GArray *devices;

  /*< private >*/
  GPtrArray *owned;
  GArray *flow;
} PtRows;

PtRows *pt_rows_new (const PtSnapshot *snapshot);
void pt_rows_free (PtRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtRows, pt_rows_free)

/* NULL if there is none. */
const PtRow *pt_rows_find (const PtRows *rows, guint64 key);
guint64 pt_row_key (PtRowKind kind, guint32 id, guint32 part);

static inline double
pt_row_value (const PtRow *row, PtSubject of, int metric)
{
  return row->v[of] ? row->v[of][metric] : PT_UNKNOWN;
}

/* For those who make rows: @count unknown values that are freed with @owned. */
double *pt_row_new_values (GPtrArray *owned, int count);
