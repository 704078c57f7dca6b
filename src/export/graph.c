#include "export/graph.h"

#include "config.h"
#include "export/dot.h"
#include "export/filename.h"
#include "export/graph_label.h"
#include "model/error.h"
#include "model/flow.h"

#include <unistd.h>

#define ALARM_COLOUR "\"#b00020\""
/* A chain of up to this many blocks is drawn in one row. */
#define LONGEST_ROW 12

/* What the drawing needs to know of a block besides its figures. */
typedef struct {
  guint position; /* in reading order */
  guint step;     /* how many blocks come before it on the longest way from a source */
  guint n_inputs;
  guint n_outputs;
  const char *caps; /* of one of its inputs */
  gboolean has_finding;
  gboolean has_children;
} Place;

typedef struct {
  const PtSnapshot *snapshot;
  GString *dot;
  Place *places; /* one for each block */
  guint row_length;
} Drawing;

static Place *
place_of (const Drawing *drawing, PtBlockId id)
{
  const PtBlock *block = pt_snapshot_find_block (drawing->snapshot, id);

  return block ? &drawing->places[pt_snapshot_block_place (drawing->snapshot, block)] : NULL;
}

static int
compare_link_starts (gconstpointer a, gconstpointer b, gpointer drawing)
{
  return (int) place_of (drawing, (*(const PtLink *const *) a)->from)->position -
         (int) place_of (drawing, (*(const PtLink *const *) b)->from)->position;
}

/* Fills in the places, and returns the links that can be drawn, in reading order. */
static GPtrArray *
place_blocks (Drawing *drawing, const GArray *rows)
{
  GPtrArray *links = g_ptr_array_new ();
  guint position = 0, steps = 0;

  PT_EACH (PtFlowRow, row, rows) {
    place_of (drawing, row->block->id)->position = position++;
    place_of (drawing, row->block->id)->has_children =
        position < rows->len && row[1].depth > row->depth;
  }
  PT_EACH (PtFinding, finding, drawing->snapshot->findings) {
    if (place_of (drawing, finding->block))
      place_of (drawing, finding->block)->has_finding = TRUE;
  }
  PT_EACH (PtLink, link, drawing->snapshot->links) {
    const Place *from = place_of (drawing, link->from), *to = place_of (drawing, link->to);

    if (from && to && !from->has_children && !to->has_children)
      g_ptr_array_add (links, link);
  }
  g_ptr_array_sort_with_data (links, compare_link_starts, drawing);
  for (guint i = 0; i < links->len; i++) {
    const PtLink *link = links->pdata[i];
    Place *from = place_of (drawing, link->from), *to = place_of (drawing, link->to);

    from->n_outputs++;
    to->n_inputs++;
    to->caps = link->caps;
    if (to->position > from->position)
      to->step = MAX (to->step, from->step + 1);
    steps = MAX (steps, to->step);
  }

  /* Rows of equal length, as many as keep the picture about as wide as a screen is. */
  guint longest = MAX (LONGEST_ROW, (guint) (0.8 * sqrt (steps)));

  drawing->row_length = steps / (steps / longest + 1) + 1;
  return links;
}

static void
open_cluster (Drawing *drawing, const PtBlock *bin)
{
  g_autoptr (GString) detail = g_string_new (bin->type);

  if (!bin->parent && drawing->snapshot->processes->len > 1)
    g_string_append_printf (detail, " in process %d", bin->pid);
  if (bin->pending)
    g_string_append_printf (detail, ", going to %s", bin->pending);
  g_string_append_printf (drawing->dot, "subgraph cluster_%u {\ncolor=%s label=<", bin->id,
                          place_of (drawing, bin->id)->has_finding ? ALARM_COLOUR : "\"#a0a8b0\"");
  pt_graph_label_name (drawing->dot, bin->name, detail->str);
  g_string_append (drawing->dot, ">\n");
}

static void
draw_block (Drawing *drawing, const PtBlock *block)
{
  g_string_append_printf (
      drawing->dot, "b%u [fillcolor=\"%s\"%s label=<", block->id,
      pt_dot_heat_colour (sqrt (block->v[PT_BLOCK_CPU_PCT] / 100) - 0.05),
      place_of (drawing, block->id)->has_finding ? " penwidth=3 color=" ALARM_COLOUR : "");
  pt_graph_label_block (drawing->dot, block);
  g_string_append (drawing->dot, ">]\n");
}

