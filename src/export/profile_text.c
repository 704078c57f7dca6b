#include "export/profile.h"

#include <stdlib.h>
#include <string.h>

/* Smaller shares, in percent, are summed up or left out of a sampled profile. */
#define MIN_FLAT_SHARE 0.1
#define MIN_GRAPH_SHARE 1.0
#define MIN_CALL_SHARE 0.2

static gboolean
counts_calls (const PtProfile *profile)
{
  return !pt_known (profile->samples);
}

static void
append_number (GString *text, int width, const char *format, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (text, "%*s", width,
                          pt_known (value) ? g_ascii_formatd (digits, sizeof digits, format, value)
                                           : "-");
}

static void
append_share (GString *text, const PtProfile *profile, double cost_s)
{
  append_number (text, 7, "%.1f", pt_profile_share (profile, cost_s));
}

static void
append_seconds (GString *text, double cost_s)
{
  append_number (text, 9, "%.2f", cost_s);
}

static void
append_function (GString *text, const PtProfile *profile, const char *indent, guint place,
                 double calls)
{
  const PtFunction *function = pt_profile_function (profile, place);

  if (counts_calls (profile))
    append_number (text, 11, "%.0f", calls);
  g_string_append_printf (text, "  %s%s", indent, function->name);
  if (!counts_calls (profile) && pt_function_needs_library (function))
    g_string_append_printf (text, "  (%s)", function->library);
  g_string_append_c (text, '\n');
}

static void
append_heading (GString *text, const PtProfile *profile)
{
  g_string_append_printf (text, "Profile of %s: ", profile->subject);
  append_number (text, 0, "%.2f", profile->total_s);
  g_string_append (text, " s of CPU");
  if (pt_known (profile->samples)) {
    g_string_append (text, " in ");
    append_number (text, 0, "%.2f", profile->elapsed_s);
    g_string_append_printf (text, " s, %.0f samples", profile->samples);
  }
  g_string_append_c (text, '\n');
  if (profile->note)
    g_string_append_printf (text, "%s\n", profile->note);
}

static void
append_flat (GString *text, const PtProfile *profile)
{
  double cumulative_s = 0, rest_s = 0;
  guint rest = 0;

  g_string_append_printf (
      text, "\nFlat profile\n  SELF%% CUMUL%% TOTAL%%   SELF s  TOTAL s%s  FUNCTION\n",
      counts_calls (profile) ? "      CALLS" : "");
  for (guint i = 0; i < profile->functions->len; i++) {
    const PtFunction *function = pt_profile_function (profile, i);

    if (!counts_calls (profile) && pt_profile_share (profile, function->self_s) < MIN_FLAT_SHARE) {
      rest += function->self_s > 0;
      rest_s += function->self_s;
      continue;
    }
    cumulative_s += function->self_s;
    append_share (text, profile, function->self_s);
    append_share (text, profile, cumulative_s);
    append_share (text, profile, function->total_s);
    append_seconds (text, function->self_s);
    append_seconds (text, function->total_s);
    append_function (text, profile, "", i, function->calls);
  }
  if (rest > 0) {
    append_share (text, profile, rest_s);
    append_share (text, profile, profile->total_s);
    g_string_append_printf (text, "%7s", "");
    append_seconds (text, rest_s);
    g_string_append_printf (text, "%9s  %u more\n", "", rest);
  }
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  return pt_compare_falling ((*(const PtFunction *const *) a)->total_s,
                             (*(const PtFunction *const *) b)->total_s);
}

static void
append_libraries (GString *text, const PtProfile *profile)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) libraries = g_ptr_array_new_with_free_func (g_free);

  PT_EACH (PtFunction, function, profile->functions) {
    const char *name = *function->library ? function->library : function->name;
    PtFunction *sum = g_hash_table_lookup (by_name, name);

    if (!sum) {
      sum = g_new0 (PtFunction, 1);
      sum->name = name;
      g_hash_table_insert (by_name, (gpointer) name, sum);
      g_ptr_array_add (libraries, sum);
    }
    sum->total_s += function->self_s;
  }
  g_ptr_array_sort (libraries, compare_totals);
  g_string_append (text, "\nBy library\n  SELF%   SELF s  LIBRARY\n");
  for (guint i = 0; i < libraries->len; i++) {
    const PtFunction *sum = libraries->pdata[i];

    if (pt_profile_share (profile, sum->total_s) < MIN_FLAT_SHARE)
      break;
    append_share (text, profile, sum->total_s);
    append_seconds (text, sum->total_s);
    g_string_append_printf (text, "  %s\n", sum->name);
  }
}

