/* Finds the pipelines that were running before the tracer came. GStreamer keeps no list of them. */
#pragma once

#include <glib.h>

/* The top-level elements that are not in the NULL state, each with a reference. Not for the main
 * thread. */
GList *pt_search_pipelines (void);
