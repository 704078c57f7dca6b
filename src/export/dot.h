/* What the pipeline's graph and the profile's share of the dot language. */
#pragma once

#include <glib.h>

/* Appends @text for use between dot's double quotes, so that it is drawn as it is. A newline breaks
 * the line. */
void pt_dot_append_quoted (GString *dot, const char *text);

/* A fill colour for a @heat from 0 (white) to 1 (red), on which black text reads well. */
const char *pt_dot_heat_colour (double heat);
