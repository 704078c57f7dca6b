/* Loads the tracer into a running process. */
#pragma once

#include <glib.h>

/* Returns once the feed of @pid exists and lists its pipelines. A refusal names its remedy and
 * leaves the process untouched. */
gboolean pt_attach (int pid, GError **error);
