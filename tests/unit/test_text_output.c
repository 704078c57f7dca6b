/* The tables of -b, and the filter of -f. */
#include "export/table.h"
#include "export/text.h"
#include "model/filter.h"
#include "support/recordings.h"

#include <fcntl.h>
#include <unistd.h>

static PtSnapshot *
make_snapshot (void)
{
  static const char *const names[] = { "sink", "Slow", "src" };
  PtSnapshot *snapshot = pt_snapshot_new ();
  PtProcess *process = pt_snapshot_add_process (snapshot, 7, "camera");

  snapshot->time_s = 2;
  snapshot->interval_s = 1;
  process->kind = PT_KIND_GSTREAMER;
  process->note = "a note";
  process->v[PT_PROCESS_CPU_PCT] = 12.5;
  process->v[PT_PROCESS_UNATTRIBUTED_CPU_PCT] = 0.5;
  for (PtBlockId id = 1; id <= 3; id++)
    pt_snapshot_add_block (snapshot, 7, id, names[id - 1], "type")->v[PT_BLOCK_CPU_PCT] = 2 * id;
  pt_snapshot_add_link (snapshot, 3, 2);
  pt_snapshot_add_link (snapshot, 2, 1);

  PtBlock *slow = pt_snapshot_find_block (snapshot, 2);

  slow->v[PT_BLOCK_LATENCY_P50] = 100;
  slow->estimated = PT_METRIC_BIT (PT_BLOCK_LATENCY_P50);
  pt_block_add_tid (slow, 8);
  pt_snapshot_add_thread (snapshot, 7, 8, "src:src")->block = 3;
  pt_snapshot_add_finding (snapshot, PT_FINDING_BOTTLENECK, 2, "Slow waits")->cure = "Hurry it";
  return snapshot;
}

static GString *
print (const PtSnapshot *snapshot, const GRegex *filter)
{
  const char *path = pt_scratch_file ("text", "", 0);
  int fd = open (path, O_WRONLY);
  PtWriter *writer = pt_text_writer_new (fd, filter);

  assert_true (writer->write (writer, snapshot, NULL) && writer->close (writer, NULL));
  close (fd);
  return pt_file_contents (path);
}

static void
blocks_come_in_flow_order (void **state)
{
  g_autoptr (PtSnapshot) snapshot = make_snapshot ();
  g_autoptr (GString) text = print (snapshot, NULL);

  assert_string_equal (text->str, "== 2.00 s, over 1.00s\n"
                                  "! bottleneck: Slow waits\n"
                                  "  Hurry it\n"
                                  "# camera (7): a note\n"
                                  "PROCESS  PID  KIND       STATE  CPU%  TIME  RES\n"
                                  "camera     7  gstreamer  -      12.5     -    -\n"
                                  "\n"
                                  "BLOCK           TYPE  CPU%  WAIT%  BLOCK%  IN/s  OUT/s  OUT "
                                  "bit/s  FILL%  DROPS  LAT ms  E2E ms\n"
                                  "src             type   6.0      -       -     -      -          "
                                  "-      -      -       -       -\n"
                                  "Slow            type   4.0      -       -     -      -          "
                                  "-      -      -    ~100       -\n"
                                  "sink            type   2.0      -       -     -      -          "
                                  "-      -      -       -       -\n"
                                  "(unattributed)  -      0.5      -       -     -      -          "
                                  "-      -      -       -       -\n"
                                  "\n"
                                  "THREAD   TID  CPU%  RUNQ%  WAKE/s  BLOCK\n"
                                  "src:src    8     -      -       -  src\n"
                                  "\n");
}

static void
a_filter_keeps_matching_rows_and_their_links (void **state)
{
  g_autoptr (PtSnapshot) snapshot = make_snapshot ();
  g_autoptr (GRegex) filter = g_regex_new ("slow|sink", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (PtSnapshot) kept = pt_filter_snapshot (snapshot, filter);
  g_autoptr (GString) text = print (snapshot, filter);

  assert_int_equal (kept->blocks->len, 2);
  assert_int_equal (kept->links->len, 1);
  assert_int_equal (kept->threads->len, 0);
  assert_int_equal (kept->findings->len, 1);
  assert_int_equal (pt_snapshot_find_block (kept, 2)->tids->len, 1);
  assert_true (g_regex_match_simple ("ms\nSlow .*\nsink .*\n\n$", text->str, 0, 0));
}

static void
columns_line_up_on_a_terminal (void **state)
{
  g_autoptr (PtTable) table = pt_table_new ();
  g_autoptr (GString) text = g_string_new (NULL);

  pt_table_add_text_column (table, "NAME");
  pt_table_add_number_column (table, "N");
  pt_table_add_text (table, "映像源");
  pt_table_add_value (table, PT_UNIT_COUNT, 10, TRUE);
  pt_table_add_text (table, "e\u0301");
  pt_table_add_value (table, PT_UNIT_COUNT, 10, FALSE);
  pt_table_print (table, text);
  assert_string_equal (text->str, "NAME      N\n映像源  ~10\ne\u0301        10\n");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (blocks_come_in_flow_order),
    cmocka_unit_test (a_filter_keeps_matching_rows_and_their_links),
    cmocka_unit_test (columns_line_up_on_a_terminal),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
