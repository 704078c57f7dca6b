/* The recent past of each row: a few values for each interval, for charts. */
#pragma once

#include "ui/rows.h"

#define PT_SERIES_LENGTH 64

typedef enum {
  PT_TRACK_LOAD, /* CPU, or a device's main figure */
  PT_TRACK_RATE,
  PT_TRACK_FILL,
  PT_TRACK_LATENCY,
  PT_N_TRACKS
} PtTrack;

/* What a track follows on one row. */
typedef struct {
  const PtMetric *metric; /* NULL if nothing */
  double value;
  double full; /* the least top of its chart */
} PtTracked;

PtTracked pt_track (const PtRow *row, PtTrack track);

typedef struct PtSeries PtSeries;

PtSeries *pt_series_new (void);
void pt_series_free (PtSeries *series);
void pt_series_clear (PtSeries *series);

/* Adds an interval. The past of a row that @rows lacks is soon forgotten. */
void pt_series_add (PtSeries *series, const PtRows *rows);

/* Fills @values, oldest first, and returns whether any is known. */
gboolean pt_series_get (const PtSeries *series, const PtRow *row, PtTrack track,
                        float values[PT_SERIES_LENGTH]);
