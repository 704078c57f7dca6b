/* The arithmetic of profiles, their views, and the reader of gprof's output. */
#include "export/profile.h"
#include "profile/gmon.h"
#include "support/test.h"

#include <string.h>

static const PtFunction *
function (const PtProfile *profile, const char *name, const char *library)
{
  int place = pt_profile_find (profile, name, library);

  assert_true (place >= 0);
  return pt_profile_function (profile, place);
}

static void
recursion_counts_once (void **state)
{
  g_autoptr (PtProfile) profile = pt_profile_new ("app");
  guint top = pt_profile_add_function (profile, "main", "app");
  guint walk = pt_profile_add_function (profile, "walk", "app");
  guint copy = pt_profile_add_function (profile, "memcpy", "libc");

  pt_profile_add_stack (profile, (guint[]){ top, walk, walk, walk, copy }, 5, 3);
  pt_profile_add_stack (profile, (guint[]){ top, copy }, 2, 1);
  pt_profile_add_stack (profile, (guint[]){ top, walk }, 2, 1);
  pt_profile_finish (profile);

  g_autoptr (GArray) callers = pt_profile_callers (profile, 0);
  g_autoptr (GArray) callees = pt_profile_callees (profile, 1);
  g_autofree char *folded = pt_profile_to_folded (profile);

  assert_ptr_equal (function (profile, "memcpy", "libc"), profile->functions->data);
  assert_between (function (profile, "walk", "app")->total_s, 4, 4);
  assert_between (pt_profile_share (profile, function (profile, "main", "app")->total_s), 100, 100);
  assert_int_equal (callers->len, 2);
  assert_between (g_array_index (callers, PtCall, 0).total_s, 3, 3);
  assert_int_equal (callees->len, 2);
  assert_between (g_array_index (callees, PtCall, 1).total_s, 3, 3);
  assert_string_equal (folded,
                       "main;memcpy 1000\nmain;walk 1000\nmain;walk;walk;walk;memcpy 3000\n");
}

static void
random_profiles_add_up (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);

  for (int round = 0; round < 30; round++) {
    g_autoptr (PtProfile) profile = pt_profile_new ("app");
    int n_functions = g_rand_int_range (rand, 1, 200);
    double total_s = 0, nodes = 0;

    for (int i = 0; i < n_functions; i++)
      pt_profile_add_function (profile, "f", "app");
    for (int i = 0; i < 100; i++) {
      guint frames[20], depth = g_rand_int_range (rand, 1, 21),
                        cost_s = g_rand_int_range (rand, 1, 9);

      for (guint j = 0; j < depth; j++)
        frames[j] = g_rand_int_range (rand, 0, n_functions);
      pt_profile_add_stack (profile, frames, depth, cost_s);
      total_s += cost_s;
    }
    pt_profile_finish (profile);
    assert_between (profile->total_s, total_s, total_s);
    PT_EACH (PtFunction, row, profile->functions) {
      assert_between (row->total_s, row->self_s, total_s);
      assert_true (row + 1 == row_end || row[1].self_s <= row->self_s);
    }
    PT_EACH (PtCall, call, profile->calls) {
      assert_between (call->total_s, 1,
                      g_array_index (profile->functions, PtFunction, call->callee).total_s);
    }

    g_autofree char *dot = pt_profile_to_dot (profile);

    for (const char *at = dot; (at = strstr (at, "fillcolor")); at++)
      nodes++;
    assert_between (nodes, 1, 60);
  }
}

static void
names_stay_text (void **state)
{
  g_autoptr (PtProfile) profile = pt_profile_new ("\033[2J");
  guint odd = pt_profile_add_function (profile, "a;b\"]\n\033\xff", "lib\"");

  pt_profile_add_stack (profile, &odd, 1, 1);
  pt_profile_finish (profile);

  g_autofree char *text = pt_profile_to_text (profile);
  g_autofree char *dot = pt_profile_to_dot (profile);
  g_autofree char *folded = pt_profile_to_folded (profile);

  assert_null (strchr (text, '\033'));
  assert_contains (dot, "a;b\\\"]");
  assert_true (g_str_has_prefix (folded, "a:b\"]\\x0"));
  assert_ptr_equal (strchr (folded, '\n'), folded + strlen (folded) - 1);
}

