#include "model/format.h"

static PtFormatted
spell (double value, const char *digits, const char *suffix)
{
  PtFormatted out;

  g_ascii_formatd (out.text, sizeof out.text, digits, value);
  if (out.text[0] == '-' && g_ascii_strtod (out.text, NULL) == 0) /* not "-0.0" */
    g_ascii_formatd (out.text, sizeof out.text, digits, 0);
  g_strlcat (out.text, suffix, sizeof out.text);
  return out;
}

static const char *
three_digits (double value)
{
  return fabs (value) < 9.995 ? "%.2f" : fabs (value) < 99.95 ? "%.1f" : "%.0f";
}

/* Three significant digits, and the suffix that @step leads to. */
static PtFormatted
scaled (double value, double step, const char *const *suffix)
{
  double whole = value;

  while (fabs (value) >= 999.5 && suffix[1]) {
    value /= step;
    suffix++;
  }
  return fabs (value) < 9999.5 ? spell (value, three_digits (value), *suffix)
                               : spell (whole, "%.0e", "");
}

PtFormatted
pt_format (PtUnit unit, double value)
{
  static const char *const decimal[] = { "", "k", "M", "G", "T", "P", NULL };
  static const char *const binary[] = { "", "K", "M", "G", "T", "P", NULL };
  static const char *const times[] = { "ns", "us", "ms", "s", "ks", "Ms", NULL };
  double size = fabs (value);

  if (!isfinite (value))
    return (PtFormatted){ "-" };

  switch (unit) {
  case PT_UNIT_BYTES_PER_S:
    return value == 0 ? (PtFormatted){ "0" } : scaled (8 * value, 1000, decimal);
  case PT_UNIT_NS:
    return scaled (value, 1000, times);
  case PT_UNIT_BYTES:
    return size < 999.5 ? spell (value, "%.0f", "") : scaled (value, 1024, binary);
  case PT_UNIT_PER_S:
    if (size < 999.95)
      return spell (value, size > 0 && size < 0.995 ? "%.2f" : "%.1f", "");
    return scaled (value, 1000, decimal);
  case PT_UNIT_MS:
    if (size < 99999.5)
      return spell (value, size < 0.9995 ? "%.3f" : three_digits (value), "");
    break;
  case PT_UNIT_PERCENT:
  case PT_UNIT_S:
    if (size < 9999.95)
      return spell (value, "%.1f", "");
    break;
  case PT_UNIT_COUNT:
  case PT_UNIT_MHZ:
  case PT_UNIT_CELSIUS:
    if (size < 99999.5)
      return spell (value, "%.0f", "");
    break;
  }
  return scaled (value, 1000, decimal);
}
