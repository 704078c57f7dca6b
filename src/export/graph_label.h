/* What the graph says on its blocks and links, as dot's HTML-like labels without the outer <>. */
#pragma once

#include "model/snapshot.h"

/* The processes, the time and the findings. */
void pt_graph_label_title (GString *dot, const PtSnapshot *snapshot);
void pt_graph_label_name (GString *dot, const char *name, const char *detail);
void pt_graph_label_block (GString *dot, const PtBlock *block);
/* With @with_caps, the media type and its main fields come before the rate. */
void pt_graph_label_link (GString *dot, const PtLink *link, gboolean with_caps, gboolean with_pads);
