/* The pipeline as a picture. */
#pragma once

#include "export/render.h"
#include "model/snapshot.h"

/* Dot text for the blocks, links and findings of @snapshot. Fails if it has no blocks. */
char *pt_graph_dot (const PtSnapshot *snapshot, GError **error);

/* pt_filename_create_dated() for a picture of @snapshot: SVG, or dot in a build without Graphviz.
 */
char *pt_graph_create_file (const PtSnapshot *snapshot, GError **error);

/* Draws @snapshot into such a file. Returns FALSE if that cannot begin; otherwise as
 * pt_render_async(). */
gboolean pt_graph_save_async (const PtSnapshot *snapshot, PtRenderDone done, gpointer data,
                              GError **error);