static void
an_empty_profile_has_no_shares (void **state)
{
  g_autoptr (PtProfile) profile = pt_profile_new ("idle");

  pt_profile_finish (profile);

  g_autofree char *text = pt_profile_to_text (profile);
  g_autofree char *dot = pt_profile_to_dot (profile);

  assert_false (pt_known (pt_profile_share (profile, 0)));
  assert_string_equal (text, "Profile of idle: 0.00 s of CPU\n");
  assert_null (strstr (dot, "nan"));
}

static void
gprof_cycles_and_recursion_are_read (void **state)
{
  g_autoptr (PtProfile) profile =
      pt_gmon_parse ("index % time    self  children    called     name\n"
                     "                                                 <spontaneous>\n"
                     "[1]    100.0    0.00    4.00                 main [1]\n"
                     "                1.00    1.50       2/2           odd(int) <cycle 1> [3]\n"
                     "                1.50    0.00       1/2           T::operator[](int) [5]\n"
                     "-----------------------------------------------\n"
                     "[2]     62.5    1.00    1.50       2+9       <cycle 1 as a whole> [2]\n"
                     "                1.00    1.50       6             odd(int) <cycle 1> [3]\n"
                     "-----------------------------------------------\n"
                     "                1.00    1.50       2/2           main [1]\n"
                     "[3]     62.5    1.00    1.50       6         odd(int) <cycle 1> [3]\n"
                     "                1.50    0.00       1/2           T::operator[](int) [5]\n"
                     "                                   5             even <cycle 1> [4]\n"
                     "-----------------------------------------------\n"
                     "[4]      0.0    0.00    0.00       5         even <cycle 1> [4]\n"
                     "                                   4             odd(int) <cycle 1> [3]\n"
                     "-----------------------------------------------\n"
                     "[5]     75.0    3.00    0.00       2+40      T::operator[](int) [5]\n"
                     "                                  40             T::operator[](int) [5]\n",
                     "/bin/app");
  g_autofree char *folded = pt_profile_to_folded (profile);

  assert_int_equal (profile->functions->len, 4);
  assert_int_equal (profile->calls->len, 6);
  assert_between (profile->total_s, 4, 4);
  assert_between (function (profile, "T::operator[](int)", "app")->calls, 2, 2);
  assert_between (function (profile, "odd(int)", "app")->total_s, 2.5, 2.5);
  assert_false (pt_known (function (profile, "main", "app")->calls));
  assert_string_equal (folded, "main;T::operator[](int) 1500\nmain;odd(int) 1000\n"
                               "main;odd(int);T::operator[](int) 1500\n");
}

static void
no_share_exceeds_the_whole (void **state)
{
  g_autoptr (PtProfile) profile =
      pt_gmon_parse ("[1]    100.0    0.00    0.02                 main [1]\n"
                     "     999999999.00    0.00       1/1           work [2]\n"
                     "-----------------------------------------------\n"
                     "[2]     50.0    0.01    0.00       1         work [2]\n",
                     "/bin/app");
  g_autofree char *dot = pt_profile_to_dot (profile);

  assert_between (pt_profile_share (profile, function (profile, "main", "app")->total_s), 100, 100);
  assert_true (isnan (pt_profile_share (profile, PT_UNKNOWN)));
  assert_contains (dot, "penwidth=5,");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (recursion_counts_once),
    cmocka_unit_test (random_profiles_add_up),
    cmocka_unit_test (names_stay_text),
    cmocka_unit_test (an_empty_profile_has_no_shares),
    cmocka_unit_test (gprof_cycles_and_recursion_are_read),
    cmocka_unit_test (no_share_exceeds_the_whole),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
