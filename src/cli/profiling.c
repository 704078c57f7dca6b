#include "cli/profiling.h"

#include "model/error.h"
#include "model/text.h"

#include <unistd.h>

#define MAX_NAMES_LISTED 12
/* A smaller share of samples without a block is not worth a note. */
#define NOTABLE_SHARE 0.02

struct PtProfiling {
  PtProfileScope scope;
  char *block_name;
  char *subject;
  gint64 start_us;
  gint64 end_us; /* 0 while it samples */
  GPtrArray *samplers;
  PtSnapshot *latest;
  GHashTable *blocks; /* the ids of those in scope */
  GHashTable *owners; /* a tid to the block that gets its samples outside known calls */

  /* While a profile is made. */
  double all_s;
  double unplaced_s;
};

PtProfiling *
pt_profiling_new (PtProfileScope scope)
{
  PtProfiling *self = g_new0 (PtProfiling, 1);

  self->scope = scope;
  self->scope.block_name = self->block_name = g_strdup (scope.block_name);
  self->samplers = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_sampler_free);
  self->blocks = g_hash_table_new (NULL, NULL);
  self->owners = g_hash_table_new (NULL, NULL);
  if (pt_profiling_is_of_block (self))
    self->scope.tid = 0;
  return self;
}

void
pt_profiling_free (PtProfiling *self)
{
  g_free (self->block_name);
  g_free (self->subject);
  g_ptr_array_unref (self->samplers);
  g_clear_pointer (&self->latest, pt_snapshot_unref);
  g_hash_table_unref (self->blocks);
  g_hash_table_unref (self->owners);
  g_free (self);
}

gboolean
pt_profiling_is_of_block (const PtProfiling *self)
{
  return self->scope.block != PT_NO_BLOCK || self->scope.block_name;
}

gboolean
pt_profiling_covers (const PtProfiling *self, int pid)
{
  g_autofree char *task = g_strdup_printf ("/proc/%d/task/%d", pid, self->scope.tid);

  return (self->scope.pid == 0 || self->scope.pid == pid) &&
         (self->scope.tid == 0 || access (task, F_OK) == 0);
}

PtSampler *
pt_profiling_add_process (PtProfiling *self, int pid, GError **error)
{
  PtSampler *sampler = pt_sampler_new (pid, self->scope.tid, error);

  if (sampler)
    g_ptr_array_add (self->samplers, sampler);
  if (self->start_us == 0)
    self->start_us = g_get_monotonic_time ();
  self->end_us = 0;
  return sampler;
}

void
pt_profiling_end (PtProfiling *self)
{
  self->end_us = g_get_monotonic_time ();
}

static double
elapsed_s (const PtProfiling *self)
{
  gint64 end_us = self->end_us ? self->end_us : g_get_monotonic_time ();

  return self->start_us ? (double) (end_us - self->start_us) / G_USEC_PER_SEC : 0;
}

static void
name_subject (PtProfiling *self, char *subject)
{
  g_free (self->subject);
  self->subject = subject;
}

static gboolean
is_named (const PtProfiling *self, const PtBlock *block)
{
  return block->id == self->scope.block || g_strcmp0 (block->name, self->scope.block_name) == 0;
}

static void
learn_blocks (PtProfiling *self, const PtSnapshot *snapshot)
{
  PT_EACH (PtBlock, block, snapshot->blocks) {
    const PtBlock *outer = block;

    for (guint depth = 0; outer && !is_named (self, outer) && depth < snapshot->blocks->len;
         depth++)
      outer = pt_snapshot_find_block (snapshot, outer->parent);
    if (outer && is_named (self, outer)) {
      g_hash_table_add (self->blocks, GUINT_TO_POINTER (block->id));
      name_subject (self, g_strconcat ("block ", outer->name, NULL));
    }
  }
}

