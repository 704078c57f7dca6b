#include "export/profile.h"

#include "export/dot.h"
#include "model/format.h"

#include <string.h>

/* A picture stays readable up to about this size. Shares are in percent. */
#define MAX_NODES 60
#define MIN_NODE_SHARE 0.5
#define MIN_EDGE_SHARE 0.2
#define MAX_NAME_LENGTH 60

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  const PtFunction *first = *(const PtFunction *const *) a,
                   *second = *(const PtFunction *const *) b;
  /* Where time is spent matters more than what merely leads there. */
  return pt_compare_falling (first->total_s + 4 * first->self_s,
                             second->total_s + 4 * second->self_s);
}

/* Returns, for each function, whether it is drawn. */
static gboolean *
prune (const PtProfile *profile)
{
  gboolean *drawn = g_new0 (gboolean, profile->functions->len);
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  PT_EACH (PtFunction, function, profile->functions) {
    if (!(pt_profile_share (profile, function->total_s) < MIN_NODE_SHARE))
      g_ptr_array_add (order, function);
  }
  g_ptr_array_sort (order, compare_weights);
  for (guint i = 0; i < MIN (order->len, MAX_NODES); i++)
    drawn[(PtFunction *) order->pdata[i] - pt_profile_function (profile, 0)] = TRUE;
  return drawn;
}

static void
append_calls (GString *dot, double calls)
{
  if (pt_known (calls))
    g_string_append_printf (dot, "\\n%.0f call%s", calls, calls == 1 ? "" : "s");
}

static void
append_node (GString *dot, const PtProfile *profile, guint place)
{
  const PtFunction *function = pt_profile_function (profile, place);
  g_autofree char *name = g_utf8_substring (
      function->name, 0, MIN (g_utf8_strlen (function->name, -1), MAX_NAME_LENGTH));
  double self = pt_profile_share (profile, function->self_s);
  double total = pt_profile_share (profile, function->total_s);
  double hottest_s = g_array_index (profile->functions, PtFunction, 0).self_s;

  g_string_append_printf (dot, "  f%u [label=\"", place);
  pt_dot_append_quoted (dot, name);
  g_string_append (dot, strcmp (name, function->name) == 0 ? "\\n" : "...\\n");
  if (pt_function_needs_library (function)) {
    pt_dot_append_quoted (dot, function->library);
    g_string_append (dot, "\\n");
  }
  g_string_append_printf (dot, "%s%% self, %s%% total", pt_format (PT_UNIT_PERCENT, self).text,
                          pt_format (PT_UNIT_PERCENT, total).text);
  append_calls (dot, function->calls);
  g_string_append (dot, "\", tooltip=\"");
  pt_dot_append_quoted (dot, function->name);
  g_string_append_printf (
      dot, "\", fillcolor=\"%s\"];\n",
      pt_dot_heat_colour (hottest_s > 0 ? MAX (function->self_s / hottest_s, total / 500) : 0));
}

static void
append_edge (GString *dot, const PtProfile *profile, const PtCall *call, const char *style)
{
  double share = pt_profile_share (profile, call->total_s);

  g_string_append_printf (dot, "  f%u -> f%u [style=%s, penwidth=%d, label=\" ", call->caller,
                          call->callee, style, pt_known (share) ? 1 + (int) share / 25 : 1);
  if (pt_known (share))
    g_string_append_printf (dot, "%s%%", pt_format (PT_UNIT_PERCENT, share).text);
  append_calls (dot, call->calls);
  g_string_append (dot, "\"];\n");
}

/* Joins drawn functions that reach each other through pruned ones. */
static void
append_bridges (GString *dot, const PtProfile *profile, const gboolean *drawn)
{
  g_autofree guint *nodes = g_new (guint, profile->functions->len);
  g_autofree PtCall *bridges = g_new0 (PtCall, MAX_NODES * MAX_NODES);
  g_autofree const PtStack **counted = g_new0 (const PtStack *, MAX_NODES *MAX_NODES);

  for (guint i = 0, node = 0; i < profile->functions->len; i++)
    nodes[i] = drawn[i] ? node++ : 0;
  PT_EACH (PtStack, stack, profile->stacks) {
    const guint *frames = &g_array_index (profile->frames, guint, stack->first), *above = NULL;

    for (const guint *frame = frames; frame < frames + stack->depth; frame++) {
      if (!drawn[*frame])
        continue;

      guint pair = above ? nodes[*above] * MAX_NODES + nodes[*frame] : 0;

      if (above && above + 1 < frame && counted[pair] != stack) {
        bridges[pair] =
            (PtCall){ *above, *frame, bridges[pair].total_s + stack->self_s, PT_UNKNOWN };
        counted[pair] = stack;
      }
      above = frame;
    }
  }
  for (guint i = 0; i < MAX_NODES * MAX_NODES; i++) {
    if (pt_profile_share (profile, bridges[i].total_s) >= MIN_EDGE_SHARE)
      append_edge (dot, profile, &bridges[i], "dashed");
  }
}

char *
pt_profile_to_dot (const PtProfile *profile)
{
  g_autofree gboolean *drawn = prune (profile);
  GString *dot = g_string_new ("digraph profile {\n  label=\"");

  pt_dot_append_quoted (dot, profile->subject);
  g_string_append_printf (dot, ": %s of CPU\";\n",
                          pt_format (PT_UNIT_NS, profile->total_s * 1e9).text);
  g_string_append (dot,
                   "  labelloc=t; pack=true; fontname=\"sans-serif\"; ranksep=0.25; nodesep=0.2;\n"
                   "  node [shape=box, style=\"filled,rounded\", fontname=\"sans-serif\", "
                   "fontsize=11];\n"
                   "  edge [fontname=\"sans-serif\", fontsize=10, color=\"#555555\"];\n");
  for (guint i = 0; i < profile->functions->len; i++) {
    if (drawn[i])
      append_node (dot, profile, i);
  }
  PT_EACH (PtCall, call, profile->calls) {
    if (drawn[call->caller] && drawn[call->callee] &&
        !(pt_profile_share (profile, call->total_s) < MIN_EDGE_SHARE))
      append_edge (dot, profile, call, "solid");
  }
  append_bridges (dot, profile, drawn);
  g_string_append (dot, "}\n");
  return g_string_free (dot, FALSE);
}
