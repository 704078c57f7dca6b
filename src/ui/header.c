#include "ui/header.h"

#include "model/findings/findings.h"
#include "ui/browse.h"
#include "ui/chart.h"
#include "ui/strip.h"
#include "ui/words.h"

#include <string.h>

static void
add_process (PtUi *ui, PtStrip *strip, const PtProcess *process)
{
  const char *state = ui->status.live && ui->status.has_ended ? "ended" : process->state;
  const double *v = process->v;

  pt_strip_add (strip, 100, PT_STYLE_BOLD, process->pid > 0 ? "%s (%d)" : "%s", process->name,
                process->pid);
  if (state)
    pt_strip_add (strip, 90, strcmp (state, "PLAYING") == 0 ? PT_STYLE_GOOD : PT_STYLE_WARN, "%s",
                  state);
  if (ui->status.live && pt_known (v[PT_PROCESS_UPTIME_S]))
    pt_strip_add (strip, 50, PT_STYLE_PLAIN, "%s", pt_words_clock (v[PT_PROCESS_UPTIME_S]).text);
  if (ui->status.live && (process->traced || process->kind != PT_KIND_OTHER))
    pt_strip_add (strip, 30, PT_STYLE_DIM, process->traced ? "traced" : "not traced");
  if (pt_known (v[PT_PROCESS_CPU_PCT]))
    pt_strip_add (strip, 80, PT_STYLE_PLAIN, "CPU %s%%",
                  pt_format (PT_UNIT_PERCENT, v[PT_PROCESS_CPU_PCT]).text);
  if (pt_known (v[PT_PROCESS_RSS_BYTES]))
    pt_strip_add (strip, 25, PT_STYLE_PLAIN, "RES %s",
                  pt_format (PT_UNIT_BYTES, v[PT_PROCESS_RSS_BYTES]).text);
}

static void
add_heat (PtStrip *strip, const PtSnapshot *snapshot)
{
  double hottest = PT_UNKNOWN, share = 0;
  gboolean throttled = FALSE;

  PT_EACH (PtDevice, device, snapshot->devices) {
    hottest = fmax (hottest, device->v[PT_DEVICE_TEMP_C]);
    share = fmax (share, device->v[PT_DEVICE_TEMP_C] / device->v[PT_DEVICE_TRIP_C]);
    throttled |= device->v[PT_DEVICE_THROTTLE_STEP] > 0;
  }
  if (throttled)
    pt_strip_add (strip, 70, PT_STYLE_BAD, "throttled");
  if (pt_known (hottest))
    pt_strip_add (strip, 60,
                  share >= 1     ? PT_STYLE_BAD
                  : share >= 0.9 ? PT_STYLE_WARN
                                 : PT_STYLE_PLAIN,
                  "%s°C", pt_format (PT_UNIT_CELSIUS, hottest).text);
}

static void
draw_title (PtUi *ui, PtCanvas *canvas, PtRect line)
{
  const PtSnapshot *snapshot = ui->rows->snapshot;
  const PtProcess *process = pt_ui_current_process (ui);
  PtStrip strip;

  strip.count = 0;
  if (process)
    add_process (ui, &strip, process);
  else
    pt_strip_add (&strip, 100, PT_STYLE_BOLD, "pipetop");
  strip.n_left = strip.count;
  if (ui->status.recording)
    pt_strip_add (&strip, 96, PT_STYLE_BAD, "REC");
  if (ui->status.tracing)
    pt_strip_add (&strip, 95, PT_STYLE_BAD, "TIMELINE");
  if (ui->paused)
    pt_strip_add (&strip, 98, PT_STYLE_SELECTED, ui->status.can_seek ? " paused " : " frozen ");
  else if (ui->speed != 1)
    pt_strip_add (&strip, 92, PT_STYLE_WARN, "x%g", ui->speed);
  if (!ui->status.live)
    pt_strip_add (&strip, 94, PT_STYLE_ACCENT, "replay %s%s%s",
                  pt_words_clock (snapshot->time_s).text, pt_known (ui->status.end_s) ? "/" : "",
                  pt_known (ui->status.end_s) ? pt_words_clock (ui->status.end_s).text : "");
  add_heat (&strip, snapshot);
  if (ui->status.live && pt_known (snapshot->monitor_cpu_pct))
    pt_strip_add (&strip, 20, PT_STYLE_DIM, "pipetop %s%%",
                  pt_format (PT_UNIT_PERCENT, snapshot->monitor_cpu_pct).text);
  pt_strip_draw (&strip, ui, canvas, line);
}

