#include "ui/cells.h"

#include "model/format.h"
#include "ui/chart.h"

#include <string.h>

#define QUEUE_TEXT_WIDTH 7
#define LEAST_CPU_SCALE_PCT 10

static gboolean
is_marked (const PtRow *row, PtSubject of, int metric, PtMetricSet marks)
{
  return (of == PT_OF_BLOCK || !row->v[PT_OF_BLOCK]) && (marks & PT_METRIC_BIT (metric));
}

void
pt_cell_figure (PtPen *pen, PtStyle style, const PtRow *row, PtSubject of, int metric)
{
  double value = pt_row_value (row, of, metric);
  gboolean stale = pt_known (value) && is_marked (row, of, metric, row->stale);
  gboolean estimated = pt_known (value) && is_marked (row, of, metric, row->estimated);
  char text[32] = { stale ? '?' : estimated ? '~' : '\0' };

  g_strlcat (text, pt_format (pt_subjects[of].metrics[metric].unit, value).text, sizeof text);
  /* A cut figure would be a wrong one. It may take the gap before it. */
  pen->x = MAX (0, pen->x - 1);
  if ((int) strlen (text) > pen->end - pen->x)
    g_strlcpy (text, "*", sizeof text);
  pt_pen_right (pen, stale || !pt_known (value) ? PT_STYLE_DIM : style, text);
}

static PtStyle
figure_style (const PtColumn *column, double value)
{
  const PtMetric *metric = &pt_subjects[column->of].metrics[column->metric];

  if (value == 0 || (metric->unit == PT_UNIT_PERCENT && value < 0.05) ||
      (metric->unit == PT_UNIT_MS && fabs (value) < 0.1))
    return PT_STYLE_DIM;
  if (metric == &pt_block_metrics[PT_BLOCK_DROPPED_PER_S] ||
      metric == &pt_device_metrics[PT_DEVICE_THROTTLE_STEP])
    return PT_STYLE_BAD;
  return PT_STYLE_PLAIN;
}

/* Rows that are not whole blocks would otherwise be mostly dashes. */
static gboolean
is_sparse (const PtRow *row)
{
  return row->kind != PT_ROW_THREAD && (row->kind != PT_ROW_BLOCK || row->n_inside > 0);
}

void
pt_cell_draw (PtPen *pen, const PtSpot *spot)
{
  const PtColumn *column = spot->column;

  if (column->draw) {
    column->draw (pen, spot);
  } else if (column->text) {
    const char *text = column->text (spot->row);

    pt_pen_name (pen, PT_STYLE_DIM, text ? text : "");
  } else {
    double value = pt_column_value (column, spot->row);

    PtStyle style = figure_style (column, value);
    gboolean is_open_bin = spot->row->n_inside > 0 && !spot->row->is_folded;

    /* An open bin's own CPU is nil, and would read as that of all it holds. */
    if (pt_known (value) ? !(is_open_bin && style == PT_STYLE_DIM) : !is_sparse (spot->row))
      pt_cell_figure (pen, style, spot->row, column->of, pt_column_metric (column, spot->row));
  }
}

static gunichar
branch_line (char letter, gboolean goes_on)
{
  if (letter == '+')
    return goes_on ? L'│' : L'├';
  if (letter == 'L')
    return goes_on ? ' ' : L'└';
  return letter == '|' ? L'│' : ' ';
}

static PtStyle
name_style (const PtRow *row)
{
  if (row->at_fault)
    return PT_STYLE_BAD;
  if (row->kind == PT_ROW_PROCESS || row->n_inside > 0)
    return PT_STYLE_BOLD;
  if (row->kind == PT_ROW_UNATTRIBUTED || row->kind == PT_ROW_INPUT ||
      (row->kind == PT_ROW_BLOCK && g_strcmp0 (row->block->state, "gone") == 0))
    return PT_STYLE_DIM;
  return PT_STYLE_PLAIN;
}

void
pt_cell_name (PtPen *pen, const PtSpot *spot)
{
  const PtRow *row = spot->row;
  gboolean is_input = row->kind == PT_ROW_INPUT;
  const char *branch = row->branch && spot->nested ? row->branch : "";
  /* A deep branch gives way to its name. */
  int step =
      2 * (int) strlen (branch) + MIN (pt_text_width (row->name), 12) > pen->end - pen->x ? 1 : 2;

  for (; *branch; branch++) {
    PtPen level = pt_pen_take (pen, step);

    pt_pen_put (&level, PT_STYLE_DIM, branch_line (*branch, is_input));
  }
  if (row->n_inside > 0)
    pt_pen_text (pen, PT_STYLE_ACCENT, row->is_folded ? "▸ " : "▾ ");
  if (is_input)
    pt_pen_text (pen, PT_STYLE_DIM, " ← ");
  const char *arrow = row->kind == PT_ROW_LINK ? strstr (row->name, " → ") : NULL;
  g_autofree char *from = arrow ? g_strndup (row->name, arrow - row->name) : NULL;

  /* Both ends of a link give way alike. */
  if (arrow && pt_text_width (row->name) > pen->end - pen->x) {
    int room = pen->end - pen->x - 3, rest = pt_text_width (arrow) - 3;
    PtPen start = pt_pen_take (pen, MIN (pt_text_width (from), MAX (room / 2, room - rest)));

    pt_pen_name (&start, name_style (row), from);
    pt_pen_name (pen, name_style (row), arrow);
  } else {
    pt_pen_name (pen, name_style (row), row->name);
  }
}

