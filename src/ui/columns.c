#include "ui/columns.h"

#include "ui/cells.h"

#include <string.h>

static const char *
name_of (const PtRow *row)
{
  return row->name;
}

static const char *
type_of (const PtRow *row)
{
  return row->type;
}

static const char *
block_of (const PtRow *row)
{
  return row->block ? row->block->name : NULL;
}

static const char *
note_of (const PtRow *row)
{
  return row->device ? row->device->note : NULL;
}

/* Only a state that is worth a look. */
static const char *
state_of (const PtRow *row)
{
  const PtBlock *block = row->kind == PT_ROW_BLOCK ? row->block : NULL;

  if (!block)
    return NULL;
  if (block->error)
    return "error";
  if (block->roles & PT_ROLE_EOS)
    return "EOS";
  return g_strcmp0 (block->state, "PLAYING") == 0 ? NULL : block->state;
}

static double
tid_of (const PtRow *row)
{
  return row->thread ? row->thread->tid : PT_UNKNOWN;
}

static double
device_level (const PtRow *row)
{
  PtTracked load = pt_track (row, PT_TRACK_LOAD);

  return load.full > 0 ? 100 * load.value / load.full : PT_UNKNOWN;
}

#define TEXT(heading, get, percent, rank, words)                                                   \
  {                                                                                                \
    .title = (heading), .text = (get), .width = (percent), .priority = (rank), .help = (words)     \
  }
#define NAME(heading, percent, words)                                                              \
  {                                                                                                \
    .title = (heading), .text = name_of, .draw = pt_cell_name, .width = (percent),                 \
    .priority = 100, .help = (words)                                                               \
  }
#define HISTORY(which, rank, words)                                                                \
  {                                                                                                \
    .title = "HISTORY", .track = PT_TRACK_##which, .draw = pt_cell_history, .width = 8,            \
    .most = 40, .priority = (rank), .help = (words)                                                \
  }
#define FIGURE(subject, name, cells, rank)                                                         \
  {                                                                                                \
    .of = PT_OF_##subject, .metric = PT_##subject##_##name, .width = (cells), .priority = (rank)   \
  }
#define BAR(heading, subject, name, how, cells, rank, words)                                       \
  {                                                                                                \
    .title = (heading), .of = PT_OF_##subject, .metric = PT_##subject##_##name, .draw = (how),     \
    .width = (cells), .most = 2 * (cells), .priority = (rank), .help = (words)                     \
  }

#define BLOCK_NAME NAME ("BLOCK", 36, "The element or block, under the branch or bin that holds it")
#define BLOCK_TYPE(rank) TEXT ("TYPE", type_of, 18, rank, "Its factory or class")

static const PtColumn blocks[] = {
  BLOCK_NAME,
  BLOCK_TYPE (70),
  TEXT ("STATE", state_of, 10, 35, "Its state, unless that is PLAYING"),
  FIGURE (BLOCK, CPU_PCT, 5, 98),
  HISTORY (LOAD, 75, "CPU in the last intervals, on the scale of the busiest row"),
  FIGURE (BLOCK, WORKER_CPU_PCT, 5, 30),
  FIGURE (BLOCK, CPU_PER_ITEM_NS, 8, 55),
  FIGURE (BLOCK, WAIT_PCT, 5, 84),
  FIGURE (BLOCK, BLOCKED_PCT, 6, 60),
  FIGURE (BLOCK, RUNQUEUE_PCT, 5, 45),
  FIGURE (THREAD, WAKEUPS_PER_S, 6, 58),
  FIGURE (BLOCK, IN_PER_S, 6, 50),
  { .title = "RATE/s",
    .metric = PT_BLOCK_OUT_PER_S,
    .in_at_sinks = TRUE,
    .width = 6,
    .priority = 88,
    .help = "Buffers or items sent per second, on all outputs; of a sink, those received" },
  FIGURE (BLOCK, DROPPED_PER_S, 6, 48),
  BAR ("QUEUE", BLOCK, QUEUE_FILL_PCT, pt_cell_queue, 13, 82,
       "Level against the limit that binds: in buffers if that is the limit, else in percent"),
  FIGURE (BLOCK, LATENCY_P50, 6, 80),
  FIGURE (BLOCK, PROC_MS, 7, 40),
  FIGURE (BLOCK, CPU_NS, 6, 20),
};

