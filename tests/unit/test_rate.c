/* Rates from arrival times, and the feed's histogram of durations. */
#include "support/test.h"

#include "feed/durations.h"
#include "model/rate.h"

#include <math.h>

typedef struct {
  PtArrivals arrivals, looked;
  PtRate rate;
  double looked_s;
} Stream;

static void
arrive (Stream *stream, double at_s)
{
  pt_arrivals_add (&stream->arrivals, at_s, 100);
}

static double
look (Stream *stream, double at_s)
{
  pt_rate_update (&stream->rate, &stream->looked, &stream->arrivals, stream->looked_s, at_s);
  stream->looked = stream->arrivals;
  stream->looked_s = at_s;
  return stream->rate.per_s;
}

static void
a_steady_stream_reads_true_at_any_phase (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 500; round++) {
    double per_s = exp (g_rand_double_range (rand, log (0.3), log (500)));
    double next_s = g_rand_double_range (rand, 0.01, 0.5);
    Stream stream = { 0 };

    for (int second = 1; second < 12; second++) {
      while (next_s <= second) {
        arrive (&stream, next_s);
        next_s += 1 / per_s;
      }
      look (&stream, second);
      if (stream.arrivals.count >= 2) {
        assert_between (stream.rate.per_s, per_s * 0.999, per_s * 1.001);
        assert_between (stream.rate.bytes_per_s, per_s * 99.9, per_s * 100.1);
      }
    }
  }
}

static void
gaps_have_a_mean_and_a_spread (void **state)
{
  Stream stream = { 0 };

  arrive (&stream, 0.5);
  look (&stream, 0.5);
  assert_true (isnan (stream.rate.gap_ms) && isnan (stream.rate.jitter_ms));
  for (int i = 0; i < 10; i++) {
    arrive (&stream, 0.51 + 0.04 * i);
    arrive (&stream, 0.54 + 0.04 * i);
  }
  look (&stream, 0.9);
  assert_between (stream.rate.gap_ms, 19.99, 20.01);
  assert_between (stream.rate.jitter_ms, 9.99, 10.01);
  arrive (&stream, 1.4);
  look (&stream, 1.5);
  assert_between (stream.rate.gap_ms, 499.9, 500.1);
  assert_true (isnan (stream.rate.jitter_ms));
}

static void
bursts_read_as_their_mean (void **state)
{
  Stream stream = { 0 };
  int frame = 0;

  for (int second = 1; second < 6; second++) {
    for (; frame * 0.0417 + 0.01 < second; frame++) {
      for (int packet = 0; packet < 10; packet++)
        arrive (&stream, frame * 0.0417 + 0.001 + packet * 1e-5);
    }
    assert_between (look (&stream, second), second == 1 ? 230 : 239, second == 1 ? 250 : 241);
  }
}

static void
it_falls_off_when_arrivals_stop_and_comes_back (void **state)
{
  Stream stream = { 0 };

  for (int i = 1; i <= 45; i++) {
    arrive (&stream, i / 30.0);
    if (i == 30)
      assert_between (look (&stream, 1), 29.9, 30.1);
  }
  assert_between (look (&stream, 2), 15, 17);
  assert_between (look (&stream, 3), 0, 0);
  assert_between (look (&stream, 4), 0, 0);
  for (int i = 1; i <= 30; i++)
    arrive (&stream, 4 + i / 30.0);
  assert_between (look (&stream, 5), 29, 31);
}

static void
an_opening_burst_is_no_pace (void **state)
{
  Stream stream = { 0 };

  for (int i = 0; i < 200; i++)
    arrive (&stream, 0.99 + i * 1e-6);
  assert_between (look (&stream, 1), 200, 200);
}

static void
a_duration_comes_back_from_its_bucket (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int round = 0; round < 5000; round++) {
    PtFeedDurations durations = { 0 };
    guint64 ns = (guint64) exp (g_rand_double_range (rand, log (100), log (4e12)));

    pt_feed_durations_add (&durations, ns, FALSE);
    pt_feed_durations_add (&durations, ns, TRUE);
    assert_int_equal (durations.end, durations.first + 1);
    assert_int_equal (durations.buckets[durations.first].count, 2);
    assert_int_equal (durations.estimates, 1);
    assert_between (pt_feed_bucket_mean_ns (durations.first, durations.buckets[durations.first]),
                    ns * 0.999, ns * 1.001);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (a_steady_stream_reads_true_at_any_phase),
    cmocka_unit_test (gaps_have_a_mean_and_a_spread),
    cmocka_unit_test (bursts_read_as_their_mean),
    cmocka_unit_test (it_falls_off_when_arrivals_stop_and_comes_back),
    cmocka_unit_test (an_opening_burst_is_no_pace),
    cmocka_unit_test (a_duration_comes_back_from_its_bucket),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
