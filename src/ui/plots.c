#include "ui/plots.h"

#include "model/format.h"
#include "ui/chart.h"

#define LEAST_WIDTH 24
#define GAP 2
#define HISTOGRAM_BARS 8

static void
draw_history (const PtSheet *sheet, PtRect area, PtTracked tracked, const float *values)
{
  int count = CLAMP (area.width - 1, 0, PT_SERIES_LENGTH);
  const float *shown = values + PT_SERIES_LENGTH - count;
  double top = pt_chart_top (shown, count, tracked.full);

  for (int line = 0; line < area.height; line++) {
    PtPen pen = pt_sheet_pen (sheet, area.y + line);

    pen.x = area.x;
    pen.end = MIN (pen.end, area.x + 1 + count);
    if (line > 0) {
      pt_pen_put (&pen, PT_STYLE_DIM, L'│');
      pt_chart_columns (&pen, PT_STYLE_ACCENT, shown, count, top, line - 1, area.height - 1);
      continue;
    }

    g_autofree char *scale =
        g_strconcat (" top ", pt_format (tracked.metric->unit, top).text, NULL);

    pt_pen_printf (&pen, PT_STYLE_BOLD, "%s", tracked.metric->title);
    if (pt_text_width (scale) <= pen.end - pen.x)
      pt_pen_right (&pen, PT_STYLE_DIM, scale);
  }
}

void
pt_plots_write_history (PtSheet *sheet, const PtSeries *series, const PtRow *row)
{
  float values[PT_N_TRACKS][PT_SERIES_LENGTH];
  PtTracked tracked[PT_N_TRACKS];
  int count = 0;

  for (int track = 0; track < PT_N_TRACKS; track++) {
    tracked[count] = pt_track (row, track);
    count += tracked[count].metric && pt_series_get (series, row, track, values[count]);
  }
  if (count == 0)
    return;

  int fit = MAX (1, (sheet->area.width + GAP) / (LEAST_WIDTH + GAP));
  /* Four go in one row sooner than in two. */
  int columns = count == 4 && fit == 3 ? 4 : MIN (count, fit),
      rows = (count + columns - 1) / columns;
  PtRect all = { sheet->area.x, sheet->count, sheet->area.width,
                 rows * CLAMP (sheet->area.height / 4 + 1, 3, 9) };

  for (int i = 0; i < count; i++)
    draw_history (sheet, pt_layout_cell (all, columns, rows, GAP, i), tracked[i], values[i]);
  sheet->count += all.height + 1;
}

typedef struct {
  double least_ms, most_ms, count;
} Bar;

static void
write_bar (PtSheet *sheet, const Bar *bar, double largest, double total)
{
  PtPen pen = pt_sheet_line (sheet), range = pt_pen_take (&pen, 17), share = pt_pen_take (&pen, 7);
  PtFormatted least = pt_format (PT_UNIT_MS, bar->least_ms);
  PtFormatted most = pt_format (PT_UNIT_MS, bar->most_ms);
  g_autofree char *span = g_str_equal (least.text, most.text)
                              ? g_strdup_printf ("%s ms", least.text)
                              : g_strdup_printf ("%s-%s ms", least.text, most.text);
  g_autofree char *percent =
      g_strconcat (pt_format (PT_UNIT_PERCENT, 100 * bar->count / total).text, "%", NULL);

  pt_pen_right (&range, PT_STYLE_PLAIN, span);
  pt_pen_right (&share, PT_STYLE_DIM, percent);
  pen.x++;
  pen.end = MIN (pen.end, pen.x + 50);
  pt_chart_bar (&pen, PT_STYLE_GOOD, bar->count / largest);
}

void
pt_plots_write_histogram (PtSheet *sheet, const char *title, const PtHistogram *histogram)
{
  if (!histogram || histogram->len == 0)
    return;

  Bar bars[HISTOGRAM_BARS] = { 0 };
  double low = log (MAX (g_array_index (histogram, PtBucket, 0).mean_ms, 1e-6));
  double high = log (MAX (g_array_index (histogram, PtBucket, histogram->len - 1).mean_ms, 1e-6));
  double total = 0, largest = 0;

  PT_EACH (PtBucket, bucket, histogram) {
    double place = high > low ? (log (MAX (bucket->mean_ms, 1e-6)) - low) / (high - low) : 0;
    Bar *bar = &bars[(int) CLAMP (place * HISTOGRAM_BARS, 0, HISTOGRAM_BARS - 1)];

    bar->least_ms = bar->count > 0 ? bar->least_ms : bucket->mean_ms;
    bar->most_ms = bucket->mean_ms;
    bar->count += bucket->count;
    total += bucket->count;
    largest = MAX (largest, bar->count);
  }
  pt_sheet_title (sheet, title);
  for (int i = 0; i < HISTOGRAM_BARS; i++) {
    if (bars[i].count > 0)
      write_bar (sheet, &bars[i], largest, total);
  }
}
