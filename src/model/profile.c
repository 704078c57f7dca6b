#include "model/profile.h"

#include "model/text.h"

#include <string.h>

/* Likely stacks are followed down to this share of the profile, and this depth. */
#define MIN_LIKELY_SHARE 1e-4
#define MAX_LIKELY_DEPTH 256

PtProfile *
pt_profile_new (const char *subject)
{
  PtProfile *profile = g_new0 (PtProfile, 1);

  profile->strings = g_string_chunk_new (4096);
  profile->subject = pt_text_keep (profile->strings, subject);
  profile->elapsed_s = profile->samples = PT_UNKNOWN;
  profile->functions = g_array_new (FALSE, FALSE, sizeof (PtFunction));
  profile->calls = g_array_new (FALSE, FALSE, sizeof (PtCall));
  profile->stacks = g_array_new (FALSE, FALSE, sizeof (PtStack));
  profile->frames = g_array_new (FALSE, FALSE, sizeof (guint));
  return profile;
}

void
pt_profile_free (PtProfile *profile)
{
  g_array_unref (profile->functions);
  g_array_unref (profile->calls);
  g_array_unref (profile->stacks);
  g_array_unref (profile->frames);
  g_string_chunk_free (profile->strings);
  g_free (profile);
}

void
pt_profile_add_note (PtProfile *profile, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *sentence = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree char *note = profile->note ? g_strjoin (" ", profile->note, sentence, NULL) : NULL;

  profile->note = pt_text_keep (profile->strings, note ? note : sentence);
}

guint
pt_profile_add_function (PtProfile *profile, const char *name, const char *library)
{
  PtFunction function = { .name = pt_text_keep (profile->strings, name),
                          .library = pt_text_keep (profile->strings, library),
                          .calls = PT_UNKNOWN };

  g_array_append_val (profile->functions, function);
  return profile->functions->len - 1;
}

void
pt_profile_add_stack (PtProfile *profile, const guint *frames, guint depth, double self_s)
{
  PtStack stack = { profile->frames->len, depth, self_s };

  g_return_if_fail (depth > 0);
  g_array_append_vals (profile->frames, frames, depth);
  g_array_append_val (profile->stacks, stack);
}

typedef struct {
  gint64 key; /* first, for g_int64_hash() */
  guint place;
  const PtStack *counted;
} CallEntry;

static guint
hash_call (gconstpointer entry)
{
  guint64 key = ((const CallEntry *) entry)->key;

  return (guint) (key >> 32) * 2654435761U + (guint) key;
}

static void
charge_call (PtProfile *profile, GHashTable *entries, const guint pair[2], const PtStack *stack)
{
  CallEntry wanted = { (gint64) pair[0] << 32 | pair[1], profile->calls->len, NULL };
  CallEntry *entry = g_hash_table_lookup (entries, &wanted);

  if (!entry) {
    PtCall call = { pair[0], pair[1], 0, PT_UNKNOWN };

    entry = g_new (CallEntry, 1);
    *entry = wanted;
    g_hash_table_add (entries, entry);
    g_array_append_val (profile->calls, call);
  }
  if (entry->counted != stack)
    g_array_index (profile->calls, PtCall, entry->place).total_s += stack->self_s;
  entry->counted = stack;
}

static void
derive_costs (PtProfile *profile)
{
  g_autoptr (GHashTable) entries = g_hash_table_new_full (hash_call, g_int64_equal, g_free, NULL);
  g_autofree const PtStack **counted = g_new0 (const PtStack *, profile->functions->len);

  PT_EACH (PtStack, stack, profile->stacks) {
    const guint *frames = &g_array_index (profile->frames, guint, stack->first);

    pt_profile_function (profile, frames[stack->depth - 1])->self_s += stack->self_s;
    for (guint i = 0; i < stack->depth; i++) {
      if (counted[frames[i]] != stack)
        pt_profile_function (profile, frames[i])->total_s += stack->self_s;
      counted[frames[i]] = stack;
      if (i > 0)
        charge_call (profile, entries, &frames[i - 1], stack);
    }
  }
}

/* Shares out @self_s, the own time of the innermost of @frames, among the ways that lead to the
 * outermost, by their numbers of calls: gprof's own assumption. @frames grows downwards. */
