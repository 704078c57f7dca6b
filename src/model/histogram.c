#include "model/histogram.h"

#include "model/metrics.h"

static int
bucket_of (double ms)
{
  double octave = log2 (MAX (ms, 1e-6));

  return (int) floor (octave * (octave < 0 ? 4 : 16));
}

void
pt_histogram_add (PtHistogram **histogram, double ms, double count)
{
  if (!isfinite (ms) || !isfinite (count) || ms < 0 || count <= 0)
    return;
  if (!*histogram)
    *histogram = g_array_new (FALSE, FALSE, sizeof (PtBucket));

  PtBucket *buckets = (PtBucket *) (*histogram)->data;
  guint length = (*histogram)->len, low = 0;

  for (guint high = length; low < high;) {
    guint middle = (low + high) / 2;

    if (buckets[middle].mean_ms < ms)
      low = middle + 1;
    else
      high = middle;
  }

  int wanted = bucket_of (ms);

  for (guint i = low ? low - 1 : 0; i <= low && i < length; i++) {
    if (bucket_of (buckets[i].mean_ms) == wanted) {
      buckets[i].count += count;
      buckets[i].mean_ms += (ms - buckets[i].mean_ms) * (count / buckets[i].count);
      return;
    }
  }

  PtBucket added = { ms, count };

  g_array_insert_val (*histogram, low, added);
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
