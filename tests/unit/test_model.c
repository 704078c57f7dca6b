/* Seeded properties of histograms, spelled numbers and printable text. */
#include "model/format.h"
#include "model/snapshot.h"
#include "model/text.h"
#include "support/test.h"

#include <string.h>

static void
test_histograms_keep_order_count_and_sum (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint round = 0; round < 200; round++) {
    g_autoptr (GArray) direct = NULL, odd = NULL, merged = NULL;
    double count = 0, sum = 0, last = -1, a[3], b[3];

    for (int i = g_rand_int_range (rand, 2, 400); i > 0; i--) {
      double ms = i % 50 ? pow (2, g_rand_double_range (rand, -25, 20)) : 0,
             n = g_rand_int_range (rand, 1, 100);

      pt_histogram_add (&direct, ms, n);
      pt_histogram_add (i % 2 ? &odd : &merged, ms, n);
      count += n;
      sum += ms * n;
    }
    pt_histogram_merge (&merged, odd);
    assert_true (merged && direct && merged->len == direct->len);
    pt_histogram_percentiles (direct, a);
    pt_histogram_percentiles (merged, b);
    assert_true (a[0] <= a[1] && a[1] <= a[2]);
    for (guint i = 0; i < 3; i++)
      assert_between (b[i], a[i] * (1 - 1e-9), a[i] * (1 + 1e-9));
    PT_EACH (PtBucket, bucket, merged) {
      assert_true (bucket->mean_ms > last);
      last = bucket->mean_ms;
      count -= bucket->count;
      sum -= bucket->mean_ms * bucket->count;
    }
    assert_true (count == 0);
    assert_between (sum, -1e-3, 1e-3);
  }
}

static void
test_a_steady_duration_reads_true (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (guint round = 0; round < 1000; round++) {
    g_autoptr (GArray) histogram = NULL;
    double ms = pow (10, g_rand_double_range (rand, -4, 5)), out[3];

    pt_histogram_add (&histogram, -1, 1);
    pt_histogram_add (&histogram, NAN, 1);
    pt_histogram_add (&histogram, INFINITY, 1);
    pt_histogram_add (&histogram, ms, 0);
    pt_histogram_percentiles (histogram, out);
    assert_false (pt_known (out[0]) || pt_known (out[1]) || pt_known (out[2]));
    pt_histogram_add (&histogram, ms, 60);
    pt_histogram_add (&histogram, ms, 39);
    pt_histogram_add (&histogram, 3 * ms, 1);
    pt_histogram_percentiles (histogram, out);
    assert_true (out[0] == ms && out[1] == ms && out[2] == 3 * ms);
  }
}

/* The value that @text spells, and in @step what its last digit is worth. */
static double
read_back (PtUnit unit, const char *text, double *step)
{
  static const char *const times[] = { "ns", "us", "ms", "s", "ks", "Ms" };
  char *suffix;
  double number = g_ascii_strtod (text, &suffix), scale = unit == PT_UNIT_BYTES_PER_S ? 0.125 : 1;
  const char *point = strchr (text, '.'), *prefixes = unit == PT_UNIT_BYTES ? "KMGTP" : "kMGTP";

  for (guint i = 0; unit == PT_UNIT_NS && i < G_N_ELEMENTS (times); i++)
    scale *= g_str_equal (suffix, times[i]) ? pow (1000, i) : 1;
  if (unit != PT_UNIT_NS && *suffix) {
    assert_non_null (strchr (prefixes, *suffix));
    scale *= pow (unit == PT_UNIT_BYTES ? 1024 : 1000,
                  (double) (strchr (prefixes, *suffix) - prefixes + 1));
  }
  *step = strchr (text, 'e') ? fabs (number) * scale
                             : scale * pow (10, point ? (double) (point + 1 - suffix) : 0);
  return number * scale;
}

static void
test_spelled_numbers_are_short_and_true (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (guint i = 0; i < 100000; i++) {
    PtUnit unit = (PtUnit) (i % (PT_UNIT_CELSIUS + 1));
    double exponent = i % 3 ? g_rand_double_range (rand, -6, 24)
                            : g_rand_int_range (rand, -2, 19) - g_rand_double (rand) * 1e-3;
    double value = pow (10, exponent) * (i % 7 == 0 ? -1 : 1), step;
    PtFormatted spelled = pt_format (unit, value);
    double found = read_back (unit, spelled.text, &step);

    if (strlen (spelled.text) > 7 || fabs (found - value) > 0.501 * step ||
        (found == 0 && spelled.text[0] == '-'))
      fail_msg ("%.17g of unit %d is spelled %s", value, unit, spelled.text);
  }
  for (PtUnit unit = 0; unit <= PT_UNIT_CELSIUS; unit++) {
    assert_string_equal (pt_format (unit, PT_UNKNOWN).text, "-");
    assert_string_equal (pt_format (unit, INFINITY).text, "-");
    assert_in_range (strlen (pt_format (unit, -G_MAXDOUBLE).text), 1, 7);
  }
}

static void
test_any_bytes_become_printable (void **state)
{
  static const char *const pieces[] = { "a",
                                        "\x1b",
                                        "\n",
                                        "\x7f",
                                        "\xc2\x9b",
                                        "\xe2\x80\xae",
                                        "\xe2\x81\xa6",
                                        "\xef\xbf\xbf",
                                        "\xed\xa0\x80",
                                        "\xc0\xaf",
                                        "\xe7\x9b\xb8",
                                        "\xf0\x9f\x8e\xa5",
                                        "\xe7\x9b",
                                        "\xf4\x90\x80\x80" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);

  for (guint round = 0; round < 20000; round++) {
    g_autoptr (GString) text = g_string_new (NULL);

    for (int i = g_rand_int_range (rand, 0, 6); i > 0; i--) {
      if (g_rand_boolean (rand))
        g_string_append (text, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);
      else
        g_string_append_c (text, (char) g_rand_int_range (rand, 1, 256));
    }

    g_autofree char *printable = pt_text_make_printable (text->str);

    assert_true (g_utf8_validate (printable, -1, NULL));
    assert_true (pt_text_is_printable (printable));
    assert_int_equal (g_str_equal (printable, text->str), pt_text_is_printable (text->str));
    for (const char *at = printable; *at; at = g_utf8_next_char (at))
      assert_false (g_unichar_iscntrl (g_utf8_get_char (at)) || g_utf8_get_char (at) == 0x202e ||
                    g_utf8_get_char (at) == 0x2066);
  }
  assert_true (pt_text_is_printable ("\xe7\x9b\xb8 \xf0\x9f\x8e\xa5"));
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_histograms_keep_order_count_and_sum),
    cmocka_unit_test (test_a_steady_duration_reads_true),
    cmocka_unit_test (test_spelled_numbers_are_short_and_true),
    cmocka_unit_test (test_any_bytes_become_printable),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
