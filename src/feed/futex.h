/* Waiting on a word of the feed. */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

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
