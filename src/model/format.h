/* Spells values for people: on the screen, in text tables, in graphs and in findings. */
#pragma once

#include "model/metrics.h"

typedef struct {
  char text[24];
} PtFormatted;

/* ASCII of at most 7 characters, in any locale: "30.0", "960k", "0.012", "312M". Unknown is "-".
 * Bytes per second are spelled as bits per second; nanoseconds carry their unit ("1.20ms"). */
PtFormatted pt_format (PtUnit unit, double value);