static const PtColumn rates[] = {
  BLOCK_NAME,
  BLOCK_TYPE (30),
  FIGURE (BLOCK, IN_PER_S, 6, 96),
  FIGURE (BLOCK, OUT_PER_S, 6, 98),
  HISTORY (RATE, 80, "The rate out (of a sink: in) in the last intervals, on the row's own scale"),
  FIGURE (BLOCK, NOMINAL_PER_S, 6, 70),
  FIGURE (BLOCK, IN_BYTES_PER_S, 8, 50),
  FIGURE (BLOCK, OUT_BYTES_PER_S, 9, 85),
  FIGURE (BLOCK, DROPPED_PER_S, 6, 75),
  FIGURE (BLOCK, DROPPED, 5, 45),
  FIGURE (INPUT, GAP_MS, 6, 55),
  FIGURE (INPUT, JITTER_MS, 9, 60),
  FIGURE (BLOCK, SILENT_S, 8, 35),
  FIGURE (BLOCK, BUFFERS, 7, 25),
  FIGURE (BLOCK, BYTES, 5, 20),
};

static const PtColumn queues[] = {
  NAME ("QUEUE", 45, "A queue, or the buffer between two GNU Radio blocks"),
  BLOCK_TYPE (20),
  BAR ("LEVEL", BLOCK, QUEUE_FILL_PCT, pt_cell_gauge, 10, 92, "FILL% as a bar"),
  FIGURE (BLOCK, QUEUE_FILL_PCT, 5, 98),
  HISTORY (FILL, 80, "The level in the last intervals"),
  FIGURE (BLOCK, QUEUE_BUFFERS, 6, 88),
  FIGURE (BLOCK, QUEUE_MAX_BUFFERS, 5, 70),
  FIGURE (BLOCK, QUEUE_TIME_MS, 6, 78),
  FIGURE (BLOCK, QUEUE_MAX_TIME_MS, 6, 40),
  FIGURE (BLOCK, QUEUE_BYTES, 7, 55),
  FIGURE (BLOCK, QUEUE_MAX_BYTES, 9, 35),
  FIGURE (BLOCK, IN_PER_S, 6, 60),
  FIGURE (BLOCK, OUT_PER_S, 6, 62),
  FIGURE (BLOCK, DROPPED_PER_S, 6, 75),
  FIGURE (BLOCK, DROPPED, 5, 50),
  FIGURE (BLOCK, LATENCY_P50, 6, 45),
};

static const PtColumn latency[] = {
  BLOCK_NAME,
  BLOCK_TYPE (20),
  FIGURE (BLOCK, LATENCY_P50, 6, 98),
  BAR ("SHARE", BLOCK, LATENCY_P50, pt_cell_share, 8, 80, "LAT ms against the longest in the pane"),
  HISTORY (LATENCY, 70, "LAT ms (of a sink: E2E ms) in the last intervals, on the row's own scale"),
  FIGURE (BLOCK, LATENCY_P99, 7, 85),
  FIGURE (BLOCK, LATENCY_MAX, 7, 60),
  FIGURE (BLOCK, END_TO_END_P50, 6, 88),
  FIGURE (BLOCK, END_TO_END_P99, 7, 65),
  FIGURE (BLOCK, END_TO_END_MAX, 7, 35),
  FIGURE (BLOCK, PROC_MS, 7, 75),
  FIGURE (BLOCK, AGE_MS, 6, 50),
  FIGURE (BLOCK, REPORTED_LATENCY_MS, 7, 45),
};

static const PtColumn threads[] = {
  { .title = "TID",
    .value = tid_of,
    .draw = pt_cell_id,
    .width = 7,
    .priority = 92,
    .help = "The thread's id" },
  NAME ("THREAD", 30, "Its name, which it may have inherited and which is cut to 15 bytes"),
  FIGURE (THREAD, CPU_PCT, 5, 98),
  HISTORY (LOAD, 75, "CPU in the last intervals, on the scale of the busiest row"),
  FIGURE (THREAD, RUNQUEUE_PCT, 5, 85),
  FIGURE (THREAD, WAKEUPS_PER_S, 6, 80),
  FIGURE (THREAD, INSIDE_S, 6, 50),
  TEXT ("ROLE", type_of, 12, 70,
        "streaming carries data; worker helps a block; runtime does neither"),
  TEXT ("BLOCK", block_of, 22, 82, "The block that drives it, or that it works for"),
};