void
pt_cell_id (PtPen *pen, const PtSpot *spot)
{
  double id = pt_column_value (spot->column, spot->row);
  char text[16];

  if (pt_known (id) && g_snprintf (text, sizeof text, "%.0f", id) <= pen->end - pen->x)
    pt_pen_right (pen, PT_STYLE_DIM, text);
}

void
pt_cell_history (PtPen *pen, const PtSpot *spot)
{
  float values[PT_SERIES_LENGTH];
  PtTrack track = spot->column->track;
  int count = CLAMP (pen->end - pen->x, 0, PT_SERIES_LENGTH);
  const float *shown = values + PT_SERIES_LENGTH - count;

  if ((spot->row->n_inside > 0 && !spot->row->is_folded) ||
      !pt_series_get (spot->series, spot->row, track, values))
    return;
  double full = pt_track (spot->row, track).full, most = 0;

  if (track == PT_TRACK_LOAD && !spot->row->device)
    full = MAX (spot->largest, LEAST_CPU_SCALE_PCT);

  double top = pt_chart_top (shown, count, full);

  for (int i = 0; i < count; i++)
    most = fmax (most, shown[i]);
  pt_chart_columns (pen, most < top / 12 ? PT_STYLE_DIM : PT_STYLE_ACCENT, shown, count, top, 0, 1);
}

static void
draw_bar (PtPen *pen, const PtSpot *spot, PtStyle style, double share)
{
  const PtColumn *column = spot->column;
  gboolean stale =
      !column->value && is_marked (spot->row, column->of, column->metric, spot->row->stale);

  pt_chart_bar (pen, stale ? PT_STYLE_DIM : style, share);
}

void
pt_cell_gauge (PtPen *pen, const PtSpot *spot)
{
  double share = pt_column_value (spot->column, spot->row) / 100;

  /* A full queue is often as it should be; the verdict says when it is not. */
  draw_bar (pen, spot, share >= 0.9 ? PT_STYLE_WARN : PT_STYLE_GOOD, share < 0.005 ? 0 : share);
}

void
pt_cell_share (PtPen *pen, const PtSpot *spot)
{
  double share = pt_column_value (spot->column, spot->row) / MAX (spot->largest, 1e-9);

  draw_bar (pen, spot, PT_STYLE_GOOD, share < 0.01 ? 0 : share);
}

void
pt_cell_queue (PtPen *pen, const PtSpot *spot)
{
  const PtRow *row = spot->row;
  double fill = pt_row_value (row, PT_OF_BLOCK, PT_BLOCK_QUEUE_FILL_PCT);
  double queued = pt_row_value (row, PT_OF_BLOCK, PT_BLOCK_QUEUE_BUFFERS);
  double limit = pt_row_value (row, PT_OF_BLOCK, PT_BLOCK_QUEUE_MAX_BUFFERS);
  PtPen bar = pt_pen_take (pen, MAX (0, pen->end - pen->x - QUEUE_TEXT_WIDTH));
  PtMetricSet bits =
      PT_METRIC_BIT (PT_BLOCK_QUEUE_FILL_PCT) | PT_METRIC_BIT (PT_BLOCK_QUEUE_BUFFERS);
  const char *mark = row->stale & bits ? "?" : row->estimated & bits ? "~" : "";
  /* The count against its limit would mislead where bytes or time bind. */
  gboolean count_binds = limit > 0 && fabs (100 * queued / limit - fill) < 5;
  char text[64];
  int length = g_snprintf (text, sizeof text, "%s%.0f/%.0f", mark, queued, limit);

  if (pt_known (fill) && (!count_binds || length >= QUEUE_TEXT_WIDTH))
    length = g_snprintf (text, sizeof text, "%s%.0f%%", mark, fill);
  else if (!pt_known (fill))
    length = g_snprintf (text, sizeof text, "%s%s", mark, pt_format (PT_UNIT_COUNT, queued).text);
  pt_cell_gauge (&bar, spot);
  if ((pt_known (fill) || pt_known (queued)) && length <= pen->end - pen->x)
    pt_pen_right (pen, row->stale & bits ? PT_STYLE_DIM : PT_STYLE_PLAIN, text);
}
