#include "profile/sampler.h"

#include "config.h"
#include "model/error.h"
#include "profile/rings.h"

#include <string.h>

#define MAX_DEPTH 256
#define NOTABLE_SHARE 0.05
/* Past this many frames in all, a new stack keeps only its innermost function. */
#define MAX_FRAMES 4000000

typedef struct {
  int tid;
  PtBlockId block;
  guint depth;
  guint count;
  const PtSymbol **frames; /* innermost first */
} Stack;

struct PtSampler {
  int pid;
  PtRings *rings; /* NULL once stopped */
  PtSpace *space;
  GHashTable *stacks; /* a set of Stack */
  gsize n_frames;
  guint64 lost;
  GHashTable *children; /* a pid to how many of its samples were left out */
  gboolean sees_kernel;
  gint64 maps_read_us;

  /* While reading. */
  PtBlockAtFunc block_at;
  gpointer block_at_data;
};

static char kernel_name[] = "[kernel]";
static const PtSymbol kernel = { kernel_name, kernel_name };

static guint
hash_stack (gconstpointer data)
{
  const Stack *stack = data;
  guint hash = (guint) stack->tid * 31 + stack->block;

  for (guint i = 0; i < stack->depth; i++)
    hash = hash * 33 + g_direct_hash (stack->frames[i]);
  return hash;
}

static gboolean
equal_stacks (gconstpointer a, gconstpointer b)
{
  const Stack *first = a, *second = b;

  return first->tid == second->tid && first->block == second->block &&
         first->depth == second->depth &&
         memcmp (first->frames, second->frames, first->depth * sizeof *first->frames) == 0;
}

gboolean
pt_sampler_check (GError **error)
{
  if (!PT_HAVE_LIBDW)
    pt_fail (error, "This pipetop has no profiler; install libdw-dev and build it again");
  return PT_HAVE_LIBDW;
}

static gboolean
read_maps (PtSampler *self, GError **error)
{
  g_autoptr (GArray) tids = pt_event_live_threads (self->pid, NULL);
  /* The first thread's list is empty once that thread has ended. */
  g_autoptr (PtMaps) maps =
      pt_maps_read (tids->len ? g_array_index (tids, int, 0) : self->pid, error);

  self->maps_read_us = g_get_monotonic_time ();
  for (guint i = 0; maps && i < maps->n_mappings; i++)
    pt_space_map (self->space, &maps->mappings[i]);
  return maps != NULL;
}

PtSampler *
pt_sampler_new (int pid, int tid, GError **error)
{
  g_autoptr (PtSampler) self = g_new0 (PtSampler, 1);

  self->pid = pid;
  self->stacks = g_hash_table_new_full (hash_stack, equal_stacks, g_free, NULL);
  self->children = g_hash_table_new (NULL, NULL);
  self->space = pt_space_new (pid);
  if (!pt_sampler_check (error))
    return NULL;
  self->rings = pt_rings_new (pid, tid, error);
  if (!self->rings || !read_maps (self, error))
    return NULL;
  self->sees_kernel = pt_rings_see_kernel (self->rings);
  return g_steal_pointer (&self);
}

void
pt_sampler_stop (PtSampler *self)
{
  g_clear_pointer (&self->rings, pt_rings_free);
}

void
pt_sampler_free (PtSampler *self)
{
  pt_sampler_stop (self);
  g_hash_table_unref (self->stacks);
  g_hash_table_unref (self->children);
  pt_space_free (self->space);
  g_free (self);
}

guint
pt_sampler_interval_ms (const PtSampler *self)
{
  return self->rings ? pt_rings_interval_ms (self->rings) : G_MAXUINT;
}

void
pt_sampler_mark (PtSampler *self)
{
  if (self->rings)
    pt_rings_mark (self->rings);
}

static void
count_stack (PtSampler *self, Stack *wanted)
{
  Stack *stack = g_hash_table_lookup (self->stacks, wanted);

  if (!stack && self->n_frames >= MAX_FRAMES) {
    wanted->depth = 1;
    stack = g_hash_table_lookup (self->stacks, wanted);
  }
  if (!stack) {
    gsize size = wanted->depth * sizeof *wanted->frames;

    stack = g_malloc (sizeof *stack + size);
    *stack = *wanted;
    stack->frames = memcpy (stack + 1, wanted->frames, size);
    g_hash_table_add (self->stacks, stack);
    self->n_frames += stack->depth;
  }
  stack->count++;
}

static void
count_sample (PtSampler *self, const PtRecord *record)
{
  const PtSymbol *frames[MAX_DEPTH] = { &kernel };
  Stack stack = { .tid = record->tid, .depth = record->in_kernel, .frames = frames };

  /* A mapping is not announced if a thread that is not sampled made it, or if a ring was full. */
  if (!pt_space_has_code (self->space, record->machine.pc) &&
      record->time_ns / 1000 > (guint64) self->maps_read_us + 10 * G_TIME_SPAN_MILLISECOND)
    read_maps (self, NULL);
  stack.block = self->block_at (record->tid, record->time_ns, self->block_at_data);
  stack.depth +=
      pt_space_unwind (self->space, &record->machine, frames + stack.depth, MAX_DEPTH - 1);
  count_stack (self, &stack);
}

