#include "target/attach/parked.h"

#include "target/maps.h"
#include "target/proc.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How long to hope for a thread that is known not to stream. */
#define ANY_THREAD_AFTER_US 30000
/* The C library holds none of its locks for this long. */
#define LONG_LOCK_WAIT_US 300000
/* For the saved state and for dlopen(). */
#define STACK_ROOM 65536
/* How far to look for a better thread than the main one. */
#define EARLY_THREADS 32

static PtWait
classify_futex (const gulong arguments[6])
{
  int operation = (int) arguments[1] & FUTEX_CMD_MASK;
  int expected = (int) arguments[2];

  if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
    return PT_WAIT_UNSAFE;
  /* A contended lock is 2 in glibc and negative in musl. */
  if (operation == FUTEX_WAIT && !arguments[3] && (expected == 2 || expected < 0))
    return PT_WAIT_LOCK;
  return PT_WAIT_CONDITION;
}

/* Left out are calls that fail with EINTR when a debugger stops the thread (epoll_wait, sigwait,
 * reads with a timeout), and those that hold a signal mask of their own. */
PtWait
pt_parked_classify (glong number, const gulong arguments[6])
{
  switch (number) {
#ifdef SYS_poll
  case SYS_poll:
  case SYS_pause:
#endif
#ifdef SYS_select
  case SYS_select:
#endif
#ifdef SYS__newselect
  case SYS__newselect:
#endif
#ifdef SYS_clock_nanosleep_time64
  case SYS_clock_nanosleep_time64:
#endif
#ifdef SYS_nanosleep
  case SYS_nanosleep:
  case SYS_clock_nanosleep:
  case SYS_wait4:
#endif
  case SYS_waitid:
  case SYS_restart_syscall: /* one of the timed waits, interrupted before */
    return PT_WAIT_SLEEP;
#ifdef SYS_ppoll_time64
  case SYS_ppoll_time64:
#endif
#ifdef SYS_ppoll
  case SYS_ppoll:
#endif
    return arguments[3] ? PT_WAIT_UNSAFE : PT_WAIT_SLEEP;
#ifdef SYS_pselect6_time64
  case SYS_pselect6_time64:
#endif
#ifdef SYS_pselect6
  case SYS_pselect6:
#endif
    return arguments[5] ? PT_WAIT_UNSAFE : PT_WAIT_SLEEP;
#ifdef SYS_futex_time64
  case SYS_futex_time64:
#endif
#ifdef SYS_futex
  case SYS_futex:
#endif
    return classify_futex (arguments);
  default:
    return PT_WAIT_UNSAFE;
  }
}

/* The file has "running", or the call's number, its six arguments, and sp and pc. */
static gboolean
read_parked (int pid, int tid, PtParked *parked)
{
  char line[256], *at = line;
  gulong fields[9];

  if (!pt_proc_read (AT_FDCWD, line, sizeof line, "/proc/%d/task/%d/syscall", pid, tid))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    const char *start = at;

    fields[i] = g_ascii_strtoull (start, &at, 0);
    if (at == start)
      return FALSE;
  }
  *parked = (PtParked){ tid, pt_parked_classify (fields[0], fields + 1), fields[7], fields[8] };
  return parked->wait != PT_WAIT_UNSAFE;
}

/* A coroutine's or a signal handler's stack is of unknown size, so it must be the thread's own:
 * the one below its descriptor, where the C library keeps the head of its robust futex list. */
static gboolean
has_room (int pid, const PtMaps *maps, const PtParked *parked)
{
  const PtMapping *stack = pt_maps_find_address (maps, parked->sp);
  gulong descriptor = 0;
  gsize size;

  if (!stack || parked->sp - stack->start < STACK_ROOM)
    return FALSE;
  if (parked->tid == pid)
    return strcmp (stack->path, "[stack]") == 0;
  syscall (SYS_get_robust_list, parked->tid, &descriptor, &size);
  return !descriptor || (descriptor > parked->sp && descriptor < stack->end);
}

/* Lower is better: GLib's idle helper thread, the main thread, then any that may be streaming. */
enum {
  RANK_HELPER,
  RANK_MAIN,
  RANK_SLEEPING,
  RANK_WAITING,
  RANK_LOCKED,
  RANK_NONE,
};

static int
rank_of (int pid, const PtParked *parked)
{
  char name[PT_PROC_NAME_SIZE];

  if (parked->wait == PT_WAIT_LOCK)
    return RANK_LOCKED;
  if (parked->tid == pid)
    return RANK_MAIN;
  if (parked->wait == PT_WAIT_CONDITION)
    return RANK_WAITING;
  if (pt_proc_thread_name (pid, parked->tid, name) && strcmp (name, "gmain") == 0)
    return RANK_HELPER;
  return RANK_SLEEPING;
}

static gboolean
has_waited_long (PtParkedSearch *search, int tid, gint64 now_us)
{
  gint64 switches = pt_proc_status_number (search->pid, tid, "voluntary_ctxt_switches");

  if (tid != search->locked_tid || switches != search->locked_switches) {
    search->locked_tid = tid;
    search->locked_switches = switches;
    search->locked_since_us = now_us;
  }
  return now_us - search->locked_since_us >= LONG_LOCK_WAIT_US;
}

gboolean
pt_parked_find (PtParkedSearch *search, PtParked *parked)
{
  g_autoptr (GArray) tids = pt_proc_tids (search->pid);
  g_autoptr (PtMaps) maps = pt_maps_read (search->pid, NULL);
  gint64 now_us = g_get_monotonic_time ();
  int best = RANK_NONE;

  if (!maps)
    return FALSE;
  for (guint seen = 0; seen < tids->len && best > (seen < EARLY_THREADS ? RANK_HELPER : RANK_MAIN);
       seen++) {
    int tid = g_array_index (tids, int, seen);
    PtParked candidate;

    if (!read_parked (search->pid, tid, &candidate) || !has_room (search->pid, maps, &candidate))
      continue;

    int rank = rank_of (search->pid, &candidate);

    if (rank < best) {
      best = rank;
      *parked = candidate;
    }
  }
  if (best == RANK_LOCKED)
    return has_waited_long (search, parked->tid, now_us);
  return best <= RANK_MAIN ||
         (best != RANK_NONE && now_us - search->started_us >= ANY_THREAD_AFTER_US);
}
