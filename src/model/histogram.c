#include "model/histogram.h"

#include "model/metrics.h"

static int
bucket_of (double ms)
{
  double octave = log2 (MAX (ms, 1e-6));

  return (int) floor (octave * (octave < 0 ? 4 : 16));
}

/* Adds to one of the first @length buckets, or between them. */
static void
add_to_bucket (PtHistogram *histogram, guint length, PtBucket added)
{
  PtBucket *buckets = (PtBucket *) (gpointer) histogram->data;
  guint low = 0;

  for (guint high = length; low < high;) {
    guint middle = (low + high) / 2;

    if (buckets[middle].mean_ms < added.mean_ms)
      low = middle + 1;
    else
      high = middle;
  }

  int wanted = bucket_of (added.mean_ms);

  for (guint i = low ? low - 1 : 0; i <= low && i < length; i++) {
    if (bucket_of (buckets[i].mean_ms) == wanted) {
      buckets[i].count += added.count;
      buckets[i].mean_ms += (added.mean_ms - buckets[i].mean_ms) * (added.count / buckets[i].count);
      return;
    }
  }
  g_array_insert_val (histogram, low, added);
}

void
pt_histogram_add (PtHistogram **histogram, double ms, double count)
{
  PtBucket added = { ms, count };

  if (!isfinite (ms) || !isfinite (count) || ms < 0 || count <= 0)
    return;
  if (!*histogram)
    *histogram = g_array_new (FALSE, FALSE, sizeof (PtBucket));
  if ((*histogram)->len == 0) {
    g_array_append_val (*histogram, added);
    return;
  }

  PtBucket *longest = &g_array_index (*histogram, PtBucket, (*histogram)->len - 1), other = added;

  if (ms == longest->mean_ms) {
    longest->count += count;
    return;
  }
  if (ms > longest->mean_ms) {
    other = *longest;
    *longest = added;
  }
  add_to_bucket (*histogram, (*histogram)->len - 1, other);
}

void
pt_histogram_merge (PtHistogram **histogram, const PtHistogram *other)
{
  for (guint i = 0; other && i < other->len; i++) {
    const PtBucket *bucket = &g_array_index (other, PtBucket, i);

    pt_histogram_add (histogram, bucket->mean_ms, bucket->count);
  }
}

void
pt_histogram_percentiles (const PtHistogram *histogram, double out[3])
{
  static const double shares[3] = { 0.5, 0.99, 1 };
  guint length = histogram ? histogram->len : 0;
  double total = 0, seen = 0;

  out[0] = out[1] = out[2] = PT_UNKNOWN;
  for (guint i = 0; i < length; i++)
    total += g_array_index (histogram, PtBucket, i).count;
  for (guint i = 0, next = 0; i < length; i++) {
    const PtBucket *bucket = &g_array_index (histogram, PtBucket, i);

    seen += bucket->count;
    while (next < 3 && seen >= shares[next] * total)
      out[next++] = bucket->mean_ms;
  }
}
