/* Books each thread's time to the blocks that it works for.
 *
 * A thread is always on one account. Whenever it passes to another, the time since the last pass is
 * booked. A short spell is taken for CPU time; after a longer one the thread's CPU clock, which is
 * a system call, tells work from waiting.
 *
 * A very fast thread times only bursts of calls. Between bursts it reads just the coarse clock,
 * which is nearly free and still gives away a call that lasts for several kernel ticks. Monitors
 * share out the untimed remainder in the proportions that the bursts found. */
#pragma once

#include "feed/futex.h"
#include "tracer/registry.h"

typedef struct PtThread PtThread;

struct PtAccount {
  PtThread *thread; /* NULL when no thread has it */
  PtBlock *block;
  PtFeedSerial serial;
  PtFeedAccountKind kind;
  guint32 patience_ns; /* a spell longer than this may hold a sleep */
  PtFeedAccount *feed;
  PtAccount *next; /* of the same block */
};

/* Belongs to its thread alone. */
struct PtThread {
  PtAccount *account; /* never NULL; `nobody` when it works for no block */
  PtPad *pad;         /* whose buffer call is the innermost open call, or NULL */
  PtFeedThread *feed;
  guint depth;
  gboolean sampling; /* between two bursts */
  guint32 pushes;
  guint32 turn_at; /* the push at which a burst begins or ends */
  long coarse;
  gboolean is_main;

  guint ratio; /* untimed pushes for each timed one; 0 while all are timed */
  guint32 pushes_at_turn, pushes_at_mark, pushes_at_window;
  guint64 window_ns, cpu_at_window_ns;
  guint64 unchecked_ns; /* taken for CPU time since the CPU clock was read */
  guint64 push_ns;      /* what an untimed push costs */
  guint32 dice;

  PtFeedSerial serial;
  pid_t tid;
  gboolean adopted;
  gpointer timeline; /* the timeline's own */
  PtAccount nobody;
  PtFeedThread unlisted; /* stands in for `feed` when that table is full */
};

extern __thread PtThread *pt_this_thread;

void pt_threads_init (void);
gboolean pt_threads_open (PtFeed *feed);
void pt_thread_forget (void);
PtThread *pt_thread_register (void);

/* The account of @thread for @block, which may be NULL. Takes the registry's lock the first time.
 */
PtAccount *pt_account_find (PtThread *thread, PtBlock *block, PtFeedAccountKind kind);
/* Before the slot of @block is used again, under the registry's lock. */
void pt_accounts_release (PtBlock *block);

/* Outside any call: from now on the calling @thread works for @block, or for nobody. */
void pt_thread_work_for (PtThread *thread, PtBlock *block, PtFeedAccountKind kind);

/* For other threads than the caller: workers that the tracer did not see being created. */
gboolean pt_thread_is_known (pid_t tid);
void pt_thread_adopt (pid_t tid, PtBlock *block);
void pt_threads_drop_ended (void);

/* The slow halves of the functions below. */
guint64 pt_thread_book (PtThread *thread);
void pt_thread_book_tick (PtThread *thread);
guint64 pt_thread_turn (PtThread *thread);

static inline PtThread *
pt_thread_self (void)
{
  PtThread *thread = pt_this_thread;

  return G_LIKELY (thread) ? thread : pt_thread_register ();
}

static inline void
pt_thread_set_account (PtThread *thread, PtAccount *account)
{
  thread->account = account;
  pt_store (thread->feed->account, account->serial);
}

static inline long
pt_coarse_clock (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC_COARSE, &now);
  return (long) now.tv_sec ^ now.tv_nsec;
}

/* Call before each change of account. Returns the time, or 0 if this pass is not timed. */
static inline guint64
pt_thread_pass (PtThread *thread)
{
  if (!thread->sampling)
    return pt_thread_book (thread);
  if (G_UNLIKELY (pt_coarse_clock () != thread->coarse))
    pt_thread_book_tick (thread);
  return 0;
}

/* The same as a buffer call begins. Bursts begin and end with an outermost call if one comes in
 * time, so that they see a buffer's whole way through the thread. */
static inline guint64
pt_thread_pass_buffer (PtThread *thread)
{
  gint32 overdue = (gint32) (++thread->pushes - thread->turn_at);

  if (G_UNLIKELY (overdue >= 0) && (thread->depth == 0 || overdue > 2 * PT_FEED_MAX_BLOCKS))
    return pt_thread_turn (thread);
  return pt_thread_pass (thread);
}

static inline void
pt_thread_time_next_push (PtThread *thread)
{
  thread->turn_at = thread->pushes;
}
