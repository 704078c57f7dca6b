/* What `doctor` tells of Vivante's galcore driver. */
#pragma once

#include <glib.h>

typedef struct {
  char version[32];    /* empty if it cannot be read */
  double gpu_profiler; /* module parameters; unknown where the driver has none */
  double power_management;
} PtVivanteDriver;

/* FALSE if the driver is not loaded. */
gboolean pt_vivante_describe (PtVivanteDriver *driver);
