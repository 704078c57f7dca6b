/* The GNU Radio collector's arithmetic, names and tables. */
#include "support/test.h"

#include "collectors/gnuradio/meter.h"
#include "collectors/gnuradio/threads.h"

#include <elf.h>
#include <unistd.h>

#define CAPACITY 8191

/* A flow that moves in chunks of half a buffer. */
static guint64
chunked (double n_items)
{
  return (guint64) (n_items / 4096) * 4096;
}

static void
steady_flow_reads_true_despite_its_chunks (void **state)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < 500; i++) {
    double per_s = exp (g_rand_double_range (random, log (32e3), log (1e9)));
    double phase_s = g_rand_double (random);
    PtGrMeter meter = { 0 };
    guint64 moved = 0;

    for (int time_s = 0; time_s <= 30; time_s++) {
      pt_gr_meter_advance (&meter, time_s, chunked (per_s * (time_s + phase_s)), CAPACITY);
      moved += meter.moved;
    }
    assert_between (meter.per_s, 0.99 * per_s, 1.01 * per_s);
    assert_true (moved == chunked (per_s * (30 + phase_s)) - chunked (per_s * phase_s));
  }
}

static void
change_of_rate_shows_at_once (void **state)
{
  static const double rates[][2] = { { 960e3, 480e3 }, { 960e3, 900e3 }, { 1000, 500 },
                                     { 1000, 2000 },   { 32e3, 0 },      { 10, 0 } };

  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++) {
    PtGrMeter meter = { 0 };
    guint64 count = 0;

    for (int time_s = 0; time_s < 40; time_s++) {
      double per_s = rates[i][time_s >= 20];

      pt_gr_meter_advance (&meter, time_s, count += (guint64) per_s, CAPACITY);
      if (time_s > 0)
        assert_between (meter.per_s, 0.999 * per_s, 1.001 * per_s);
    }
  }
}

static void
counter_that_falls_gives_no_rate (void **state)
{
  PtGrMeter meter = { 0 };

  pt_gr_meter_advance (&meter, 1, 5000, CAPACITY);
  assert_true (isnan (meter.per_s));
  pt_gr_meter_advance (&meter, 2, 100, CAPACITY);
  assert_true (isnan (meter.per_s) && meter.moved == 0);
  pt_gr_meter_advance (&meter, 3, 400, CAPACITY);
  assert_between (meter.per_s, 300, 300);
  pt_gr_meter_restart (&meter, 4, 50, 0.01);
  assert_true (isnan (meter.per_s) && meter.moved == 50);
  pt_gr_meter_restart (&meter, 5, 80, 0.8);
  assert_between (meter.per_s, 99.9, 100.1);
}