static gboolean
has_meter (const PtDevice *device)
{
  switch (device->kind) {
  case PT_DEVICE_CORE:
    return TRUE;
  case PT_DEVICE_MEMORY:
    return device->v[PT_DEVICE_TOTAL_BYTES] > 0;
  case PT_DEVICE_ACCELERATOR:
    return device->pid == 0 && pt_known (device->v[PT_DEVICE_LOAD_PCT]);
  default:
    return FALSE;
  }
}

int
pt_header_count_meters (const PtSnapshot *snapshot)
{
  int count = 0;

  PT_EACH (PtDevice, device, snapshot->devices)
    count += has_meter (device);
  return count;
}

static void
spell_load (char *text, gsize size, double percent, gboolean stale)
{
  g_snprintf (text, size, "%s%s%s", stale ? "?" : "", pt_format (PT_UNIT_COUNT, percent).text,
              pt_known (percent) ? "%" : "");
}

static void
draw_meter (PtPen pen, const PtDevice *device)
{
  const double *v = device->v;
  gboolean memory = device->kind == PT_DEVICE_MEMORY;
  const char *name = device->name;
  char text[64];

  if (device->kind == PT_DEVICE_CORE && g_str_has_prefix (name, "cpu"))
    name += strlen ("cpu");
  if (memory)
    g_snprintf (text, sizeof text, "%s/%s", pt_format (PT_UNIT_BYTES, v[PT_DEVICE_USED_BYTES]).text,
                pt_format (PT_UNIT_BYTES, v[PT_DEVICE_TOTAL_BYTES]).text);
  else
    spell_load (text, sizeof text, v[PT_DEVICE_LOAD_PCT],
                (device->stale & PT_METRIC_BIT (PT_DEVICE_LOAD_PCT)) != 0);

  PtPen label = pt_pen_take (&pen, MIN (pt_text_width (name), (pen.end - pen.x) / 2));

  pt_pen_name (&label, PT_STYLE_ACCENT, name);
  pt_chart_meter (&pen,
                  memory ? v[PT_DEVICE_USED_BYTES] / v[PT_DEVICE_TOTAL_BYTES]
                         : v[PT_DEVICE_LOAD_PCT] / 100,
                  text);
}

/* All cores in one meter: a column each if they fit, else their mean. */
static void
draw_cores (PtPen pen, const PtSnapshot *snapshot, int n_cores)
{
  double sum = 0;
  int n_known = 0;
  char text[32];

  pt_pen_text (&pen, PT_STYLE_ACCENT, "cpu");

  PtPen columns = { pen.canvas, pen.x + 1, pen.y, pen.end };
  gboolean each = n_cores + (int) strlen ("[100%]") <= pen.end - pen.x;

  PT_EACH (PtDevice, device, snapshot->devices) {
    float load = (float) device->v[PT_DEVICE_LOAD_PCT];

    if (device->kind != PT_DEVICE_CORE)
      continue;
    sum += pt_or_zero (load);
    n_known += pt_known (load);
    if (each) {
      PtPen column = pt_pen_take (&columns, 1);

      pt_chart_columns (&column, pt_chart_heat (load / 100), &load, 1, 100, 0, 1);
    }
  }
  spell_load (text, sizeof text, n_known ? sum / n_known : PT_UNKNOWN, FALSE);
  pt_chart_meter (&pen, each || !n_known ? 0 : sum / n_known / 100, text);
}

static PtPen
meter_pen (PtCanvas *canvas, const PtLayout *layout, int index)
{
  PtRect area = { 1, layout->meters.y, layout->meters.width - 2, layout->meters.height };
  PtRect cell = pt_layout_cell (area, layout->meters_per_line, area.height, 1, index);

  return pt_pen_in (canvas, cell, 0);
}

