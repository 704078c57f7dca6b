#include "ui/series.h"

#define SWEEP_EVERY 16

/* Interval N is at N modulo the length. */
typedef struct {
  guint64 key;
  guint last; /* the interval written last */
  float values[PT_SERIES_LENGTH];
} Ring;

struct PtSeries {
  GHashTable *rings[PT_N_TRACKS]; /* sets of Ring */
  guint now;
};

static PtTracked
first_known (const PtRow *row, PtSubject of, int metric, int otherwise, double full)
{
  int chosen = pt_known (pt_row_value (row, of, metric)) ? metric : otherwise;

  return (PtTracked){ row->v[of] ? &pt_subjects[of].metrics[chosen] : NULL,
                      pt_row_value (row, of, chosen), full };
}

static PtTracked
track_load (const PtRow *row)
{
  if (row->v[PT_OF_BLOCK])
    return first_known (row, PT_OF_BLOCK, PT_BLOCK_CPU_PCT, PT_BLOCK_CPU_PCT, 100);
  if (!row->device)
    return first_known (row, PT_OF_THREAD, PT_THREAD_CPU_PCT, PT_THREAD_CPU_PCT, 100);

  const double *v = row->device->v;

  if (row->device->kind == PT_DEVICE_THERMAL)
    return first_known (row, PT_OF_DEVICE, PT_DEVICE_TEMP_C, PT_DEVICE_TEMP_C,
                        v[PT_DEVICE_TRIP_C] > 0 ? v[PT_DEVICE_TRIP_C] : 100);
  return first_known (row, PT_OF_DEVICE, PT_DEVICE_LOAD_PCT, PT_DEVICE_USED_BYTES,
                      pt_known (v[PT_DEVICE_LOAD_PCT]) ? 100 : v[PT_DEVICE_TOTAL_BYTES]);
}

PtTracked
pt_track (const PtRow *row, PtTrack track)
{
  switch (track) {
  case PT_TRACK_RATE:
    return first_known (row, PT_OF_BLOCK, PT_BLOCK_OUT_PER_S, PT_BLOCK_IN_PER_S, 1);
  case PT_TRACK_FILL:
    return first_known (row, PT_OF_BLOCK, PT_BLOCK_QUEUE_FILL_PCT, PT_BLOCK_QUEUE_FILL_PCT, 100);
  case PT_TRACK_LATENCY: {
    gboolean sink = row->kind == PT_ROW_BLOCK && (row->block->roles & PT_ROLE_SINK);
    int metric = sink ? PT_BLOCK_END_TO_END_P50 : PT_BLOCK_LATENCY_P50;

    return first_known (row, PT_OF_BLOCK, metric, metric, 1);
  }
  default:
    return track_load (row);
  }
}

static guint
hash_key (gconstpointer key)
{
  guint64 bits = *(const guint64 *) key;

  return (guint) bits * 31 + (guint) (bits >> 32);
}

PtSeries *
pt_series_new (void)
{
  PtSeries *series = g_new0 (PtSeries, 1);

  for (int track = 0; track < PT_N_TRACKS; track++)
    series->rings[track] = g_hash_table_new_full (hash_key, g_int64_equal, g_free, NULL);
  series->now = PT_SERIES_LENGTH;
  return series;
}

void
pt_series_free (PtSeries *series)
{
  for (int track = 0; track < PT_N_TRACKS; track++)
    g_hash_table_unref (series->rings[track]);
  g_free (series);
}

void
pt_series_clear (PtSeries *series)
{
  for (int track = 0; track < PT_N_TRACKS; track++)
    g_hash_table_remove_all (series->rings[track]);
}

static void
add_value (PtSeries *series, guint64 key, PtTrack track, double value)
{
  Ring *ring = g_hash_table_lookup (series->rings[track], &key);

  if (!ring) {
    ring = g_new (Ring, 1);
    ring->key = key;
    ring->last = series->now - PT_SERIES_LENGTH;
    g_hash_table_add (series->rings[track], ring);
  }
  while (ring->last < series->now)
    ring->values[++ring->last % PT_SERIES_LENGTH] = NAN;
  ring->values[series->now % PT_SERIES_LENGTH] = (float) CLAMP (value, -G_MAXFLOAT, G_MAXFLOAT);
}

static void
add_rows (PtSeries *series, const GArray *rows, int n_tracks)
{
  PT_EACH (PtRow, row, rows) {
    for (int track = 0; track < n_tracks; track++) {
      double value = pt_track (row->folded ? row->folded : row, track).value;

      if (pt_known (value))
        add_value (series, row->key, track, value);
    }
  }
}

static gboolean
is_forgotten (gpointer key, gpointer ring, gpointer series)
{
  return ((PtSeries *) series)->now - ((Ring *) ring)->last >= SWEEP_EVERY;
}

void
pt_series_add (PtSeries *series, const PtRows *rows)
{
  series->now++;
  add_rows (series, rows->blocks, PT_N_TRACKS);
  add_rows (series, rows->types, PT_N_TRACKS);
  add_rows (series, rows->links, PT_N_TRACKS);
  add_rows (series, rows->threads, PT_TRACK_LOAD + 1);
  add_rows (series, rows->devices, PT_TRACK_LOAD + 1);
  for (int track = 0; series->now % SWEEP_EVERY == 0 && track < PT_N_TRACKS; track++)
    g_hash_table_foreach_remove (series->rings[track], is_forgotten, series);
}

gboolean
pt_series_get (const PtSeries *series, const PtRow *row, PtTrack track,
               float values[PT_SERIES_LENGTH])
{
  const Ring *ring = g_hash_table_lookup (series->rings[track], &row->key);

  for (guint i = 0; i < PT_SERIES_LENGTH; i++) {
    guint interval = series->now - (PT_SERIES_LENGTH - 1) + i;

    values[i] = ring && interval <= ring->last ? ring->values[interval % PT_SERIES_LENGTH] : NAN;
  }
  return ring != NULL;
}