static void
append_calls (GString *text, const PtProfile *profile, const GPtrArray *calls, gboolean callers)
{
  for (guint i = 0; calls && i < calls->len; i++) {
    const PtCall *call = calls->pdata[i];

    if (!counts_calls (profile) && pt_profile_share (profile, call->total_s) < MIN_CALL_SHARE)
      break;
    append_share (text, profile, call->total_s);
    g_string_append_printf (text, "%7s", "");
    append_seconds (text, call->total_s);
    append_function (text, profile, callers ? "    < " : "    > ",
                     callers ? call->caller : call->callee, call->calls);
  }
}

static void
list_call (GHashTable *lists, guint function, PtCall *call)
{
  GPtrArray *list = g_hash_table_lookup (lists, GUINT_TO_POINTER (function));

  if (!list) {
    list = g_ptr_array_new ();
    g_hash_table_insert (lists, GUINT_TO_POINTER (function), list);
  }
  g_ptr_array_add (list, call);
}

static void
append_graph (GString *text, const PtProfile *profile)
{
  GDestroyNotify free_list = (GDestroyNotify) g_ptr_array_unref;
  g_autoptr (GHashTable) callers = g_hash_table_new_full (NULL, NULL, NULL, free_list);
  g_autoptr (GHashTable) callees = g_hash_table_new_full (NULL, NULL, NULL, free_list);
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  PT_EACH (PtCall, call, profile->calls) {
    list_call (callers, call->callee, call);
    list_call (callees, call->caller, call);
  }
  PT_EACH (PtFunction, function, profile->functions) {
    if (counts_calls (profile) || pt_profile_share (profile, function->total_s) >= MIN_GRAPH_SHARE)
      g_ptr_array_add (order, function);
  }
  g_ptr_array_sort (order, compare_totals);
  g_string_append_printf (
      text, "\nCall graph\n TOTAL%%  SELF%%  TOTAL s%s  FUNCTION, < CALLERS, > CALLEES\n",
      counts_calls (profile) ? "      CALLS" : "");
  for (guint i = 0; i < order->len; i++) {
    const PtFunction *function = order->pdata[i];
    guint place = function - pt_profile_function (profile, 0);

    if (i > 0)
      g_string_append_c (text, '\n');
    append_calls (text, profile, g_hash_table_lookup (callers, GUINT_TO_POINTER (place)), TRUE);
    append_share (text, profile, function->total_s);
    append_share (text, profile, function->self_s);
    append_seconds (text, function->total_s);
    append_function (text, profile, "", place, function->calls);
    append_calls (text, profile, g_hash_table_lookup (callees, GUINT_TO_POINTER (place)), FALSE);
  }
}

char *
pt_profile_to_text (const PtProfile *profile)
{
  GString *text = g_string_new (NULL);

  append_heading (text, profile);
  if (profile->functions->len > 0) {
    append_flat (text, profile);
    if (!counts_calls (profile))
      append_libraries (text, profile);
    append_graph (text, profile);
  }
  return g_string_free (text, FALSE);
}

static char *
fold (const PtProfile *profile, const PtStack *stack)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; i < stack->depth; i++) {
    gsize start = line->len + (i > 0);

    g_string_append (line, i > 0 ? ";" : "");
    g_string_append (line, pt_profile_function (
                               profile, g_array_index (profile->frames, guint, stack->first + i))
                               ->name);
    g_strdelimit (line->str + start, ";", ':');
  }
  return g_string_free (line, FALSE);
}

char *
pt_profile_to_folded (const PtProfile *profile)
{
  g_autoptr (GHashTable) costs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  double per_s = pt_known (profile->samples) ? profile->samples / profile->total_s : 1000;
  GString *text = g_string_new (NULL);

  PT_EACH (PtStack, stack, profile->stacks) {
    g_autofree char *line = fold (profile, stack);
    double *cost_s = g_hash_table_lookup (costs, line);

    if (!cost_s) {
      cost_s = g_new0 (double, 1);
      g_hash_table_insert (costs, g_steal_pointer (&line), cost_s);
    }
    *cost_s += stack->self_s;
  }

  g_autoptr (GList) lines = g_list_sort (g_hash_table_get_keys (costs), (GCompareFunc) strcmp);

  for (const GList *line = lines; line; line = line->next) {
    double count = round (*(double *) g_hash_table_lookup (costs, line->data) * per_s);

    if (count > 0)
      g_string_append_printf (text, "%s %.0f\n", (const char *) line->data, count);
  }
  return g_string_free (text, FALSE);
}