static void
draw_meters (const PtSnapshot *snapshot, PtCanvas *canvas, const PtLayout *layout)
{
  int room = layout->meters_per_line * layout->meters.height, n_cores = 0, index = 0;

  PT_EACH (PtDevice, device, snapshot->devices)
    n_cores += device->kind == PT_DEVICE_CORE;

  gboolean merged = room > 0 && n_cores > 1 && pt_header_count_meters (snapshot) > room;

  if (merged)
    draw_cores (meter_pen (canvas, layout, index++), snapshot, n_cores);
  PT_EACH (PtDevice, device, snapshot->devices) {
    if (index < room && has_meter (device) && !(merged && device->kind == PT_DEVICE_CORE))
      draw_meter (meter_pen (canvas, layout, index++), device);
  }
}

typedef struct {
  const char *mark;
  PtStyle style;
  const char *text;
} Remark;

/* Fills @area with @remarks. Returns FALSE, and leaves @reserve cells free, if they do not fit. */
static gboolean
draw_remarks (PtCanvas *canvas, PtRect area, const Remark *remarks, int count, int reserve)
{
  for (int i = 0, line = 0; i < count; i++) {
    for (const char *text = remarks[i].text; text; line++) {
      PtPen pen = pt_pen_in (canvas, area, line);

      if (line == area.height)
        return FALSE;
      pen.end -= line == area.height - 1 ? reserve : 0;
      pt_pen_text (&pen, remarks[i].style, text == remarks[i].text ? remarks[i].mark : "   ");
      text = pt_pen_words (&pen, remarks[i].style, text);
      if (text && reserve && line == area.height - 1) {
        pen.end++;
        pt_pen_put (&pen, remarks[i].style, L'…');
      }
    }
  }
  return TRUE;
}

static char *
quiet_verdict (PtUi *ui, const PtProcess *process)
{
  if (!ui->measured)
    return g_strdup (ui->status.live ? "Measuring the first interval…"
                                     : "Waiting for the first snapshot…");
  return process && process->traced && ui->rows->blocks->len > 0
             ? pt_findings_all_clear (ui->rows->snapshot)
             : NULL;
}

static void
draw_verdict (PtUi *ui, PtCanvas *canvas, PtRect area)
{
  const GArray *findings = ui->rows->snapshot->findings;
  const PtProcess *process = pt_ui_current_process (ui);
  const char *cure = findings->len > 0 ? g_array_index (findings, PtFinding, 0).cure : NULL;
  g_autofree char *quiet = quiet_verdict (ui, process);
  Remark remarks[6];
  int count = 0;

  for (guint i = 0; i < MIN (findings->len, 3); i++)
    remarks[count++] = (Remark){ " ! ", PT_STYLE_BAD, g_array_index (findings, PtFinding, i).text };
  if (process && process->note)
    remarks[count++] = (Remark){ " * ", PT_STYLE_WARN, process->note };
  gboolean shows_cure = cure && count == 1;

  if (shows_cure)
    remarks[count++] = (Remark){ "   ", PT_STYLE_PLAIN, cure };
  if (count == 0)
    remarks[count++] = (Remark){ " ", PT_STYLE_DIM, quiet };
  pt_ui_add_button (ui, area, pt_browse_page, PT_PAGE_FINDINGS);
  if (draw_remarks (canvas, area, remarks, count, 0) && (shows_cure || !cure))
    return;

  g_autofree char *more = findings->len > 1 ? g_strdup_printf ("%u findings ", findings->len)
                                            : g_strdup (cure ? "Cure " : "More ");
  PtPen pen = pt_pen_in (canvas, area, area.height - 1);

  pt_canvas_fill (canvas, area, ' ', PT_STYLE_PLAIN);
  draw_remarks (canvas, area, remarks, count, (int) strlen (more) + 4);
  pen.x = pen.end - (int) strlen (more) - 2;
  pt_pen_text (&pen, PT_STYLE_ACCENT, "v ");
  pt_pen_text (&pen, PT_STYLE_PLAIN, more);
}

void
pt_header_draw (PtUi *ui, PtCanvas *canvas, const PtLayout *layout)
{
  draw_title (ui, canvas, layout->title);
  draw_meters (ui->rows->snapshot, canvas, layout);
  if (layout->verdict.height > 0)
    draw_verdict (ui, canvas, layout->verdict);
}
