/* The records' part of threads.h: threads and accounts come and go. */
#include "tracer/threads.h"

#include "feed/clock.h"
#include "tracer/sharing.h"
#include "tracer/timeline/timeline.h"

#include <pthread.h>
#include <signal.h>

enum {
  PATIENCE_NS = 30000,
  /* Queues sleep and wake within microseconds when they hand buffers over one by one. */
  QUEUE_PATIENCE_NS = 4000,
};

/* Under the registry's lock. */
typedef struct {
  PtSlots thread_slots, account_slots;
  PtThread *threads[PT_FEED_MAX_THREADS];
  PtAccount accounts[PT_FEED_MAX_ACCOUNTS];
} Tables;

static Tables *tables;
static pthread_key_t exit_key;
__thread PtThread *pt_this_thread;

static void
retire_locked (PtThread *thread)
{
  for (guint slot = 0; slot < tables->account_slots.used; slot++) {
    if (tables->accounts[slot].thread == thread)
      pt_store (tables->accounts[slot].thread, NULL);
  }
  if (thread->serial) {
    pt_write_begin (&thread->feed->sequence);
    thread->feed->tid = thread->feed->account = thread->feed->root = 0;
    pt_write_end (&thread->feed->sequence);
    tables->threads[PT_FEED_SLOT (thread->serial)] = NULL;
    pt_slots_give_back (&tables->thread_slots, thread->serial);
  }
}

static void
thread_ends (gpointer data)
{
  PtThread *thread = data;

  /* Not so in a forked child. */
  if (thread != pt_this_thread)
    return;
  if (thread->sampling)
    pt_thread_book_tick (thread);
  else
    pt_thread_book (thread);
  pt_timeline_thread_ends (thread);
  pt_this_thread = NULL;
  pt_registry_lock ();
  retire_locked (thread);
  pt_registry_unlock ();
  g_free (thread);
}

void
pt_threads_init (void)
{
  pthread_key_create (&exit_key, thread_ends);
}

gboolean
pt_threads_open (PtFeed *feed)
{
  tables = pt_map_sparse (sizeof (Tables), -1);
  if (!tables)
    return FALSE;
  tables->thread_slots =
      (PtSlots){ &feed->header, PT_FEED_THREADS, PT_FEED_MAX_THREADS, .rest = 64 };
  tables->account_slots =
      (PtSlots){ &feed->header, PT_FEED_ACCOUNTS, PT_FEED_MAX_ACCOUNTS, .rest = 64 };
  return TRUE;
}

void
pt_thread_forget (void)
{
  pt_this_thread = NULL;
}

static PtThread *
find_locked (pid_t tid)
{
  for (guint slot = 0; slot < tables->thread_slots.used; slot++) {
    if (tables->threads[slot] && tables->threads[slot]->tid == tid)
      return tables->threads[slot];
  }
  return NULL;
}

static PtThread *
add_thread_locked (pid_t tid, guint64 cpu_ns)
{
  PtThread *thread = g_new0 (PtThread, 1);
  guint64 now = pt_clock_ns (CLOCK_MONOTONIC);

  thread->tid = tid;
  thread->is_main = tid == getpid ();
  thread->window_ns = now;
  thread->cpu_at_window_ns = cpu_ns;
  thread->dice = (guint32) tid;
  thread->nobody = (PtAccount){ .thread = thread, .patience_ns = PATIENCE_NS };
  thread->account = &thread->nobody;
  thread->serial = pt_slots_take (&tables->thread_slots);
  thread->feed = &thread->unlisted;
  if (thread->serial) {
    thread->feed = &pt_feed->threads[PT_FEED_SLOT (thread->serial)];
    tables->threads[PT_FEED_SLOT (thread->serial)] = thread;
  }
  pt_write_begin (&thread->feed->sequence);
  *thread->feed = (PtFeedThread){ .sequence = thread->feed->sequence,
                                  .serial = thread->serial,
                                  .tid = (guint32) tid,
                                  .mark_ns = now,
                                  .cpu_booked_ns = cpu_ns };
  pt_write_end (&thread->feed->sequence);
  return thread;
}

static void
drop_adopted_locked (PtThread *thread)
{
  if (thread && thread->adopted) {
    retire_locked (thread);
    g_free (thread);
  }
}

PtThread *
pt_thread_register (void)
{
  pid_t tid = (pid_t) syscall (SYS_gettid);
  guint64 cpu_ns = pt_clock_ns (CLOCK_THREAD_CPUTIME_ID);

  pt_registry_lock ();
  drop_adopted_locked (find_locked (tid));
  pt_this_thread = add_thread_locked (tid, cpu_ns);
  pt_registry_unlock ();
  pthread_setspecific (exit_key, pt_this_thread);
  return pt_this_thread;
}

