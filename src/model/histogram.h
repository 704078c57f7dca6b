/* A sparse histogram of durations. Percentiles do not merge; these do.
 *
 * Buckets are logarithmic: 16 to an octave from 1 ms up, 4 to an octave below. Each keeps the mean
 * of its samples, so a steady duration reads true wherever it lies in its bucket. The longest
 * duration stands apart, as the last entry. */
#pragma once

#include <glib.h>

typedef struct {
  double mean_ms;
  double count;
} PtBucket;

/* A GArray of PtBucket, by rising mean. NULL is the empty histogram. Free with g_array_unref(). */
typedef GArray PtHistogram;

/* Both make *@histogram if it is NULL. Negative or non-finite input is left out. */
void pt_histogram_add (PtHistogram **histogram, double ms, double count);
void pt_histogram_merge (PtHistogram **histogram, const PtHistogram *other);

/* Writes p50, p99 and max to @out; unknown if the histogram is empty. */
void pt_histogram_percentiles (const PtHistogram *histogram, double out[3]);
