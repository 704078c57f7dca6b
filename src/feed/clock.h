/* Reads a clock, for the tracer and the monitor alike. */
#pragma once

#include <stdint.h>
#include <time.h>

/* 0 if there is no such clock. */
static inline uint64_t
pt_clock_ns (clockid_t clock)
{
  struct timespec now = { 0, 0 };

  clock_gettime (clock, &now);
  return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;
}
