/* The file of --metrics. */
#include "export/writer.h"
#include "support/recordings.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static GString *
metrics_of (const PtSnapshot *snapshot)
{
  PtWriter *writer = pt_prometheus_writer_new (pt_scratch_path ("cam.prom"), NULL);

  assert_true (writer->write (writer, snapshot, NULL));
  assert_true (writer->close (writer, NULL));
  return pt_file_contents (pt_scratch_path ("cam.prom"));
}

static void
test_names_units_and_labels (void **state)
{
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

  pt_snapshot_add_process (snapshot, 7, "app");
  pt_snapshot_add_thread (snapshot, 7, 8, "pool")->v[PT_THREAD_CPU_PCT] = 10;
  pt_snapshot_add_thread (snapshot, 7, 9, "pool")->v[PT_THREAD_CPU_PCT] = 15;
  pt_snapshot_add_block (snapshot, 7, 1, "main", "pipeline");
  pt_snapshot_add_finding (snapshot, PT_FINDING_DROPS, 2, "drops");

  PtBlock *block = pt_snapshot_add_block (snapshot, 7, 2, "a\"\n", "queue");

  block->parent = 1;
  block->v[PT_BLOCK_CPU_NS] = 1.5e9;
  block->v[PT_BLOCK_LATENCY_P99] = 166;
  block->v[PT_BLOCK_QUEUE_FILL_PCT] = 50;
  block->stale = PT_METRIC_BIT (PT_BLOCK_QUEUE_FILL_PCT);

  g_autoptr (GString) text = metrics_of (snapshot);

#define BLOCK "{process=\"app\",pid=\"7\",block=\"a\\\"\\\\x0a\",type=\"queue\",bin=\"main\""
  assert_contains (
      text->str,
      "# TYPE pipetop_block_cpu_seconds_total counter\npipetop_block_cpu_seconds_total" BLOCK
      "} 1.5\n");
  assert_contains (text->str, "\npipetop_block_latency_p99_seconds" BLOCK "} 0.166\n");
  assert_contains (text->str, "\npipetop_block_finding" BLOCK ",kind=\"drops\"} 1\n");
  assert_contains (text->str,
                   "\npipetop_thread_cpu_ratio{process=\"app\",pid=\"7\",thread=\"pool\"} 0.25\n");
  assert_contains (text->str, "\npipetop_findings{file=\"cam.prom\",kind=\"stall\"} 0\n");
  assert_null (strstr (text->str, "queue_fill"));
  assert_null (strstr (text->str, "dropped"));
}

static void
test_every_line_is_well_formed_and_unique (void **state)
{
  g_autoptr (GPtrArray) run = pt_random_run (1, 30, 1, 12);
  g_autoptr (GRegex) sample = g_regex_new (
      "^(pipetop_[a-z0-9_]+\\{([a-z_]+=\"([^\"\\\\]|\\\\[\"\\\\])+\",?)*\\}) [0-9.e+-]+$", 0, 0,
      NULL);

  for (guint i = 0; i < run->len; i++) {
    g_autoptr (GString) text = metrics_of (run->pdata[i]);
    g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);
    g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

    for (char **line = lines; line[1]; line++) {
      g_autoptr (GMatchInfo) match = NULL;

      if (**line != '#' && !g_regex_match (sample, *line, 0, &match))
        fail_msg ("Malformed: %s", *line);
      if (!g_hash_table_add (seen, match ? g_match_info_fetch (match, 1) : g_strdup (*line)))
        fail_msg ("Twice: %s", *line);
    }
  }
}

static void
test_a_reader_keeps_the_file_it_opened (void **state)
{
  g_autoptr (GPtrArray) run = pt_random_run (2, 2, 1, 3);
  g_autoptr (GString) first = metrics_of (run->pdata[0]);
  int fd = open (pt_scratch_path ("cam.prom"), O_RDONLY);
  g_autoptr (GString) second = metrics_of (run->pdata[1]);
  g_autofree char *read_late = g_malloc0 (first->len + 2);
  g_autoptr (GDir) folder = g_dir_open (pt_scratch_path (""), 0, NULL);

  assert_int_equal (read (fd, read_late, first->len + 1), first->len);
  assert_string_equal (read_late, first->str);
  assert_string_not_equal (second->str, first->str);
  assert_string_equal (g_dir_read_name (folder), "cam.prom");
  assert_null (g_dir_read_name (folder));
  close (fd);
}

static void
test_refusals (void **state)
{
  g_autoptr (GError) no_folder = NULL, no_file = NULL;

  assert_null (pt_prometheus_writer_new (pt_scratch_path ("missing/cam.prom"), &no_folder));
  assert_contains (no_folder->message, "missing/cam.prom");
  assert_int_equal (mkfifo (pt_scratch_path ("fifo"), 0600), 0);
  assert_null (pt_prometheus_writer_new (pt_scratch_path ("fifo"), &no_file));
  assert_contains (no_file->message, "not a regular file");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_names_units_and_labels),
    cmocka_unit_test (test_every_line_is_well_formed_and_unique),
    cmocka_unit_test (test_a_reader_keeps_the_file_it_opened),
    cmocka_unit_test (test_refusals),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
