#include "model/findings/suspect.h"

double
pt_node_rate (const PtNode *node)
{
  double in = node->v[PT_BLOCK_IN_PER_S];

  return node->n_inputs > 1 && node->n_outputs > 0 ? node->v[PT_BLOCK_OUT_PER_S]
         : in > 0                                  ? in
                                                   : node->v[PT_BLOCK_OUT_PER_S];
}

/* Whether the thread would keep up if it got a core whenever it wanted one. */
static gboolean
only_lacks_core (const PtSuspect *suspect)
{
  double own_pct = suspect->thread_pct - suspect->thread_lacks_core_pct;
  double margin = suspect->node->earlier_kinds & 1U << PT_FINDING_STARVED      ? 1.1
                  : suspect->node->earlier_kinds & 1U << PT_FINDING_BOTTLENECK ? 0.9
                                                                               : 1;

  if (suspect->pace > 0)
    return own_pct / suspect->pace < 90 * margin && suspect->thread_lacks_core_pct >= 10;
  return own_pct < 0.4 * margin * suspect->thread_pct;
}

static GString *
describe_rate (const PtSuspect *suspect)
{
  const PtNode *node = suspect->node;
  GString *text = g_string_new (node->block->name);
  double rate = pt_node_rate (node);

  if (suspect->pace > 0)
    g_string_append_printf (text, " passes %s of %s %s/s", pt_phrase_number (rate).text,
                            pt_phrase_number (rate / suspect->pace).text, node->items);
  else if (pt_known (rate))
    g_string_append_printf (text, " limits the rate to %s %s/s", pt_phrase_number (rate).text,
                            node->items);
  else
    g_string_append (text, " never rests");
  return text;
}

/* Appends the cause to @text and returns the cure. */
static char *
describe_cause (const PtSuspect *suspect, GString *text)
{
  const PtNode *node = suspect->node;
  const char *name = node->block->name;
  PtLoad load = suspect->load;
  double ms_per_pct = 10 / pt_node_rate (node);

  if (!pt_known (node->v[PT_BLOCK_CPU_PCT])) {
    if (pt_known (node->v[PT_BLOCK_PROC_MS]))
      g_string_append_printf (text, ": it takes %s on each",
                              pt_phrase_time (node->v[PT_BLOCK_PROC_MS]).text);
    return g_strdup ("Watch the program itself, to see whether it computes or waits");
  }
  if (pt_load_total (load) < 0.6 * suspect->thread_pct) {
    g_string_append_printf (text, ": its thread is full, and it takes %.0f%% of that",
                            100 * pt_load_total (load) / suspect->thread_pct);
    return g_strdup_printf ("Split the thread with a queue next to %s", name);
  }
  if (load.computes >= load.waits) {
    g_string_append (text, ": it is CPU-bound");
    return g_strdup_printf ("Profile %s; give it less data, cheaper settings or more threads",
                            name);
  }
  if (node->radio) {
    g_string_append_printf (text, ": it waits %.0f%% of the time", load.waits);
    return g_strdup_printf ("Find what %s waits for: a sleep, a device, a lock or Python's GIL",
                            name);
  }
  g_string_append_printf (text, ": it waits %s on each",
                          pt_phrase_time (load.waits * ms_per_pct).text);
  if (g_strcmp0 (node->block->type, "appsink") == 0)
    return g_strdup ("Make the application take its buffers sooner, or set drop=true");
  if (node->block->roles & PT_ROLE_QUEUE)
    return g_strdup_printf ("Look for a slow probe on the output of %s, or on the next input",
                            name);
  return g_strdup_printf ("Find what %s waits for: a device, a lock, %s", name,
                          node->block->roles & (PT_ROLE_SOURCE | PT_ROLE_SINK)
                              ? "the disk or the network"
                              : "a sleep or a probe just after it");
}

void
pt_suspect_accuse (PtEvidence *evidence, const PtSuspect *suspect)
{
  GString *text = describe_rate (suspect);
  gboolean starved = only_lacks_core (suspect);
  char *cure = NULL;

  if (starved) {
    /* With workers the shares overlap, and add up to more than the whole. */
    g_string_append_printf (text, ": it lacks a core %.0f%% of the time",
                            100 * suspect->thread_lacks_core_pct / fmax (suspect->thread_pct, 100));
    cure = g_strdup ("Stop other work on this machine, or give the process more cores or priority");
  } else {
    cure = describe_cause (suspect, text);
  }
  if (suspect->dropper)
    g_string_append_printf (text, ", and %s drops the rest", suspect->dropper->block->name);
  pt_evidence_add (evidence, starved ? PT_FINDING_STARVED : PT_FINDING_BOTTLENECK, suspect->node,
                   g_string_free (text, FALSE), cure);
}
