#include "ui/chart.h"

#include "model/metrics.h"

/* Only nothing gives no step, and only all gives every step. */
static int
steps_of (double share, int steps)
{
  if (!(share > 0) || steps < 1)
    return 0;
  if (share >= 0.995 || steps == 1)
    return steps;

  int rounded = (int) lround (share * steps);

  return CLAMP (rounded, 1, steps - 1);
}

void
pt_chart_bar (PtPen *pen, PtStyle style, double share)
{
  int filled = steps_of (share, pen->end - pen->x);

  for (int i = 0; pt_known (share) && pen->x < pen->end; i++)
    pt_pen_put (pen, i < filled ? style : PT_STYLE_DIM, i < filled ? L'█' : L'░');
}

void
pt_chart_meter (PtPen *pen, double share, const char *text)
{
  pt_pen_put (pen, PT_STYLE_BOLD, '[');

  PtPen bar = pt_pen_take (pen, MAX (0, pen->end - pen->x - 1)), figure = bar;

  for (int i = steps_of (share, bar.end - bar.x); i > 0; i--)
    pt_pen_put (&bar, pt_chart_heat (share), '|');
  if (pt_text_width (text) <= figure.end - figure.x)
    pt_pen_right (&figure, PT_STYLE_PLAIN, text);
  pt_pen_put (pen, PT_STYLE_BOLD, ']');
}

void
pt_chart_columns (PtPen *pen, PtStyle style, const float *values, int count, double top, int line,
                  int height)
{
  for (int i = count - (pen->end - pen->x); i < count; i++) {
    int eighths = 0;

    if (i >= 0 && isfinite (values[i])) {
      double share = top > 0 ? CLAMP (values[i] / top, 0, 1) : 0;

      /* It stops short of the top, so that the charts of a table stay apart. */
      eighths = 1 + (int) lround (share * (8 * height - 2)) - 8 * (height - 1 - line);
    }
    pt_pen_put (pen, style, eighths > 0 ? L'▁' + MIN (eighths, 8) - 1 : ' ');
  }
}

double
pt_chart_top (const float *values, int count, double least)
{
  static const double rounds[] = { 1, 1.5, 2, 3, 4, 6, 8 };
  double most = least;

  for (int i = 0; i < count; i++)
    most = isfinite (values[i]) && values[i] > most ? values[i] : most;
  if (!(most > 0))
    return 1;

  double scale = pow (10, floor (log10 (most)));

  /* The slack keeps a steady 30/s, read as 30.01, from changing the scale. */
  for (gsize i = 0; i < G_N_ELEMENTS (rounds); i++) {
    if (most <= 1.02 * rounds[i] * scale)
      return rounds[i] * scale;
  }
  return 10 * scale;
}

PtStyle
pt_chart_heat (double share)
{
  return share >= 0.9 ? PT_STYLE_BAD : share >= 0.7 ? PT_STYLE_WARN : PT_STYLE_GOOD;
}
