/* Waiting on a word of the feed, and the clock that the feed's times are in. */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline uint64_t
pt_clock_ns (clockid_t clock)
{
  struct timespec now = { 0, 0 };

  clock_gettime (clock, &now);
  return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;
}

/* Sleeps while *@word is @value, for @timeout_ms at most; for good if that is negative. */
static inline void
pt_futex_wait (uint32_t *word, uint32_t value, long timeout_ms)
{
  /* The system call takes two longs, whatever the width of time_t. */
  long timeout[2] = { timeout_ms / 1000, timeout_ms % 1000 * 1000000 };

  syscall (SYS_futex, word, FUTEX_WAIT, value, timeout_ms < 0 ? NULL : timeout, NULL, 0);
}

static inline void
pt_futex_wake (uint32_t *word)
{
  syscall (SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
