/* Telling a change from noise. */
#include "model/compare.h"
#include "support/scene.h"

typedef struct {
  double cpu_pct, per_s;
  double noise; /* each value strays by up to this share */
  guint length;
  const char *second; /* the name of a second block, or NULL */
} Recipe;

static PtSummary *
make_run (GRand *rand, Recipe recipe)
{
  PtSummary *summary = pt_summary_new ();
  PtBlockId first = (PtBlockId) g_rand_int_range (rand, 1, 1000);
  g_autofree char *pipeline = g_strdup_printf ("pipeline%u", first);

  for (guint i = 0; i < recipe.length; i++) {
    g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

    snapshot->time_s = i + 1;
    snapshot->interval_s = 1;
    pt_snapshot_add_process (snapshot, (int) first, pipeline);
    pt_snapshot_add_block (snapshot, (int) first, first, pipeline, "pipeline")->roles = PT_ROLE_BIN;

    PtBlock *block = pt_snapshot_add_block (snapshot, (int) first, first + 1, "enc", "x264enc");

    block->parent = first;
    block->v[PT_BLOCK_CPU_PCT] =
        recipe.cpu_pct * (1 + recipe.noise * g_rand_double_range (rand, -1, 1));
    block->v[PT_BLOCK_OUT_PER_S] = recipe.per_s;
    if (recipe.second)
      pt_snapshot_add_block (snapshot, (int) first, first + 2, recipe.second, "t")->parent = first;
    pt_summary_add (summary, snapshot);
  }
  return summary;
}

/* The changes, as "enc cpu_pct worse; ". Takes both runs. */
static const char *
list_changes (PtSummary *first, PtSummary *second)
{
  g_autoptr (PtSummary) before = first, after = second;
  g_autoptr (PtComparison) comparison = pt_compare (before, after, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  PT_EACH (PtChange, change, comparison->changes)
    g_string_append_printf (text, "%s %s %s; ", change->name,
                            change->metric ? change->metric->name : "is",
                            pt_change_kind_names[change->kind]);
  return g_intern_string (text->str);
}

static const char *
compare (guint32 seed, Recipe a, Recipe b)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  PtSummary *before = make_run (rand, a);

  return list_changes (before, make_run (rand, b));
}

static void
test_noise_is_rarely_a_change (void **state)
{
  static const guint lengths[] = { 3, 5, 10, 60 };

  for (guint k = 0; k < G_N_ELEMENTS (lengths); k++) {
    Recipe noisy = { 50, 30, 0.6, lengths[k], NULL };
    guint alarms = 0;

    for (guint32 seed = 0; seed < 300; seed++)
      alarms += *compare (seed, noisy, noisy) != '\0';
    assert_in_range (alarms, 0, 6);
  }
}

static void
test_a_real_change_shows_through_noise (void **state)
{
  for (guint32 seed = 0; seed < 100; seed++) {
    assert_string_equal (
        compare (seed, (Recipe){ 50, 30, 0.1, 10, NULL }, (Recipe){ 65, 30, 0.1, 10, NULL }),
        "enc cpu_pct worse; ");
    assert_string_equal (
        compare (seed, (Recipe){ 50, 30, 0.1, 1, NULL }, (Recipe){ 20, 30, 0.1, 1, NULL }),
        "enc cpu_pct better; ");
  }
}

static void
test_verdicts (void **state)
{
  const Recipe base = { 20, 10, 0, 5, NULL };

  assert_string_equal (compare (1, base, (Recipe){ 60, 30, 0, 5, NULL }),
                       "enc out_per_s better; enc cpu_pct changed; ");
  assert_string_equal (compare (1, base, (Recipe){ 60, 5, 0, 5, NULL }),
                       "enc out_per_s worse; enc cpu_pct worse; ");
  assert_string_equal (compare (1, base, (Recipe){ NAN, NAN, 0, 5, NULL }), "");
  assert_string_equal (
      compare (1, (Recipe){ 0.1, 10, 0, 5, NULL }, (Recipe){ 0.3, 10, 0, 5, NULL }), "");
  assert_string_equal (
      compare (1, (Recipe){ 20, 10, 0, 5, "old" }, (Recipe){ 20, 10, 0, 5, "enc" }),
      "old is removed; enc #2 is added; ");
}

static void
test_a_new_error_is_worse (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (PtSummary) sound = make_run (rand, (Recipe){ 20, 10, 0, 5, NULL });
  g_autoptr (PtSummary) broken = make_run (rand, (Recipe){ 20, 10, 0, 5, NULL });
  g_autoptr (PtSnapshot) last = pt_snapshot_new ();

  pt_snapshot_add_finding (last, PT_FINDING_ERROR, PT_NO_BLOCK, "broke");
  pt_summary_add (broken, last);

  g_autoptr (PtComparison) comparison = pt_compare (sound, broken, NULL);

  assert_int_equal (comparison->changes->len, 1);
  assert_int_equal (g_array_index (comparison->changes, PtChange, 0).kind, PT_CHANGE_WORSE);
  assert_true (isinf (pt_change_pct (&g_array_index (comparison->changes, PtChange, 0))));
}

/* @length seconds of @scene, whose first block has a finding of @kind for @held of them. */
static PtSummary *
play (const char *scene, guint length, PtFindingKind kind, guint held)
{
  PtSummary *summary = pt_summary_new ();

  for (guint i = 0; i < length; i++) {
    g_autoptr (PtSnapshot) snapshot = pt_scene (PT_KIND_GSTREAMER, 1, scene);

    if (i < held)
      pt_snapshot_add_finding (snapshot, kind, 1, "slow");
    pt_summary_add (summary, snapshot);
  }
  return summary;
}

static void
test_a_lasting_bottleneck_that_goes_or_comes_is_listed (void **state)
{
  const PtFindingKind slow = PT_FINDING_BOTTLENECK;

  assert_string_equal (list_changes (play ("a", 9, slow, 7), play ("a", 9, slow, 0)),
                       "a bottleneck better; ");
  assert_string_equal (list_changes (play ("a", 9, slow, 0), play ("a", 9, PT_FINDING_LATE, 7)),
                       "a late worse; ");
  assert_string_equal (list_changes (play ("a", 9, slow, 0), play ("a", 9, slow, 2)), "");
  assert_string_equal (list_changes (play ("a", 9, slow, 7), play ("a", 1, slow, 0)), "");
  assert_string_equal (list_changes (play ("a", 9, slow, 7), play ("a", 9, PT_FINDING_STARVED, 7)),
                       "");
}

static void
test_a_backlog_counts_and_a_wait_for_the_clock_does_not (void **state)
{
  assert_string_equal (list_changes (play ("a queue.buffers=700; b pacer proc_ms=0.01", 5, 0, 0),
                                     play ("a queue.buffers=3; b pacer proc_ms=33", 5, 0, 0)),
                       "a buffers better; ");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_noise_is_rarely_a_change),
    cmocka_unit_test (test_a_real_change_shows_through_noise),
    cmocka_unit_test (test_verdicts),
    cmocka_unit_test (test_a_new_error_is_worse),
    cmocka_unit_test (test_a_lasting_bottleneck_that_goes_or_comes_is_listed),
    cmocka_unit_test (test_a_backlog_counts_and_a_wait_for_the_clock_does_not),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