static void
add_likely_stacks (PtProfile *profile, GPtrArray *callers, guint *frames, guint depth,
                   double self_s)
{
  g_autoptr (GArray) ways = g_array_new (FALSE, FALSE, sizeof (PtCall));
  double calls = 0;

  if (depth < MAX_LIKELY_DEPTH && self_s >= MIN_LIKELY_SHARE * profile->total_s) {
    const GArray *candidates = callers->pdata[frames[0]];
    gboolean can_leave_cycle = FALSE;

    PT_EACH (PtCall, call, candidates)
      can_leave_cycle |= pt_known (call->total_s);
    PT_EACH (PtCall, call, candidates) {
      gboolean recursive = can_leave_cycle && !pt_known (call->total_s);

      for (guint i = 0; i < depth; i++)
        recursive |= frames[i] == call->caller;
      if (!recursive && call->calls > 0) {
        g_array_append_val (ways, *call);
        calls += call->calls;
      }
    }
  }
  if (ways->len == 0)
    pt_profile_add_stack (profile, frames, depth, self_s);
  PT_EACH (PtCall, way, ways) {
    frames[-1] = way->caller;
    add_likely_stacks (profile, callers, frames - 1, depth + 1, self_s * way->calls / calls);
  }
}

static void
derive_stacks (PtProfile *profile)
{
  g_autoptr (GPtrArray) callers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  guint frames[MAX_LIKELY_DEPTH];

  for (guint i = 0; i < profile->functions->len; i++)
    g_ptr_array_add (callers, g_array_new (FALSE, FALSE, sizeof (PtCall)));
  PT_EACH (PtCall, call, profile->calls)
    g_array_append_val (callers->pdata[call->callee], *call);
  for (guint i = 0; i < profile->functions->len; i++) {
    frames[MAX_LIKELY_DEPTH - 1] = i;
    if (pt_profile_function (profile, i)->self_s > 0)
      add_likely_stacks (profile, callers, &frames[MAX_LIKELY_DEPTH - 1], 1,
                         pt_profile_function (profile, i)->self_s);
  }
}

static int
compare_functions (gconstpointer a, gconstpointer b, gpointer profile)
{
  const PtFunction *first = pt_profile_function ((PtProfile *) profile, *(const guint *) a);
  const PtFunction *second = pt_profile_function ((PtProfile *) profile, *(const guint *) b);
  int order = pt_compare_falling (first->self_s, second->self_s);

  if (order == 0)
    order = pt_compare_falling (first->total_s, second->total_s);
  return order != 0 ? order : strcmp (first->name, second->name);
}

static int
compare_calls (gconstpointer a, gconstpointer b)
{
  return pt_compare_falling (((const PtCall *) a)->total_s, ((const PtCall *) b)->total_s);
}

static void
sort (PtProfile *profile)
{
  guint count = profile->functions->len;
  g_autoptr (GArray) order = g_array_sized_new (FALSE, FALSE, sizeof (guint), count);
  g_autofree guint *places = g_new (guint, count);
  GArray *sorted = g_array_sized_new (FALSE, FALSE, sizeof (PtFunction), count);

  for (guint i = 0; i < count; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_functions, profile);
  PT_EACH (guint, old, order) {
    places[*old] = sorted->len;
    g_array_append_vals (sorted, pt_profile_function (profile, *old), 1);
  }
  g_array_unref (profile->functions);
  profile->functions = sorted;
  PT_EACH (guint, frame, profile->frames)
    *frame = places[*frame];
  PT_EACH (PtCall, call, profile->calls) {
    call->caller = places[call->caller];
    call->callee = places[call->callee];
  }
  g_array_sort (profile->calls, compare_calls);
}

void
pt_profile_finish (PtProfile *profile)
{
  derive_costs (profile);
  PT_EACH (PtFunction, function, profile->functions)
    profile->total_s += function->self_s;
  if (profile->stacks->len == 0)
    derive_stacks (profile);
  sort (profile);
}

double
pt_profile_share (const PtProfile *profile, double cost_s)
{
  double share = profile->total_s > 0 ? 100 * cost_s / profile->total_s : PT_UNKNOWN;

  /* gprof rounds each time by itself, so a part can exceed the sum. */
  return share > 100 ? 100 : share;
}

gboolean
pt_function_needs_library (const PtFunction *function)
{
  gsize length = strlen (function->library);

  return length > 0 && (strncmp (function->name, function->library, length) != 0 ||
                        (function->name[length] != '+' && function->name[length] != '\0'));
}

int
pt_profile_find (const PtProfile *profile, const char *name, const char *library)
{
  for (guint i = 0; i < profile->functions->len; i++) {
    const PtFunction *function = pt_profile_function (profile, i);

    if (strcmp (function->name, name) == 0 && strcmp (function->library, library) == 0)
      return (int) i;
  }
  return -1;
}

static GArray *
select_calls (const PtProfile *profile, guint function, gboolean as_caller)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (PtCall));

  PT_EACH (PtCall, call, profile->calls) {
    if ((as_caller ? call->caller : call->callee) == function)
      g_array_append_val (calls, *call);
  }
  return calls;
}

GArray *
pt_profile_callers (const PtProfile *profile, guint function)
{
  return select_calls (profile, function, FALSE);
}

GArray *
pt_profile_callees (const PtProfile *profile, guint function)
{
  return select_calls (profile, function, TRUE);
}
