/* The feed's reader, on a sound feed and on damaged ones. */
#include "support/test.h"

#include "model/text.h"
#include "support/feed.h"

static void
a_sound_feed_adds_up (void **state)
{
  g_autoptr (PtSnapshot) snapshot = pt_test_read_damaged_feed (NULL, 0);
  const PtBlock *queue = &g_array_index (snapshot->blocks, PtBlock, 2);

  assert_int_equal (snapshot->blocks->len, 4);
  assert_int_equal (snapshot->links->len, 2);
  assert_between (queue->v[PT_BLOCK_CPU_PCT], 1, 1);
  assert_between (queue->v[PT_BLOCK_BLOCKED_PCT], 1, 1);
  assert_between (queue->v[PT_BLOCK_OUT_PER_S], 30, 30);
  assert_between (queue->v[PT_BLOCK_BUFFERS], 90, 90);
  assert_between (queue->v[PT_BLOCK_LATENCY_P50], 4.995, 5.005);
  assert_between (queue->v[PT_BLOCK_LATENCY_MAX], 5.02, 5.03);
  assert_between (
      g_array_index (snapshot->processes, PtProcess, 0).v[PT_PROCESS_UNATTRIBUTED_CPU_PCT], 1, 1);
}

static void
check_sound (const PtSnapshot *snapshot)
{
  PT_EACH (PtBlock, block, snapshot->blocks) {
    assert_true (pt_text_is_printable (block->name));
    assert_true (!block->parent || pt_snapshot_find_block (snapshot, block->parent));
    assert_between (block->v[PT_BLOCK_CPU_PCT], 0, 5.001);
    for (PtBlockMetric metric = 0; metric < PT_N_BLOCK_METRICS; metric++) {
      if (isinf (block->v[metric]) || (block->v[metric] < 0 && metric != PT_BLOCK_AGE_MS))
        fail_msg ("%s is %g", pt_block_metrics[metric].name, block->v[metric]);
    }
  }
  PT_EACH (PtLink, link, snapshot->links) {
    assert_non_null (pt_snapshot_find_block (snapshot, link->from));
    assert_non_null (pt_snapshot_find_block (snapshot, link->to));
  }
}

static void
a_damaged_feed_gives_a_sound_snapshot (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (int round = 0; round < 5000; round++) {
    guint8 damage[24][8];

    for (gsize i = 0; i < G_N_ELEMENTS (damage); i++) {
      /* Mostly near the start of a record, and often with a serial that exists. */
      guint32 word = g_rand_boolean (rand) ? g_rand_int (rand)
                                           : (1u << PT_FEED_SLOT_BITS) + g_rand_int (rand) % 4;

      damage[i][0] = (guint8) g_rand_int_range (rand, 0, 6);
      damage[i][1] = (guint8) g_rand_int (rand);
      damage[i][2] = (guint8) g_rand_int_range (rand, 0, g_rand_boolean (rand) ? 8 : 256);
      damage[i][3] = 0;
      memcpy (&damage[i][4], &word, 4);
    }

    g_autoptr (PtSnapshot) snapshot = pt_test_read_damaged_feed (damage[0], sizeof damage);

    check_sound (snapshot);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (a_sound_feed_adds_up),
    cmocka_unit_test (a_damaged_feed_gives_a_sound_snapshot),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
