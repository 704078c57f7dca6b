/* The panes and their columns. One entry drives a column's heading, cells, sorting and help. */
#pragma once

#include "ui/canvas.h"
#include "ui/series.h"

#define PT_MAX_COLUMNS 32

typedef struct PtColumn PtColumn;

typedef struct {
  const PtColumn *column;
  const PtRow *row;
  const PtSeries *series;
  double largest;  /* of the column's values */
  gboolean nested; /* the rows are in flow order, so branches are drawn */
} PtSpot;

struct PtColumn {
  const char *title; /* NULL for the metric's, and likewise the help */
  const char *help;
  /* It shows text, else a value of its own, else a metric. */
  const char *(*text) (const PtRow *row);
  double (*value) (const PtRow *row);
  PtSubject of;
  int metric;
  PtTrack track;
  gboolean in_at_sinks;                          /* where a stream ends, it shows the rate in */
  void (*draw) (PtPen *pen, const PtSpot *spot); /* NULL for plain text or a figure */
  int width;    /* for text: the percent of a line that it may claim before other columns */
  int most;     /* the width that it grows to if there is room */
  int priority; /* a narrow screen sheds the lowest first */
};

/* Columns below this priority appear once they have something to show. */
#define PT_PRIORITY_ALWAYS 90

typedef enum {
  PT_PANE_BLOCKS,
  PT_PANE_RATES,
  PT_PANE_QUEUES,
  PT_PANE_LATENCY,
  PT_PANE_THREADS,
  PT_PANE_SYSTEM,
  PT_PANE_LOG,
  PT_PANE_PROFILE, /* has no tab until it is opened */
  PT_N_PANES
} PtPaneId;

#define PT_N_BLOCK_PANES (PT_PANE_LATENCY + 1)

typedef struct {
  const char *title;
  const char *order; /* what its rows' own order is called */
  const char *empty; /* what it says when it has no row */
  const PtColumn *columns;
  int n_columns;
  const char *sort; /* the title of the column that it is sorted by at first, or NULL */
} PtPane;

extern const PtPane pt_panes[PT_N_PANES];

const char *pt_column_title (const PtColumn *column);
const char *pt_column_help (const PtColumn *column);
int pt_column_metric (const PtColumn *column, const PtRow *row);
double pt_column_value (const PtColumn *column, const PtRow *row);
/* Whether it shows a number, against its right edge. */
gboolean pt_column_is_figure (const PtColumn *column);
/* The place of the column with this title, or -1. */
int pt_pane_find_column (const PtPane *pane, const char *title);
