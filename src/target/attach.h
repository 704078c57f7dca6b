/* Loads the tracer into a running process. */
#pragma once

#include <glib.h>

/* Returns once the feed of @pid exists and lists its pipelines. A refusal names its remedy and
 * leaves the process untouched. */
gboolean pt_attach (int pid, GError **error);

/* The same, with the tracer in the file @library rather than the one that came with pipetop. */
gboolean pt_attach_library (int pid, const char *library, GError **error);