static void
thread_names_fit_as_each_version_cuts_them (void **state)
{
  static const struct {
    const char *type;
    guint id;
    const char *name;
    gboolean fits;
  } cases[] = {
    { "throttle", 2, "throttle2", TRUE },
    { "throttle", 2, "throttle21", FALSE },
    { "throttle", 21, "throttle2", FALSE },
    { "psk31", 16, "psk3116", TRUE },
    { "multiply_const", 12, "multiply_const1", TRUE },
    { "multiply_const", 12, "multiply_cons12", TRUE },
    { "multiply_const", 12, "multiply_cons11", FALSE },
    { "multiply_const", 22, "multiply_const1", FALSE },
    { "freq_xlating_fir_filter", 3, "freq_xlating_fi", TRUE },
    { "freq_xlating_fir_filter", 3, "freq_xlating_f3", TRUE },
    { "freq_xlating_fir_filter", 3, "freq_xlating_f4", FALSE },
    { "freq_xlating_fir_filter", 3, "python3", FALSE },
    { "a\033b", 3, "a\\x1bb3", TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    PtGrBlock block = { .type = cases[i].type, .unique_id = cases[i].id };

    if (pt_gr_thread_name_fits (cases[i].name, &block) != cases[i].fits)
      fail_msg ("%s and block %u", cases[i].name, cases[i].id);
  }
}

static void
toolkit_threads_are_no_blocks (void **state)
{
  static const char *const names[] = { "python3",         "python3",      "QXcbEventQueue",
                                       "llvmpipe-0",      "gmain",        "python3:disk$0",
                                       "QDBusConnection", "helper",       "psk3116",
                                       "freq_xlating_fi", "python_block4" };
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();
  PtGrNamedBlocks *named = pt_gr_named_blocks_new (100);

  pt_snapshot_add_process (snapshot, 100, "python3");
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    pt_snapshot_add_thread (snapshot, 100, 100 + (int) i, names[i])->serial = i + 1;
  pt_gr_threads_mark_runtime (snapshot, 100);
  pt_gr_named_blocks_add (named, snapshot);
  pt_gr_named_blocks_free (named);

  assert_int_equal (snapshot->blocks->len, 3);
  assert_string_equal (g_array_index (snapshot->blocks, PtBlock, 0).name, "psk3116");
  for (guint i = 0; i < 7; i++)
    assert_int_equal (g_array_index (snapshot->threads, PtThread, i).role, PT_THREAD_RUNTIME);
}

static void
every_release_has_a_layout_on_three_architectures (void **state)
{
  static const guint machines[] = { EM_X86_64, EM_AARCH64, EM_ARM };
  static const guint last_patches[] = { [8] = 5, [9] = 8, [10] = 12 };
  g_autoptr (GError) error = NULL;
  PtGrLayout layout;

  for (gsize i = 0; i < G_N_ELEMENTS (machines); i++) {
    for (guint minor = 8; minor <= 10; minor++) {
      for (guint patch = 0; patch <= last_patches[minor]; patch++) {
        g_autofree char *file =
            g_strdup_printf ("/a.so.1.2.3/" PT_GR_LIBRARY ".3.%u.%u.0", minor, patch);
        g_autofree char *version = pt_gr_version_of_library (file);

        assert_true (
            pt_gr_layout_find (version, pt_gr_architecture_find (machines[i]), &layout, NULL));
        assert_true (layout.block.size > layout.block.detail);
      }
    }
  }
  assert_false (pt_gr_layout_find ("3.7.13", pt_gr_architecture_find (EM_ARM), &layout, &error));
  assert_contains (error->message, "make-layout 3.7.13");
  assert_null (pt_gr_version_of_library (PT_GR_LIBRARY));
}

static void
map_that_is_no_tree_is_refused (void **state)
{
  enum {
    PARENT = 1,
    LEFT,
    RIGHT,
    VALUE,
    COUNT
  };
  gsize map[6] = { 0 }, nodes[3][5] = { 0 };
  g_autoptr (PtGrMemory) memory = pt_gr_memory_new (getpid (), sizeof (gsize));

  map[2] = (gsize) nodes[0];
  map[COUNT] = 3;
  nodes[0][PARENT] = (gsize) &map[1];
  nodes[0][LEFT] = (gsize) nodes[1];
  nodes[0][RIGHT] = (gsize) nodes[2];
  nodes[1][PARENT] = nodes[2][PARENT] = (gsize) nodes[0];
  nodes[2][VALUE] = 42;

  g_autoptr (GArray) entries = pt_gr_memory_read_map (memory, (gsize) map, sizeof (gsize), 10);

  if (memory->failure)
    skip (); /* qemu-user has no process_vm_readv */
  assert_int_equal (entries->len, 3);
  assert_int_equal (pt_gr_word (memory, g_array_index (entries, PtGrEntry, 2).bytes, 0), 42);

  const struct {
    gsize *place, value;
  } damages[] = { { &nodes[2][LEFT], (gsize) nodes[0] },
                  { &nodes[0][RIGHT], 8 },
                  { &nodes[0][RIGHT], 0 },
                  { &nodes[1][PARENT], 0 },
                  { &map[COUNT], 2 },
                  { &map[COUNT], G_MAXSIZE } };

  for (gsize i = 0; i < G_N_ELEMENTS (damages); i++) {
    gsize saved = *damages[i].place;

    *damages[i].place = damages[i].value;
    assert_null (pt_gr_memory_read_map (memory, (gsize) map, sizeof (gsize), 10));
    *damages[i].place = saved;
  }
}

static void
chunks_that_outlast_the_interval_give_their_pace (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);

  for (int round = 0; round < 200; round++) {
    double gap_s = g_rand_double_range (rand, 1.1, 8), phase_s = g_rand_double_range (rand, 0, 8);
    double per_s = 32768 / gap_s;
    PtGrMeter meter = { 0 };
    guint64 count = 0;
    int time_s = 0;

    for (; time_s < 150; time_s++) {
      count = 32768 * (guint64) ((time_s + phase_s) / gap_s);
      pt_gr_meter_advance (&meter, time_s, count, 65536);
      if (time_s > 16 * gap_s)
        assert_between (meter.per_s, 0.93 * per_s, 1.07 * per_s);
    }
    for (int silent_s = 0; silent_s < gap_s + 2; silent_s++)
      pt_gr_meter_advance (&meter, time_s++, count, 65536);
    assert_between (meter.per_s, 0, 0);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (chunks_that_outlast_the_interval_give_their_pace),
    cmocka_unit_test (steady_flow_reads_true_despite_its_chunks),
    cmocka_unit_test (change_of_rate_shows_at_once),
    cmocka_unit_test (counter_that_falls_gives_no_rate),
    cmocka_unit_test (thread_names_fit_as_each_version_cuts_them),
    cmocka_unit_test (toolkit_threads_are_no_blocks),
    cmocka_unit_test (every_release_has_a_layout_on_three_architectures),
    cmocka_unit_test (map_that_is_no_tree_is_refused),
  };

  g_setenv ("XDG_DATA_HOME", "/nonexistent", TRUE);
  return cmocka_run_group_tests (tests, NULL, NULL);
}
