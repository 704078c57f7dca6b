#include "ui/functions.h"

#include <string.h>

/* A function can be listed once in each of these. */
enum {
  ITSELF,
  CALLER,
  CALLEE
};

void
pt_functions_init (PtFunctions *functions)
{
  *functions = (PtFunctions){ .trail = g_ptr_array_new_with_free_func (g_free),
                              .rows = g_array_new (FALSE, FALSE, sizeof (PtRow)),
                              .owned = g_ptr_array_new_with_free_func (g_free) };
}

void
pt_functions_clear (PtFunctions *functions)
{
  g_clear_pointer (&functions->profile, pt_profile_free);
  g_ptr_array_unref (functions->trail);
  g_array_unref (functions->rows);
  g_ptr_array_unref (functions->owned);
}

static guint64
key_of (const char *name, const char *library, int part)
{
  return pt_row_key (PT_ROW_FUNCTION, g_str_hash (name), g_str_hash (library) * 4 + part);
}

static void
add_function (PtFunctions *functions, guint place, int part, double total_s)
{
  const PtFunction *function = pt_profile_function (functions->profile, place);
  double *values = pt_row_new_values (functions->owned, PT_N_FUNCTION_METRICS);
  PtRow row = { .key = key_of (function->name, function->library, part),
                .kind = PT_ROW_FUNCTION,
                .name = function->name,
                .type = function->library,
                .v[PT_OF_FUNCTION] = values };

  values[PT_FUNCTION_TOTAL_PCT] =
      pt_profile_share (functions->profile, part == ITSELF ? function->total_s : total_s);
  if (part == ITSELF) {
    values[PT_FUNCTION_SELF_PCT] = pt_profile_share (functions->profile, function->self_s);
    values[PT_FUNCTION_SELF_NS] = function->self_s * 1e9;
  }
  g_array_append_val (functions->rows, row);
}

static void
add_calls (PtFunctions *functions, guint place, int part)
{
  g_autoptr (GArray) calls =
      (part == CALLER ? pt_profile_callers : pt_profile_callees) (functions->profile, place);
  PtRow heading = { .key = part, .kind = PT_ROW_HEADING };

  heading.name = part == CALLER ? "Called by" : "Calls";
  if (calls->len > 0)
    g_array_append_val (functions->rows, heading);
  PT_EACH (PtCall, call, calls)
    add_function (functions, part == CALLER ? call->caller : call->callee, part, call->total_s);
}

void
pt_functions_fill (PtFunctions *functions, const PtView *view, PtList *list)
{
  const PtProfile *profile = functions->profile;
  char **trail = (char **) functions->trail->pdata;
  guint depth = functions->trail->len;
  int place = profile && depth ? pt_profile_find (profile, trail[depth - 2], trail[depth - 1]) : -1;

  g_array_set_size (functions->rows, 0);
  g_ptr_array_set_size (functions->owned, 0);
  if (place >= 0) {
    add_function (functions, place, ITSELF, 0);
    add_calls (functions, place, CALLER);
    add_calls (functions, place, CALLEE);
  }
  for (guint i = 0; profile && place < 0 && i < profile->functions->len; i++) {
    if (pt_filter_matches (view->filter, g_array_index (profile->functions, PtFunction, i).name))
      add_function (functions, i, ITSELF, 0);
  }
  g_ptr_array_set_size (list->rows, 0);
  PT_EACH (PtRow, row, functions->rows)
    g_ptr_array_add (list->rows, row);
  pt_list_arrange (list);
}

void
pt_functions_enter (PtFunctions *functions, const PtRow *row)
{
  char **trail = (char **) functions->trail->pdata;
  guint depth = functions->trail->len;

  if (depth > 0 && strcmp (trail[depth - 2], row->name) == 0 &&
      strcmp (trail[depth - 1], row->type) == 0)
    return;
  g_ptr_array_add (functions->trail, g_strdup (row->name));
  g_ptr_array_add (functions->trail, g_strdup (row->type));
}

guint64
pt_functions_leave (PtFunctions *functions)
{
  char **trail = (char **) functions->trail->pdata;
  guint depth = functions->trail->len;

  if (depth == 0)
    return 0;

  guint64 key = key_of (trail[depth - 2], trail[depth - 1], ITSELF);

  g_ptr_array_set_size (functions->trail, (int) depth - 2);
  return key;
}