static void
count_child_sample (PtSampler *self, int pid)
{
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->children, GINT_TO_POINTER (pid)));

  g_hash_table_insert (self->children, GINT_TO_POINTER (pid), GUINT_TO_POINTER (count + 1));
}

static void
on_record (PtRecordKind kind, const PtRecord *record, gpointer data)
{
  PtSampler *self = data;

  if (kind == PT_RECORD_LOST)
    self->lost += record->lost;
  else if (record->pid != self->pid && kind == PT_RECORD_SAMPLE)
    count_child_sample (self, record->pid);
  else if (kind == PT_RECORD_SAMPLE)
    count_sample (self, record);
  else if (record->pid == self->pid)
    pt_space_map (self->space, &record->mapping);
}

void
pt_sampler_read (PtSampler *self, PtBlockAtFunc block_at, gpointer data)
{
  self->block_at = block_at;
  self->block_at_data = data;
  if (self->rings)
    pt_rings_read (self->rings, on_record, self);
}

static guint
hash_symbol (gconstpointer symbol)
{
  return g_str_hash (((const PtSymbol *) symbol)->name);
}

static gboolean
equal_symbols (gconstpointer a, gconstpointer b)
{
  const PtSymbol *first = a, *second = b;

  return first == second ||
         (g_str_equal (first->name, second->name) && g_str_equal (first->library, second->library));
}

static void
add_stack (PtProfile *profile, GHashTable *places, const Stack *stack, double cost_s)
{
  guint frames[MAX_DEPTH];

  for (guint i = 0; i < stack->depth; i++) {
    const PtSymbol *symbol = stack->frames[stack->depth - 1 - i];
    gpointer place;

    if (!g_hash_table_lookup_extended (places, symbol, NULL, &place)) {
      place = GUINT_TO_POINTER (pt_profile_add_function (profile, symbol->name, symbol->library));
      g_hash_table_insert (places, (gpointer) symbol, place);
    }
    frames[i] = GPOINTER_TO_UINT (place);
  }
  pt_profile_add_stack (profile, frames, stack->depth, cost_s);
  profile->samples += stack->count;
}

/* Of the children that have no sampler of their own. */
static void
note_children (PtProfile *profile, const GPtrArray *samplers)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  double samples = 0;

  for (guint i = 0; i < samplers->len; i++)
    g_hash_table_add (seen, GINT_TO_POINTER (((PtSampler *) samplers->pdata[i])->pid));
  for (guint i = 0; i < samplers->len; i++) {
    GHashTableIter children;

    g_hash_table_iter_init (&children, ((PtSampler *) samplers->pdata[i])->children);
    for (gpointer pid, count; g_hash_table_iter_next (&children, &pid, &count);)
      samples += g_hash_table_add (seen, pid) ? GPOINTER_TO_UINT (count) : 0;
  }
  if (samples > NOTABLE_SHARE * profile->samples)
    pt_profile_add_note (profile, "%.2f s in child processes is left out; profile one with -p.",
                         samples * PT_SAMPLE_PERIOD_NS / 1e9);
}

PtProfile *
pt_sampler_profile (const GPtrArray *samplers, const char *subject, PtSampleFilter filter,
                    gpointer data)
{
  PtProfile *profile = pt_profile_new (subject);
  g_autoptr (GHashTable) places = g_hash_table_new (hash_symbol, equal_symbols);
  gboolean sees_kernel = TRUE;
  guint64 lost = 0;
  double orphans = 0;

  profile->samples = 0;
  for (guint i = 0; i < samplers->len; i++) {
    const PtSampler *sampler = samplers->pdata[i];
    GHashTableIter stacks;

    g_hash_table_iter_init (&stacks, sampler->stacks);
    for (const Stack *stack; g_hash_table_iter_next (&stacks, (gpointer *) &stack, NULL);) {
      double cost_s = stack->count * (PT_SAMPLE_PERIOD_NS / 1e9);

      if (!filter (stack->tid, stack->block, cost_s, data))
        continue;
      add_stack (profile, places, stack, cost_s);
      if (stack->depth == 1U + (stack->frames[0] == &kernel))
        orphans += stack->count;
    }
    sees_kernel &= sampler->sees_kernel;
    lost += sampler->lost;
  }
  if (orphans > NOTABLE_SHARE * profile->samples)
    pt_profile_add_note (profile,
                         "%.0f%% is in code without unwind tables, and counts for no caller.",
                         100 * orphans / profile->samples);
  note_children (profile, samplers);
  if (!sees_kernel)
    pt_profile_add_note (profile,
                         "User space only: kernel time needs root or perf_event_paranoid=1.");
  if (lost > 0)
    pt_profile_add_note (profile,
                         "%" G_GUINT64_FORMAT " samples were lost: the machine is too busy.", lost);
  return profile;
}