static PtBlockId
find_owner (const PtProfiling *self, const PtSnapshot *snapshot, const PtThread *thread)
{
  const PtProcess *process = pt_snapshot_find_process (snapshot, thread->pid);

  /* The timeline knows nothing of a call that began before the profile. */
  if (thread->inside != PT_NO_BLOCK &&
      thread->v[PT_THREAD_INSIDE_S] + snapshot->interval_s >= elapsed_s (self))
    return thread->inside;
  /* Only GStreamer runs several blocks on one thread. */
  if (thread->role == PT_THREAD_WORKER || (process && process->kind != PT_KIND_GSTREAMER))
    return thread->block;
  return PT_NO_BLOCK;
}

void
pt_profiling_add_snapshot (PtProfiling *self, const PtSnapshot *snapshot)
{
  g_clear_pointer (&self->latest, pt_snapshot_unref);
  self->latest = pt_snapshot_ref (snapshot);
  if (pt_profiling_is_of_block (self))
    learn_blocks (self, snapshot);
  PT_EACH (PtThread, thread, snapshot->threads) {
    PtBlockId owner = pt_profiling_is_of_block (self) ? find_owner (self, snapshot, thread) : 0;

    if (owner != PT_NO_BLOCK)
      g_hash_table_insert (self->owners, GINT_TO_POINTER (thread->tid), GUINT_TO_POINTER (owner));
    if (thread->tid == self->scope.tid)
      name_subject (self, g_strdup_printf ("thread %s (%d)", thread->name, thread->tid));
  }
  if (pt_profiling_is_of_block (self) || self->scope.tid)
    return;
  PT_EACH (PtProcess, process, snapshot->processes) {
    if (!self->subject && pt_profiling_covers (self, process->pid))
      name_subject (self, g_strdup_printf ("%s (%d)", process->name, process->pid));
  }
  if (self->samplers->len > 1)
    name_subject (self, g_strdup_printf ("%u processes", self->samplers->len));
}

gboolean
pt_profiling_check_scope (const PtProfiling *self, GError **error)
{
  if (self->scope.tid && self->samplers->len == 0)
    return pt_fail (error, "The process has no thread %d; pipetop -b lists its threads",
                    self->scope.tid);
  if (!self->block_name || g_hash_table_size (self->blocks) > 0)
    return TRUE;

  g_autofree char *name = pt_text_make_printable (self->block_name);
  g_autoptr (GString) others = g_string_new (NULL);
  const GArray *blocks = self->latest ? self->latest->blocks : NULL;

  for (guint i = 0; blocks && i < MIN (blocks->len, MAX_NAMES_LISTED); i++)
    g_string_append_printf (others, "%s%s", i ? ", " : "it has ",
                            g_array_index (blocks, PtBlock, i).name);
  if (blocks && blocks->len > MAX_NAMES_LISTED)
    g_string_append (others, " and more");
  return pt_fail (error, "The process has no block named %s: %s", name,
                  others->len ? others->str : "none can be seen; for GStreamer, add --attach");
}

static gboolean
is_in_scope (int tid, PtBlockId block, double cost_s, gpointer data)
{
  PtProfiling *self = data;

  if (!pt_profiling_is_of_block (self))
    return TRUE;
  if (block == PT_NO_BLOCK)
    block = GPOINTER_TO_UINT (g_hash_table_lookup (self->owners, GINT_TO_POINTER (tid)));
  self->all_s += cost_s;
  self->unplaced_s += block == PT_NO_BLOCK ? cost_s : 0;
  return g_hash_table_contains (self->blocks, GUINT_TO_POINTER (block));
}

PtProfile *
pt_profiling_profile (PtProfiling *self)
{
  self->all_s = self->unplaced_s = 0;

  PtProfile *profile = pt_sampler_profile (
      self->samplers, self->subject ? self->subject : "the process", is_in_scope, self);

  profile->elapsed_s = elapsed_s (self);
  if (self->unplaced_s > NOTABLE_SHARE * self->all_s)
    pt_profile_add_note (profile, "%.0f%% of the process's CPU time belongs to no known block.",
                         100 * self->unplaced_s / self->all_s);
  pt_profile_finish (profile);
  return profile;
}
