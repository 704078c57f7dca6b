/* The feed's histogram of durations: 4 buckets to an octave below 1 ms and 16 above.
 * Each bucket also sums where in it the samples fell, which gives their mean. */
#pragma once

#include "feed/sequence.h"

enum {
  PT_FEED_LOWEST_OCTAVE = 4,
  PT_FEED_FINE_OCTAVE = 20,
  PT_FEED_END_OCTAVE = 42, /* 73 minutes; longer durations are left out */
  PT_FEED_COARSE_BUCKETS = 4 * (PT_FEED_FINE_OCTAVE - PT_FEED_LOWEST_OCTAVE),
  PT_FEED_BUCKETS = PT_FEED_COARSE_BUCKETS + 16 * (PT_FEED_END_OCTAVE - PT_FEED_FINE_OCTAVE),
};

/* Both wrap; readers take differences. */
typedef struct {
  uint32_t count;
  uint32_t places; /* the sum of 256ths of the bucket's width */
} PtFeedBucket;

typedef struct {
  uint32_t first; /* buckets outside [first, end) are empty, and their pages untouched */
  uint32_t end;
  uint32_t estimates; /* how many samples were estimates */
  uint32_t longest;   /* 256 times its bucket plus its place; monitors set it back to 0 */
  PtFeedBucket buckets[PT_FEED_BUCKETS];
} PtFeedDurations;

/* May be called by several threads. */
static inline void
pt_feed_durations_add (PtFeedDurations *durations, uint64_t ns, bool estimate)
{
  if (ns >> PT_FEED_END_OCTAVE)
    return;
  if (ns < 1 << PT_FEED_LOWEST_OCTAVE)
    ns = 1 << PT_FEED_LOWEST_OCTAVE;

  unsigned zeros = (unsigned) __builtin_clzll (ns), octave = 63 - zeros;
  uint32_t fraction = (uint32_t) (ns << zeros << 1 >> 32);
  bool fine = octave >= PT_FEED_FINE_OCTAVE;
  unsigned bits = fine ? 4 : 2;
  uint32_t index = (fine ? PT_FEED_COARSE_BUCKETS + 16 * (octave - PT_FEED_FINE_OCTAVE)
                         : 4 * (octave - PT_FEED_LOWEST_OCTAVE)) +
                   (fraction >> (32 - bits));
  uint32_t place = fraction << bits >> 24;

  if (pt_load (durations->end) == 0 || index < pt_load (durations->first))
    pt_store (durations->first, index);
  if (index >= pt_load (durations->end))
    pt_store (durations->end, index + 1);
  if (256 * index + place > pt_load (durations->longest))
    pt_store (durations->longest, 256 * index + place);
  if (estimate)
    pt_add (durations->estimates, 1);
  pt_add (durations->buckets[index].places, place);
  pt_add (durations->buckets[index].count, 1);
}

/* The mean of the samples in @bucket, which is not empty and is number @index. */
static inline double
pt_feed_bucket_mean_ns (uint32_t index, PtFeedBucket bucket)
{
  bool fine = index >= PT_FEED_COARSE_BUCKETS;
  uint32_t steps = fine ? 16 : 4, step = fine ? index - PT_FEED_COARSE_BUCKETS : index;
  unsigned octave = (fine ? PT_FEED_FINE_OCTAVE : PT_FEED_LOWEST_OCTAVE) + step / steps;
  double place = ((double) bucket.places / bucket.count + 0.5) / 256;

  /* The first bucket takes all that is too short to measure. */
  if (index == 0)
    return 0;
  /* A reader may see one sample's place without its count, or the reverse. */
  if (place > 1)
    place = 0.5;
  return (double) ((uint64_t) 1 << octave) * (1 + (step % steps + place) / steps);
}
