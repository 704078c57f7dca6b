/* Sharing memory between one writer and any number of readers, with 32-bit atomics only.
 *
 * A record that begins with a sequence counter is odd while it is written. A reader copies it and
 * tries again, a bounded number of times, if the counter moved. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* For single words that stand on their own. */
#define pt_load(place) __atomic_load_n (&(place), __ATOMIC_RELAXED)
#define pt_store(place, value) __atomic_store_n (&(place), (value), __ATOMIC_RELAXED)
#define pt_add(place, value) __atomic_fetch_add (&(place), (value), __ATOMIC_RELAXED)

/* What was written before pt_publish() is seen after the pt_acquire() that reads its value. */
#define pt_publish(place, value) __atomic_store_n (&(place), (value), __ATOMIC_RELEASE)
#define pt_acquire(place) __atomic_load_n (&(place), __ATOMIC_ACQUIRE)

static inline void
pt_write_begin (uint32_t *sequence)
{
  pt_store (*sequence, *sequence | 1);
  __atomic_thread_fence (__ATOMIC_RELEASE);
}

static inline void
pt_write_end (uint32_t *sequence)
{
  pt_publish (*sequence, (*sequence | 1) + 1);
}

/* Copies @record, which begins with its counter. On failure @copy holds nothing of use. */
static inline bool
pt_read_record (void *copy, const void *record, size_t size)
{
  const uint32_t *sequence = record;

  for (int attempt = 0; attempt < 64; attempt++) {
    uint32_t before = pt_acquire (*sequence);

    if (before % 2 == 0) {
      memcpy (copy, record, size);
      __atomic_thread_fence (__ATOMIC_ACQUIRE);
      if (pt_load (*sequence) == before)
        return true;
    }
  }
  return false;
}
