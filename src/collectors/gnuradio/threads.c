#include "collectors/gnuradio/threads.h"

#include "target/proc.h"

#define NAME_LENGTH 15

static const char *const runtime_prefixes[] = {
  "python",  "QXcb",  "QDBus",  "QThread", "QSG",       "Qt bearer", "Wayland",  "Thread (pooled",
  "Thread-", "gmain", "gdbus",  "dconf",   "llvmpipe-", "pool-",     "Dummy-",   "jemalloc",
  "[pango]", "ZMQbg", "libusb", "uhd_",    "pipetop",   "threaded-", "alsa-pip", "pw-data-loop",
};

/* The name is the type and the unique id. To fit 15 bytes the type is cut, and up to 3.10.11 the id
 * then loses its last digit. */
gboolean
pt_gr_thread_name_fits (const char *name, const PtGrBlock *block)
{
  char id[24];
  gsize id_length = g_snprintf (id, sizeof id, "%u", (guint) block->unique_id);
  gsize type_length = strlen (block->type), shared = 0;

  while (name[shared] && name[shared] == block->type[shared])
    shared++;
  /* A snapshot spells unprintable bytes, and the pieces of a cut character, as \xNN. */
  if (shared < type_length && g_str_has_prefix (name + shared, "\\x"))
    return TRUE;
  if (type_length + id_length <= NAME_LENGTH)
    return shared == type_length && strcmp (name + shared, id) == 0;
  if (strlen (name) != NAME_LENGTH)
    return FALSE;
  if (shared == NAME_LENGTH)
    return TRUE;
  for (gsize cut = NAME_LENGTH - id_length; cut <= shared; cut++) {
    if (strncmp (name + cut, id, NAME_LENGTH - cut) == 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_runtime (const PtThread *thread, const char *process_name)
{
  if (thread->tid == thread->pid || g_strcmp0 (thread->name, process_name) == 0)
    return TRUE;
  /* Mesa's threads are "PROGRAM:disk$0", "PROGRAM:sh0" and the like. */
  if (strchr (thread->name, ':'))
    return strpbrk (thread->name, "0123456789") && !strstr (thread->name, "::");
  for (gsize i = 0; i < G_N_ELEMENTS (runtime_prefixes); i++) {
    if (g_str_has_prefix (thread->name, runtime_prefixes[i]))
      return !g_str_has_prefix (thread->name, "python_");
  }
  return FALSE;
}

void
pt_gr_threads_mark_runtime (PtSnapshot *snapshot, int pid)
{
  const PtProcess *process = pt_snapshot_find_process (snapshot, pid);

  PT_EACH (PtThread, thread, snapshot->threads) {
    if (thread->pid == pid && thread->role == PT_THREAD_OTHER &&
        is_runtime (thread, process ? process->name : NULL))
      thread->role = PT_THREAD_RUNTIME;
  }
}

/* A block's thread has a number at the end of its name, unless that was cut off. */
static gboolean
is_named_like_a_block (const PtThread *thread)
{
  gsize length = strlen (thread->name);

  return length >= NAME_LENGTH || (length > 1 && g_ascii_isdigit (thread->name[length - 1]));
}

gboolean
pt_gr_threads_name_a_block (const PtSnapshot *snapshot, int pid)
{
  const PtProcess *process = pt_snapshot_find_process (snapshot, pid);
  char name[PT_PROC_NAME_SIZE];

  PT_EACH (PtThread, thread, snapshot->threads) {
    if (thread->pid == pid && is_named_like_a_block (thread) &&
        !is_runtime (thread, process ? process->name : NULL) &&
        pt_proc_thread_name (pid, thread->tid, name))
      return TRUE;
  }
  return FALSE;
}

void
pt_gr_thread_assign (PtThread *thread, PtThreadRole role, PtBlock *block)
{
  thread->role = role;
  thread->block = block->id;
  pt_block_add_tid (block, thread->tid);
  block->v[PT_BLOCK_CPU_PCT] =
      pt_sum_known (block->v[PT_BLOCK_CPU_PCT], thread->v[PT_THREAD_CPU_PCT]);
  if (role == PT_THREAD_WORKER)
    block->v[PT_BLOCK_WORKER_CPU_PCT] =
        pt_sum_known (block->v[PT_BLOCK_WORKER_CPU_PCT], thread->v[PT_THREAD_CPU_PCT]);
  block->v[PT_BLOCK_RUNQUEUE_PCT] =
      fmax (block->v[PT_BLOCK_RUNQUEUE_PCT], thread->v[PT_THREAD_RUNQUEUE_PCT]);
}

/* The one block whose thread is called @name, or PT_NO_BLOCK. */
static PtBlockId
find_namesake (GHashTable **by_name, const PtSnapshot *snapshot, int pid, const char *name)
{
  if (!*by_name) {
    *by_name = g_hash_table_new (g_str_hash, g_str_equal);
    PT_EACH (PtThread, thread, snapshot->threads) {
      if (thread->pid != pid || thread->role != PT_THREAD_STREAMING)
        continue;

      PtBlockId block =
          g_hash_table_contains (*by_name, thread->name) ? PT_NO_BLOCK : thread->block;

      g_hash_table_insert (*by_name, (char *) thread->name, GUINT_TO_POINTER (block));
    }
  }
  return GPOINTER_TO_UINT (g_hash_table_lookup (*by_name, name));
}

void
pt_gr_threads_assign_workers (PtSnapshot *snapshot, int pid)
{
  g_autoptr (GHashTable) by_name = NULL;

  PT_EACH (PtThread, thread, snapshot->threads) {
    if (thread->pid != pid || thread->role != PT_THREAD_OTHER)
      continue;

    PtBlock *block =
        pt_snapshot_find_block (snapshot, find_namesake (&by_name, snapshot, pid, thread->name));

    if (block)
      pt_gr_thread_assign (thread, PT_THREAD_WORKER, block);
  }
}

struct PtGrNamedBlocks {
  int pid;
  GHashTable *ids; /* a thread's serial to its block's id */
};

PtGrNamedBlocks *
pt_gr_named_blocks_new (int pid)
{
  PtGrNamedBlocks *named = g_new (PtGrNamedBlocks, 1);

  *named = (PtGrNamedBlocks){ pid, g_hash_table_new (NULL, NULL) };
  return named;
}

void
pt_gr_named_blocks_free (PtGrNamedBlocks *named)
{
  g_hash_table_unref (named->ids);
  g_free (named);
}

void
pt_gr_named_blocks_add (PtGrNamedBlocks *named, PtSnapshot *snapshot)
{
  g_autoptr (GHashTable) earlier = g_steal_pointer (&named->ids);

  named->ids = g_hash_table_new (NULL, NULL);
  PT_EACH (PtThread, thread, snapshot->threads) {
    if (thread->pid != named->pid || thread->role != PT_THREAD_OTHER ||
        !is_named_like_a_block (thread))
      continue;

    gsize type_length = strlen (thread->name);

    while (type_length > 1 && g_ascii_isdigit (thread->name[type_length - 1]))
      type_length--;

    g_autofree char *type =
        g_strndup (thread->name, MIN (type_length, strcspn (thread->name, "<")));
    gpointer serial = GUINT_TO_POINTER (thread->serial);
    PtBlockId id = GPOINTER_TO_UINT (g_hash_table_lookup (earlier, serial));

    if (id == PT_NO_BLOCK)
      id = pt_block_id_new ();
    g_hash_table_insert (named->ids, serial, GUINT_TO_POINTER (id));
    pt_gr_thread_assign (thread, PT_THREAD_STREAMING,
                         pt_snapshot_add_block (snapshot, named->pid, id, thread->name, type));
  }
}
