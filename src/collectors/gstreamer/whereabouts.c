/* Which block each thread works for, and in which it is held. */
#include "collectors/gstreamer/mirror.h"

/* A thread counts as held after this long in one block. */
#define HELD_NS 100e6

GHashTable *
pt_mirror_index_threads (const PtMirror *mirror)
{
  GHashTable *rows = g_hash_table_new (NULL, NULL);

  PT_EACH (PtThread, row, mirror->snapshot->threads) {
    if (row->pid == mirror->pid)
      g_hash_table_insert (rows, GINT_TO_POINTER (row->own_tid), row);
  }
  return rows;
}

/* Between jobs a pool's thread works for nobody; it goes with the block that it did most for. */
static const PtMirrorAccount *
find_employer (const PtMirror *mirror, const PtMirrorThread *thread)
{
  const PtMirrorAccount *root = pt_mirror_find (mirror, PT_FEED_ACCOUNTS, thread->record.root);

  if (root && root->now.block && root->now.thread == thread)
    return root;
  root = NULL;
  for (const PtMirrorAccount *account = thread->now.accounts; account;
       account = account->now.next_of_thread) {
    if (account->now.block && account->record.kind == PT_FEED_WORKER &&
        account->now.times.cpu_ns > (root ? root->now.times.cpu_ns : 0))
      root = account;
  }
  return root;
}

static gboolean
is_held_in (const PtMirrorAccount *account)
{
  /* Outside any call it waits for input, unless it is a source's or it spins. */
  return account->record.kind == PT_FEED_CALLED ||
         (account->record.kind == PT_FEED_TASK &&
          (account->now.block->now.row->roles & PT_ROLE_SOURCE ||
           account->now.times.cpu_ns > account->now.times.off_ns));
}

static void
add_tid_once (PtBlock *block, int tid)
{
  if (!block->tids || g_array_index (block->tids, int, block->tids->len - 1) != tid)
    pt_block_add_tid (block, tid);
}

static void
place_thread (const PtMirror *mirror, const PtMirrorThread *thread)
{
  const PtMirrorAccount *employer = find_employer (mirror, thread);
  PtThread *row = thread->now.row;
  double held_ns =
      pt_growth (MAX (thread->record.mark_ns, mirror->measuring_since_ns), mirror->end_ns);

  if (employer) {
    row->block = employer->now.block->id;
    row->role = employer->record.kind == PT_FEED_TASK ? PT_THREAD_STREAMING : PT_THREAD_WORKER;
  }
  for (const PtMirrorAccount *account = thread->now.accounts; account;
       account = account->now.next_of_thread) {
    gboolean is_current = account->serial == thread->record.account;

    if (!account->now.block)
      continue;
    if (is_current || account->now.times.cpu_ns > 0 || account->now.blocked_ns > 0)
      add_tid_once (account->now.block->now.row, row->tid);
    if (is_current && held_ns >= HELD_NS && is_held_in (account)) {
      row->inside = account->now.block->id;
      row->v[PT_THREAD_INSIDE_S] = held_ns / 1e9;
    }
  }
}

static gboolean
holds_an_output (const PtMirrorBlock *block, guint32 tid)
{
  for (const PtMirrorInlet *link = block->now.links; link; link = link->now.next_link) {
    if (link->holder_tid == tid)
      return TRUE;
  }
  return FALSE;
}

/* @row has the stream lock of a pad of @block, in a call that began before pads were wrapped. */
static void
place_in_unseen_call (const PtMirror *mirror, PtThread *row, PtMirrorBlock *block, gboolean called)
{
  PtBlock *held = block->now.row;
  double held_ns = pt_growth (mirror->measuring_since_ns, mirror->end_ns);

  if (held->roles & PT_ROLE_BIN || held_ns < HELD_NS)
    return;
  add_tid_once (held, row->tid);
  if (!called) {
    row->block = block->id;
    row->role = PT_THREAD_STREAMING;
  }
  if (holds_an_output (block, (guint32) row->own_tid)) {
    held->v[PT_BLOCK_BLOCKED_PCT] = 100;
    held->v[PT_BLOCK_WAIT_PCT] = 0;
  } else if (called || held->roles & PT_ROLE_SOURCE) {
    row->inside = block->id;
    row->v[PT_THREAD_INSIDE_S] = held_ns / 1e9;
    if (!(held->roles & (PT_ROLE_QUEUE | PT_ROLE_MIXER)) && pt_known (row->v[PT_THREAD_CPU_PCT]))
      held->v[PT_BLOCK_WAIT_PCT] = MAX (100 - row->v[PT_THREAD_CPU_PCT], 0);
  }
}

void
pt_mirror_add_threads (PtMirror *mirror)
{
  g_autoptr (GHashTable) unseen = pt_mirror_index_threads (mirror);

  PT_EACH (PtMirrorThread, thread, mirror->tables[PT_FEED_THREADS]) {
    if (!thread->now.row)
      continue;
    place_thread (mirror, thread);
    if (thread->record.mark_ns >= mirror->measuring_since_ns)
      g_hash_table_remove (unseen, GUINT_TO_POINTER (thread->record.tid));
  }
  PT_EACH (PtMirrorOutlet, outlet, mirror->tables[PT_FEED_OUTLETS]) {
    PtThread *row = g_hash_table_lookup (unseen, GUINT_TO_POINTER (outlet->holder_tid));
    PtMirrorBlock *block = pt_mirror_find (mirror, PT_FEED_BLOCKS, outlet->pad.block);

    if (row && block && block->now.row && block->was_at_work)
      place_in_unseen_call (mirror, row, block, FALSE);
  }
  PT_EACH (PtMirrorInlet, inlet, mirror->tables[PT_FEED_INLETS]) {
    PtThread *row = g_hash_table_lookup (unseen, GUINT_TO_POINTER (inlet->holder_tid));

    if (row && inlet->now.block && inlet->now.block->was_at_work)
      place_in_unseen_call (mirror, row, inlet->now.block, TRUE);
  }
  PT_EACH (PtThread, row, mirror->snapshot->threads) {
    if (row->pid == mirror->pid && (g_strcmp0 (row->name, PT_SERVICE_THREAD) == 0 ||
                                    g_strcmp0 (row->name, PT_INSPECTOR_THREAD) == 0))
      row->role = PT_THREAD_RUNTIME;
  }
}
