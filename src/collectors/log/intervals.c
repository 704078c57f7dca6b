#include "collectors/log/intervals.h"

#include "collectors/log/rows.h"
#include "collectors/log/tracers.h"
#include "model/error.h"

#include <string.h>

/* Threads overtake each other in a log by less than this; a longer step back is a new run. */
#define MAX_DISORDER_S 2
/* A longer silence is one snapshot, so that a wrong time cannot make millions. */
#define MAX_EMPTY_INTERVALS 60
/* A process that says nothing for this long while another does has ended. */
#define ENDED_S 5
#define MAX_RUNS 10000
#define MIN_INTERVAL_S 1e-3

struct PtLogIntervals {
  char *name;
  double interval_s;
  PtLogTotals totals;
  GPtrArray *runs;
  GHashTable *runs_by_pid;
  GHashTable *handlers; /* by record name */
  double start_s;       /* of the open interval */
  double now_s;         /* of the latest record */
  gboolean has_records; /* the open interval */
  guint n_empty;
};

static void
add_handlers (GHashTable *handlers, const PtLogTracer *tracers)
{
  for (; tracers->record; tracers++)
    g_hash_table_insert (handlers, (char *) tracers->record, (gpointer) tracers);
}

PtLogIntervals *
pt_log_intervals_new (const char *name, double interval_s)
{
  PtLogIntervals *self = g_new0 (PtLogIntervals, 1);

  self->name = g_strdup (name);
  self->interval_s = interval_s;
  self->totals.block_ids = g_array_new (FALSE, TRUE, sizeof (PtBlockId));
  self->runs = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_log_run_free);
  self->runs_by_pid = g_hash_table_new (NULL, NULL);
  self->handlers = g_hash_table_new (g_str_hash, g_str_equal);
  add_handlers (self->handlers, pt_log_core_tracers);
  add_handlers (self->handlers, pt_log_shark_tracers);
  return self;
}

void
pt_log_intervals_free (PtLogIntervals *self)
{
  g_hash_table_unref (self->handlers);
  g_hash_table_unref (self->runs_by_pid);
  g_ptr_array_unref (self->runs);
  g_array_unref (self->totals.block_ids);
  g_free (self->name);
  g_free (self);
}

void
pt_log_intervals_rewind (PtLogIntervals *self)
{
  g_hash_table_remove_all (self->runs_by_pid);
  g_ptr_array_set_size (self->runs, 0);
  self->totals = (PtLogTotals){ .block_ids = self->totals.block_ids };
  self->start_s = self->now_s = 0;
  self->has_records = FALSE;
  self->n_empty = 0;
}

gboolean
pt_log_intervals_have_begun (const PtLogIntervals *self)
{
  return self->runs->len > 0;
}

static PtLogRun *
add_run (PtLogIntervals *self, const PtLogRecord *record)
{
  PtLogRun *run = pt_log_run_new (record->pid, self->now_s - record->time_s, &self->totals);

  run->last_s = self->now_s;
  g_ptr_array_add (self->runs, run);
  g_hash_table_insert (self->runs_by_pid, GINT_TO_POINTER (record->pid), run);
  return run;
}

static PtSnapshot *
close_interval (PtLogIntervals *self, double end_s)
{
  PtSnapshot *snapshot = pt_snapshot_new ();

  snapshot->time_s = end_s;
  snapshot->interval_s = end_s - self->start_s;
  for (guint i = 0; i < self->runs->len; i++) {
    PtLogRun *run = self->runs->pdata[i];

    if (run->last_s >= MIN (self->start_s, self->now_s - ENDED_S))
      pt_log_rows_add (snapshot, run, self->name);
  }
  self->n_empty = self->has_records ? 0 : self->n_empty + 1;
  self->has_records = FALSE;
  self->start_s = end_s;
  return snapshot;
}

PtSnapshot *
pt_log_intervals_offer (PtLogIntervals *self, PtLogRecord *record, GError **error)
{
  const PtLogTracer *tracer = g_hash_table_lookup (self->handlers, record->name);

  if (!tracer)
    return NULL;
  if (self->totals.n_objects > PT_LOG_MAX_OBJECTS || self->runs->len > MAX_RUNS) {
    pt_fail (error,
             "it has more than %d elements, pads and threads, or %d processes; read it in parts",
             PT_LOG_MAX_OBJECTS, MAX_RUNS);
    return NULL;
  }

  PtLogRun *run = g_hash_table_lookup (self->runs_by_pid, GINT_TO_POINTER (record->pid));

  /* In a container each run has the same pid, and one snapshot cannot hold two such. */
  if (run && record->time_s + run->offset_s < run->last_s - MAX_DISORDER_S) {
    if (self->has_records)
      return pt_log_intervals_flush (self);
    g_ptr_array_remove (self->runs, g_steal_pointer (&run));
  }
  if (!run)
    run = add_run (self, record);

  double time_s = MAX (record->time_s + run->offset_s, self->start_s);
  double n_whole = floor ((time_s - self->start_s) / self->interval_s);

  if (n_whole >= 1)
    return close_interval (self,
                           self->start_s + self->interval_s *
                                               (self->n_empty < MAX_EMPTY_INTERVALS ? 1 : n_whole));
  self->now_s = MAX (self->now_s, time_s);
  run->last_s = MAX (run->last_s, time_s);
  self->has_records = TRUE;
  tracer->handle (run, record, time_s);
  return NULL;
}

PtSnapshot *
pt_log_intervals_flush (PtLogIntervals *self)
{
  if (!self->has_records)
    return NULL;

  PtSnapshot *snapshot = close_interval (self, MAX (self->now_s, self->start_s + MIN_INTERVAL_S));

  snapshot->partial = TRUE;
  return snapshot;
}