static const PtColumn devices[] = {
  NAME ("DEVICE", 30, "A core, a kind of memory, a sensor or an accelerator"),
  TEXT ("KIND", type_of, 15, 30, "Which of those it is"),
  { .title = "LEVEL",
    .value = device_level,
    .draw = pt_cell_gauge,
    .width = 8,
    .most = 20,
    .priority = 86,
    .help = "Its load, memory in use, or temperature against the trip point" },
  FIGURE (DEVICE, LOAD_PCT, 5, 98),
  HISTORY (LOAD, 60, "That level in the last intervals"),
  FIGURE (DEVICE, FREQ_MHZ, 5, 80),
  FIGURE (DEVICE, MAX_FREQ_MHZ, 7, 45),
  FIGURE (DEVICE, TEMP_C, 4, 85),
  FIGURE (DEVICE, TRIP_C, 4, 50),
  FIGURE (DEVICE, USED_BYTES, 5, 84),
  FIGURE (DEVICE, TOTAL_BYTES, 5, 83),
  FIGURE (DEVICE, THROTTLE_STEP, 8, 70),
  TEXT ("NOTE", note_of, 35, 40, "What it does not tell, and how to enable that"),
};

static const PtColumn functions[] = {
  FIGURE (FUNCTION, SELF_PCT, 6, 98),
  FIGURE (FUNCTION, TOTAL_PCT, 6, 96),
  BAR ("COST", FUNCTION, SELF_PCT, pt_cell_gauge, 6, 60, "SELF% as a bar"),
  FIGURE (FUNCTION, SELF_NS, 6, 50),
  NAME ("FUNCTION", 45, "Its name, or its library and offset in stripped code"),
  TEXT ("LIBRARY", type_of, 25, 80, "The file that holds its code"),
};

#define COLUMNS(table) table, G_N_ELEMENTS (table)
#define NO_BLOCKS "No pipeline or flowgraph is measured."

const PtPane pt_panes[PT_N_PANES] = {
  [PT_PANE_BLOCKS] = { "Blocks", "flow order", NO_BLOCKS, COLUMNS (blocks), NULL },
  [PT_PANE_RATES] = { "Rates", "flow order", NO_BLOCKS, COLUMNS (rates), NULL },
  [PT_PANE_QUEUES] = { "Queues", "flow order", "No queue is measured.", COLUMNS (queues), NULL },
  [PT_PANE_LATENCY] = { "Latency", "flow order", NO_BLOCKS, COLUMNS (latency), NULL },
  [PT_PANE_THREADS] = { "Threads", "as found", "No thread is known.", COLUMNS (threads), "CPU%" },
  [PT_PANE_SYSTEM] = { "System", "by kind", "No device is known.", COLUMNS (devices), NULL },
  [PT_PANE_LOG] = { "Log", NULL, "Nothing is logged.", NULL, 0, NULL },
  [PT_PANE_PROFILE] = { "Profile", "hottest first", "No sample yet: it has hardly run.",
                        COLUMNS (functions), NULL },
};

const char *
pt_column_title (const PtColumn *column)
{
  return column->title ? column->title : pt_subjects[column->of].metrics[column->metric].title;
}

const char *
pt_column_help (const PtColumn *column)
{
  return column->help ? column->help : pt_subjects[column->of].metrics[column->metric].help;
}

int
pt_column_metric (const PtColumn *column, const PtRow *row)
{
  gboolean is_end =
      column->in_at_sinks && !pt_known (pt_row_value (row, column->of, column->metric)) &&
      (row->kind == PT_ROW_TYPE || (row->block && (row->block->roles & PT_ROLE_SINK)));

  return is_end ? PT_BLOCK_IN_PER_S : column->metric;
}

double
pt_column_value (const PtColumn *column, const PtRow *row)
{
  if (column->draw == pt_cell_history)
    return pt_track (row, column->track).value;
  return column->value ? column->value (row)
                       : pt_row_value (row, column->of, pt_column_metric (column, row));
}

gboolean
pt_column_is_figure (const PtColumn *column)
{
  return !column->text && !column->most;
}

int
pt_pane_find_column (const PtPane *pane, const char *title)
{
  for (int i = 0; title && i < pane->n_columns; i++) {
    if (strcmp (pt_column_title (&pane->columns[i]), title) == 0)
      return i;
  }
  return -1;
}
