/* What `doctor` finds, feature by feature. Where it can, it tries the real thing. */
#pragma once

#include <glib.h>

typedef enum {
  PT_HEALTH_WORKS,
  PT_HEALTH_LIMITED, /* the text names the remedy, as for the next */
  PT_HEALTH_FAILS,
  PT_HEALTH_ABSENT, /* this machine has no such thing */
} PtHealth;

typedef struct PtCheckup PtCheckup;

/* Prints one result at once. */
void pt_checkup_tell (PtCheckup *checkup, const char *feature, PtHealth health, const char *format,
                      ...) G_GNUC_PRINTF (4, 5);

/* GStreamer, and each way in which the tracer gets into a process. */
void pt_checkup_gstreamer (PtCheckup *checkup);
/* Permissions, the kernel, the optional libraries, GNU Radio and the terminal. */
void pt_checkup_system (PtCheckup *checkup);
/* Sensors and accelerators. */
void pt_checkup_board (PtCheckup *checkup);
