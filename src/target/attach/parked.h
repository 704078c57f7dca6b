/* Chooses a thread that can call dlopen() without harm: one that waits in the kernel, in a call
 * that the C library never makes under its own locks and that can be taken up again unnoticed. */
#pragma once

#include <glib.h>

/* Best first. */
typedef enum {
  PT_WAIT_SLEEP,     /* poll, select, nanosleep... */
  PT_WAIT_CONDITION, /* a futex that is no lock */
  PT_WAIT_LOCK,      /* it could be malloc's, unless the wait lasts */
  PT_WAIT_UNSAFE,
} PtWait;

typedef struct {
  int tid;
  PtWait wait;
  gulong sp;
  gulong pc; /* just after the system call instruction */
} PtParked;

/* A search goes on over several attempts. Start one with only `pid` and `started_us` set. */
typedef struct {
  int pid;
  gint64 started_us;
  int locked_tid; /* this thread has waited for a lock, without waking, since that time */
  gint64 locked_switches;
  gint64 locked_since_us;
} PtParkedSearch;

PtWait pt_parked_classify (glong number, const gulong arguments[6]);

/* Looks at the threads once. The longer the search has lasted, the less it asks. */
gboolean pt_parked_find (PtParkedSearch *search, PtParked *parked);