static PtAccount *
search (const PtBlock *block, const PtThread *thread, PtFeedAccountKind kind)
{
  for (PtAccount *account = pt_acquire (block->accounts); account;
       account = pt_acquire (account->next)) {
    if (pt_load (account->thread) == thread && account->kind == kind && account->block == block)
      return account;
  }
  return NULL;
}

static PtAccount *
open_account_locked (PtThread *thread, PtBlock *block, PtFeedAccountKind kind)
{
  PtAccount *account = search (block, NULL, kind);

  if (!account) {
    PtFeedSerial serial = pt_slots_take (&tables->account_slots);
    gboolean hands_over = kind == PT_FEED_TASK ? !(block->flags & PT_FEED_SOURCE)
                                               : block->flags & (PT_FEED_QUEUE | PT_FEED_MIXER);

    if (!serial)
      return &thread->nobody;
    account = &tables->accounts[PT_FEED_SLOT (serial)];
    *account = (PtAccount){ .block = block,
                            .serial = serial,
                            .kind = kind,
                            .patience_ns = hands_over ? QUEUE_PATIENCE_NS : PATIENCE_NS,
                            .feed = &pt_feed->accounts[PT_FEED_SLOT (serial)],
                            .next = block->accounts };
    pt_write_begin (&account->feed->sequence);
    *account->feed = (PtFeedAccount){
      .sequence = account->feed->sequence, .serial = serial, .block = block->serial, .kind = kind
    };
    pt_publish (block->accounts, account);
  }
  pt_write_begin (&account->feed->sequence);
  account->feed->thread = thread->serial;
  pt_write_end (&account->feed->sequence);
  pt_store (account->thread, thread);
  return account;
}

PtAccount *
pt_account_find (PtThread *thread, PtBlock *block, PtFeedAccountKind kind)
{
  if (!block || !thread->serial)
    return &thread->nobody;

  PtAccount *account = search (block, thread, kind);

  if (account)
    return account;
  /* With no slot left, each buffer would come here: spare it the lock. */
  if (pt_load (tables->account_slots.used) == PT_FEED_MAX_ACCOUNTS &&
      pt_load (tables->account_slots.freed.length) == 0 &&
      pt_load (pt_feed->header.full) & 1u << PT_FEED_ACCOUNTS && !search (block, NULL, kind))
    return &thread->nobody;
  pt_registry_lock ();
  account =
      block->flags & PT_FEED_DEAD ? &thread->nobody : open_account_locked (thread, block, kind);
  pt_registry_unlock ();
  return account;
}

void
pt_accounts_release (PtBlock *block)
{
  for (PtAccount *account = block->accounts; account; account = account->next) {
    pt_store (account->thread, NULL);
    pt_store (account->block, NULL);
    pt_slots_give_back (&tables->account_slots, account->serial);
  }
  pt_store (block->accounts, NULL);
}

void
pt_thread_work_for (PtThread *thread, PtBlock *block, PtFeedAccountKind kind)
{
  PtAccount *account = pt_account_find (thread, block, kind);

  if (thread->depth > 0 || account == thread->account)
    return;

  guint64 now = pt_thread_pass (thread);

  pt_thread_set_account (thread, account);
  pt_store (thread->feed->root, account->serial);
  if (now && pt_load (pt_timeline_on))
    pt_timeline_work_for (thread, now, account->block, kind);
}

gboolean
pt_thread_is_known (pid_t tid)
{
  pt_registry_lock ();

  gboolean known = find_locked (tid) != NULL;

  pt_registry_unlock ();
  return known;
}

void
pt_thread_adopt (pid_t tid, PtBlock *block)
{
  /* The kernel's id for the scheduler's clock of one thread. */
  guint64 cpu_ns = pt_clock_ns ((clockid_t) (~(guint32) tid << 3 | 6));

  pt_registry_lock ();
  if (!find_locked (tid) && !(block->flags & PT_FEED_DEAD)) {
    PtThread *thread = add_thread_locked (tid, cpu_ns);

    thread->adopted = TRUE;
    if (thread->serial) {
      pt_thread_set_account (thread, open_account_locked (thread, block, PT_FEED_PLACED_WORKER));
      pt_store (thread->feed->root, thread->account->serial);
    } else {
      drop_adopted_locked (thread);
    }
  }
  pt_registry_unlock ();
}

void
pt_threads_drop_ended (void)
{
  pt_registry_lock ();
  for (guint slot = 0; slot < tables->thread_slots.used; slot++) {
    PtThread *thread = tables->threads[slot];

    if (thread && thread->adopted && syscall (SYS_tgkill, getpid (), thread->tid, 0) != 0)
      drop_adopted_locked (thread);
  }
  pt_registry_unlock ();
}
