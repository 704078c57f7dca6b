/* What pipetop says on standard error. */
#pragma once

#include <glib.h>

/* Prints one line that starts with "pipetop: ", with whatever is not printable spelled out. */
void pt_message (const char *format, ...) G_GNUC_PRINTF (1, 2);
