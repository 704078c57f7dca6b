/* Temperatures, which the kernel gives in thousandths of a degree. */
#include "collectors/board/formats.h"

#include <string.h>

/* Absent and powered-down sensors give values such as -256 and -274. */
static double
celsius (const char *text)
{
  double value = pt_board_number (text, NULL) / 1e3;

  return value > -100 && value < 250 ? value : PT_UNKNOWN;
}

/* Passive trips slow the chip down; active ones only start a fan. */
static double
first_passive_trip_c (PtProbe *probe, const char *path)
{
  double lowest = PT_UNKNOWN;

  for (int i = 0;; i++) {
    const char *trip = pt_probe_printf (probe, "%s/trip_point_%d", path, i);
    const char *type = pt_probe_constant (probe, pt_probe_printf (probe, "%s_type", trip), NULL);

    if (!*type)
      return lowest;
    if (strcmp (type, "passive") != 0)
      continue;

    double trip_c =
        celsius (pt_probe_constant (probe, pt_probe_printf (probe, "%s_temp", trip), NULL));

    if (trip_c > 0)
      lowest = fmin (lowest, trip_c);
  }
}

void
pt_thermal_read_zone (PtProbe *probe, const char *path)
{
  const char *type = pt_probe_constant (probe, path, "type");

  if (!*type)
    return;

  PtDevice *row = pt_probe_add (probe, PT_DEVICE_THERMAL, 0, type);

  row->v[PT_DEVICE_TEMP_C] = celsius (pt_probe_text (probe, path, "temp"));
  row->v[PT_DEVICE_TRIP_C] = first_passive_trip_c (probe, path);
}

/* AMD's processors have no zone. Other hwmon sensors repeat a zone, or wake a disk. */
void
pt_thermal_read_k10temp (PtProbe *probe, const char *path)
{
  pt_probe_add (probe, PT_DEVICE_THERMAL, 0, "k10temp")->v[PT_DEVICE_TEMP_C] =
      celsius (pt_probe_text (probe, path, "temp1_input"));
}
