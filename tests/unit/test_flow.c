#include "model/flow.h"
#include "support/test.h"

/* Blocks are letters. "a>b" links two, "a~b" by messages, and "P:a" puts a in the bin P. */
static void
assert_order (const char *graph, const char *expected)
{
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();
  g_autoptr (GString) text = g_string_new (NULL);

  for (const guchar *at = (const guchar *) graph; *at; at++) {
    if (g_ascii_isalpha (*at) && !pt_snapshot_find_block (snapshot, *at))
      pt_snapshot_add_block (snapshot, 1, *at, (char[]){ *at, 0 }, "type");
  }
  for (const guchar *at = (const guchar *) graph; *at; at++) {
    if (*at == '>' || *at == '~')
      pt_snapshot_add_link (snapshot, at[-1], at[1])->message = *at == '~';
    if (*at == ':')
      pt_snapshot_find_block (snapshot, at[1])->parent = at[-1];
  }

  g_autoptr (GArray) rows = pt_flow_order (snapshot);

  PT_EACH (PtFlowRow, row, rows)
    g_string_append_printf (text, "%s%s,", row->branch, row->block->name);
  assert_string_equal (text->str, expected);
}

static void
follows_the_stream (void **state)
{
  assert_order ("", "");
  assert_order ("c b a a>b>c", "a,b,c,");
  assert_order ("s>t>a>b t>c>d", "s,t,+a,|b,Lc, d,");
  assert_order ("t>a>m t>b>m m>z", "t,+a,Lb,m,z,");
  assert_order ("a>b>m c>m m>z", "+a,|b,Lc,m,z,");
  assert_order ("d>q d>q q>a q>v", "d,q,+a,Lv,");
  assert_order ("x s>t>a>b a>c t>d", "s,t,+a,|+b,|Lc,Ld,x,");
}

static void
keeps_bins_together (void **state)
{
  assert_order ("P:z P:B P:s B:b B:a s>a>b>z", "P,s,B, a, b,z,");
  assert_order ("P:t P:B P:z B:a t>a t>z", "P,t,+B,| a,Lz,");
}

static void
survives_cycles (void **state)
{
  assert_order ("s>a>b>a b>z", "s,a,b,Lz,");
  assert_order ("a>b>a", "a,b,");
  assert_order ("s>a>b b~s b~m", "s,a,b,m,");
  assert_order ("A:B B:A C:C", "A,B,C,");
}

static void
lists_every_block_once (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 400; round++) {
    g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();
    g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);
    int count = round < 4 ? 4000 : g_rand_int_range (rand, 1, 30);
    gboolean acyclic = round % 2;

    for (int id = 1; id <= count; id++) {
      PtBlock *block = pt_snapshot_add_block (snapshot, acyclic ? 1 : id % 2, id, "name", "type");

      if (!acyclic)
        block->parent = round == 0 ? id - 1 : g_rand_int_range (rand, 0, count + 3);
    }
    for (int i = 0; i < count + count / 2; i++) {
      int from = g_rand_int_range (rand, 0, count + 2), to = g_rand_int_range (rand, 0, count + 2);

      if (!acyclic || from < to)
        pt_snapshot_add_link (snapshot, from, to);
    }

    g_autoptr (GArray) rows = pt_flow_order (snapshot);

    assert_int_equal (rows->len, count);
    PT_EACH (PtFlowRow, row, rows)
      assert_true (g_hash_table_insert (places, GUINT_TO_POINTER (row->block->id), row));
    PT_EACH (PtLink, link, snapshot->links) {
      const PtFlowRow *from = g_hash_table_lookup (places, GUINT_TO_POINTER (link->from));
      const PtFlowRow *to = g_hash_table_lookup (places, GUINT_TO_POINTER (link->to));

      assert_true (!acyclic || !from || !to || from < to);
    }
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (follows_the_stream),
    cmocka_unit_test (keeps_bins_together),
    cmocka_unit_test (survives_cycles),
    cmocka_unit_test (lists_every_block_once),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