static void
draw_blocks (Drawing *drawing, const GArray *rows)
{
  guint open = 0;

  PT_EACH (PtFlowRow, row, rows) {
    for (; open > row->depth; open--)
      g_string_append (drawing->dot, "}\n");
    if (place_of (drawing, row->block->id)->has_children) {
      open_cluster (drawing, row->block);
      open++;
    } else {
      draw_block (drawing, row->block);
    }
  }
  for (; open > 0; open--)
    g_string_append (drawing->dot, "}\n");
}

/* Caps are written where they change. A link that leaves its row is given to Graphviz backwards,
 * which starts the next row at the left and leads the link between the two. */
static void
draw_link (Drawing *drawing, const PtLink *link)
{
  const Place *from = place_of (drawing, link->from), *to = place_of (drawing, link->to);
  guint length = drawing->row_length;
  int columns_back = (int) (from->step % length) - (int) (to->step % length);

  if (from->step / length >= to->step / length)
    g_string_append_printf (drawing->dot, "b%u -> b%u [", link->from, link->to);
  else if (columns_back > 0)
    g_string_append_printf (drawing->dot, "b%u -> b%u [dir=back minlen=%d ", link->to, link->from,
                            columns_back);
  else
    g_string_append_printf (drawing->dot, "b%u -> b%u [constraint=false ", link->from, link->to);
  g_string_append (drawing->dot, link->message ? "style=dashed label=<" : "label=<");
  pt_graph_label_link (drawing->dot, link,
                       from->n_inputs != 1 || g_strcmp0 (from->caps, link->caps) != 0,
                       from->n_outputs > 1 || to->n_inputs > 1);
  g_string_append (drawing->dot, "> labeltooltip=\"");
  pt_dot_append_quoted (drawing->dot, link->caps ? link->caps : "");
  g_string_append (drawing->dot, "\"]\n");
}

static void
explain_emptiness (const PtSnapshot *snapshot, GError **error)
{
  const char *why = "start the program with \"pipetop graph -- COMMAND\", or add --attach";

  PT_EACH (PtProcess, process, snapshot->processes) {
    if (process->note)
      why = process->note;
    else if (process->traced)
      why = "the program has no pipeline now";
  }
  pt_fail (error, "There are no blocks to draw: %s", why);
}

char *
pt_graph_dot (const PtSnapshot *snapshot, GError **error)
{
  if (snapshot->blocks->len == 0) {
    explain_emptiness (snapshot, error);
    return NULL;
  }

  g_autofree Place *places = g_new0 (Place, snapshot->blocks->len);
  Drawing drawing = { snapshot, g_string_new (NULL), places, 0 };
  g_autoptr (GArray) rows = pt_flow_order (snapshot);
  g_autoptr (GPtrArray) links = place_blocks (&drawing, rows);

  g_string_append (drawing.dot,
                   "digraph pipeline {\n"
                   "graph [rankdir=LR ranksep=0.15 nodesep=0.2 pad=0.15 fontname=sans fontsize=12"
                   " labelloc=t labeljust=l style=rounded]\n"
                   "node [shape=box style=\"rounded,filled\" color=\"#505860\" fontname=sans"
                   " fontsize=11 margin=0.07]\n"
                   "edge [color=\"#505860\" arrowsize=0.7 fontname=sans fontsize=10]\n");
  draw_blocks (&drawing, rows);
  for (guint i = 0; i < links->len; i++)
    draw_link (&drawing, links->pdata[i]);
  g_string_append (drawing.dot, "label=<");
  pt_graph_label_title (drawing.dot, snapshot);
  g_string_append (drawing.dot, ">\n}\n");
  return g_string_free (drawing.dot, FALSE);
}

char *
pt_graph_create_file (const PtSnapshot *snapshot, GError **error)
{
  const GArray *processes = snapshot->processes;

  return pt_filename_create_dated (processes->len ? g_array_index (processes, PtProcess, 0).name
                                                  : NULL,
                                   PT_HAVE_GRAPHVIZ ? ".svg" : ".dot", error);
}

typedef struct {
  PtRenderDone done;
  gpointer data;
} Caller;

static void
on_saved (const char *path, const GError *error, gpointer data)
{
  g_autofree Caller *caller = data;

  if (error)
    unlink (path);
  caller->done (path, error, caller->data);
}

gboolean
pt_graph_save_async (const PtSnapshot *snapshot, PtRenderDone done, gpointer data, GError **error)
{
  g_autofree char *dot = pt_graph_dot (snapshot, error);
  g_autofree char *path = dot ? pt_graph_create_file (snapshot, error) : NULL;

  if (!path)
    return FALSE;

  Caller *caller = g_new (Caller, 1);

  *caller = (Caller){ done, data };
  pt_render_async (dot, path, on_saved, caller);
  return TRUE;
}
