/* Real flowgraphs, on the GNU Radio of /usr/bin/python3. */
#include "support/run.h"

#include "collectors/gnuradio/gnuradio.h"
#include "collectors/gnuradio/layout.h"
#include "collectors/threads/threads.h"
#include "target/proc.h"

#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define FLOWGRAPHS "/usr/bin/python3 " PT_TEST_FIXTURE ("flowgraphs.py")
#define XLATING "freq_xlating_fir_filter<IN_T,OUT_T,TAP_T>0"
#define RATE 960000.0

static char *folder;
static char *mark;
static GPid flowgraph;

static void
wait_for_step (int step)
{
  for (int i = 0; i < 6000; i++, g_usleep (10000)) {
    g_autofree char *text = NULL;
    PtProcStat stat;

    if (!pt_proc_stat (flowgraph, &stat) || pt_proc_stat_has_ended (&stat))
      break;
    if (g_file_get_contents (mark, &text, NULL, NULL) && strtol (text, NULL, 10) >= step)
      return;
  }
  fail_msg ("the flowgraph did not reach step %d", step);
}

static void
start (const char *arguments)
{
  g_remove (mark);
  flowgraph = pt_start (FLOWGRAPHS " %s --mark %s", arguments, mark);
  wait_for_step (1);
}

static void
take_step (int step)
{
  kill (flowgraph, SIGUSR1);
  wait_for_step (step);
}

static int
stop (void **state)
{
  if (flowgraph)
    pt_finish (flowgraph, SIGKILL);
  flowgraph = 0;
  return 0;
}

static PtRun *
watch (int n_snapshots)
{
  PtRun *run = pt_run ("--json -d 0.25 -n %d -p %d", n_snapshots, flowgraph);

  assert_int_equal (run->status, 0);
  return run;
}

static const char *
text_of (json_t *object, const char *key)
{
  const char *text = json_string_value (json_object_get (object, key));

  return text ? text : "";
}

static json_t *
block_of (json_t *snapshot, const char *name)
{
  json_t *block = pt_json_row (snapshot, "blocks", name);

  if (!block)
    fail_msg ("no block %s in %s", name, json_dumps (snapshot, 0));
  return block;
}

static json_t *
first_of (json_t *snapshot, const char *table)
{
  return json_array_get (json_object_get (snapshot, table), 0);
}

static gsize
count_of (json_t *snapshot, const char *table)
{
  return json_array_size (json_object_get (snapshot, table));
}

static gboolean
has_word (json_t *block, const char *list, const char *word)
{
  json_t *each;
  gsize i;

  json_array_foreach (json_object_get (block, list), i, each) {
    if (strcmp (json_string_value (each), word) == 0)
      return TRUE;
  }
  return FALSE;
}

static json_t *
row_with (json_t *snapshot, const char *table, const char *key, double value)
{
  json_t *row;
  gsize i;

  json_array_foreach (json_object_get (snapshot, table), i, row) {
    if (pt_json_number (row, key) == value)
      return row;
  }
  return NULL;
}

static json_t *
thread_of (json_t *snapshot, json_t *block)
{
  return row_with (snapshot, "threads", "block", pt_json_number (block, "id"));
}

static void
assert_finding (json_t *snapshot, const char *kind, const char *name)
{
  json_t *finding =
      row_with (snapshot, "findings", "block", pt_json_number (block_of (snapshot, name), "id"));

  if (!finding)
    fail_msg ("no finding on %s in %s", name, json_dumps (snapshot, 0));
  assert_string_equal (text_of (finding, "kind"), kind);
}

/* Case 16. */
static void
rates_follow_the_throttle_under_full_names (void **state)
{
  start ("fm");

  /* A throttle makes up for lost time, so a loaded machine spoils only some runs. */
  for (int try = 1;; try++) {
    g_autoptr (PtRun) run = pt_run ("--json -d 0.5 -n 5 -p %d", flowgraph);
    json_t *last = pt_run_snapshot (run, -1);
    const struct {
      const char *name, *path;
      double per_s;
    } rates[] = { { "throttle0", "out_per_s", RATE },
                  { XLATING, "in_per_s", RATE },
                  { XLATING, "out_per_s", RATE / 5 },
                  { "python_worker0", "out_per_s", RATE / 20 },
                  { "the speaker", "in_per_s", RATE / 20 } };
    double worst = 0;

    for (gsize i = 0; i < G_N_ELEMENTS (rates); i++) {
      double error = fabs (pt_run_median (run, rates[i].name, rates[i].path) / rates[i].per_s - 1);

      worst = error <= worst ? worst : error;
    }
    if ((!(worst <= 0.01) || count_of (last, "findings")) && try < 8)
      continue;
    assert_between (worst, 0, 0.01);
    assert_int_equal (count_of (last, "findings"), 0);
    assert_int_equal (count_of (last, "blocks"), 8);
    assert_int_equal (count_of (last, "links"), 7);
    assert_string_equal (text_of (first_of (last, "processes"), "kind"), "gnuradio");
    assert_string_equal (text_of (block_of (last, XLATING), "type"), "freq_xlating_fir_filter");
    assert_contains (text_of (thread_of (last, block_of (last, XLATING)), "name"), "freq_xlating");
    assert_string_equal (text_of (row_with (last, "threads", "tid", flowgraph), "role"), "runtime");
    assert_true (has_word (block_of (last, "throttle0"), "roles", "pacer"));
    assert_true (has_word (block_of (last, "sig_source0"), "roles", "source"));
    assert_true (has_word (block_of (last, "the speaker"), "roles", "sink"));
    assert_between (pt_run_median (run, "throttle0", "queue.fill_pct"), 49, 100);
    assert_between (pt_run_median (run, "throttle0", "out_bytes_per_s"), 7.9 * RATE, 8.1 * RATE);
    assert_between (pt_run_median (run, "python_worker0", "cpu_per_item_ns"), 1, 20000);
    return;
  }
}

/* Case 17. */
static void
sleeping_block_is_the_bottleneck (void **state)
{
  start ("fm_sleeping");

  g_autoptr (PtRun) run = watch (12);
  json_t *last = pt_run_snapshot (run, -1), *worker = block_of (last, "python_worker0");

  assert_between (pt_json_number (worker, "queue.fill_pct"), 85, 100);
  assert_between (pt_run_median (run, "the speaker", "queue.fill_pct"), 0, 10);
  assert_between (pt_run_median (run, "python_worker0", "out_per_s"), 3000, 12500);
  assert_between (pt_run_median (run, "python_worker0", "cpu_pct"), 0, 10);
  assert_between (pt_run_median (run, "python_worker0", "latency_ms.p50"), 1000, 6000);
  assert_true (has_word (worker, "estimated", "latency_ms"));
  assert_finding (last, "bottleneck", "python_worker0");
  assert_contains (text_of (first_of (last, "findings"), "text"), "wait");
}

static void
fork_that_cannot_join_is_a_stall (void **state)
{
  start ("deadlock");

  g_autoptr (PtRun) run = pt_run ("--json -d 0.5 -n 9 -p %d", flowgraph);
  json_t *last = pt_run_snapshot (run, -1);

  assert_between (pt_json_number (block_of (last, "join"), "in_per_s"), 0, 0);
  assert_between (pt_json_number (block_of (last, "join"), "silent_s"), 2, 100);
  assert_finding (last, "stall", "join");
}

static void
message_queue_has_its_ports_and_depth (void **state)
{
  start ("messages");

  g_autoptr (PtRun) run = watch (4);
  json_t *last = pt_run_snapshot (run, -1), *link = first_of (last, "links");
  double before = pt_json_number (first_of (pt_run_snapshot (run, 0), "links"), "items");

  assert_int_equal (count_of (last, "links"), 1);
  assert_true (json_is_true (json_object_get (link, "message")));
  assert_string_equal (text_of (link, "from_pad"), "strobe");
  assert_string_equal (text_of (link, "to_pad"), "in");
  assert_true (pt_json_number (link, "to") ==
               pt_json_number (block_of (last, "slow_receiver0"), "id"));
  assert_between (pt_json_number (link, "items"), before + 1, 60000);
  assert_true (isnan (pt_json_number (block_of (last, "strobe"), "out_per_s")));
}

static void
check_reconfigured_block (json_t *snapshot, json_t *block)
{
  const char *name = text_of (block, "name"), *type = text_of (block, "type");
  json_t *thread = thread_of (snapshot, block);

  if (g_str_has_prefix (name, "swapped") || strcmp (name, "kept") == 0)
    assert_string_equal (type, "multiply_const_ff");
  else
    assert_contains (type, name);
  if (thread)
    assert_memory_equal (text_of (thread, "name"), type, 8);
  /* In a short interval a throttle that has just started may be a buffer ahead. */
  assert_between (fmax (pt_json_number (block, "in_per_s"), 0), 0, 10 * RATE);
  assert_between (fmax (pt_json_number (block, "queue.fill_pct"), 0), 0, 100);
  assert_false (pt_json_number (block, "out_per_s") < 0);
}

static void
check_reconfigured_link (json_t *snapshot, json_t *link)
{
  static const char *const chain[] = { "source", "throttle", "kept", "swapped", "sink" };
  const char *from =
      text_of (row_with (snapshot, "blocks", "id", pt_json_number (link, "from")), "name");
  const char *to =
      text_of (row_with (snapshot, "blocks", "id", pt_json_number (link, "to")), "name");

  for (gsize i = 1; i < G_N_ELEMENTS (chain); i++) {
    if (g_str_has_prefix (from, chain[i - 1]) && g_str_has_prefix (to, chain[i]))
      return;
  }
  fail_msg ("a link from '%s' to '%s'", from, to);
}

static void
reconfigurations_give_no_wrong_row (void **state)
{
  start ("reconfigured --size 100");
  kill (flowgraph, SIGUSR1);

  g_autoptr (PtRun) run = pt_run ("--json -d 0.1 -n 20 -p %d", flowgraph);
  json_t *snapshot, *row;
  double total = 0;
  gsize i, j;

  json_array_foreach (run->snapshots, i, snapshot) {
    json_array_foreach (json_object_get (snapshot, "blocks"), j, row)
      check_reconfigured_block (snapshot, row);
    json_array_foreach (json_object_get (snapshot, "links"), j, row)
      check_reconfigured_link (snapshot, row);
    row = pt_json_row (snapshot, "blocks", "throttle");
    assert_false (pt_json_number (row, "buffers") < total);
    total = fmax (total, pt_json_number (row, "buffers"));
  }
  assert_non_null (pt_run_snapshot (run, 19));
  wait_for_step (2);

  g_autoptr (PtRun) after = watch (3);

  snapshot = pt_run_snapshot (after, -1);
  assert_int_equal (count_of (snapshot, "blocks"), 5);
  assert_non_null (thread_of (snapshot, block_of (snapshot, "swapped100")));
  assert_non_null (thread_of (snapshot, block_of (snapshot, "kept")));
  take_step (3);

  g_autoptr (PtRun) locked = watch (2);

  assert_string_equal (text_of (block_of (pt_run_snapshot (locked, -1), "kept"), "state"),
                       "PAUSED");
  assert_int_equal (count_of (pt_run_snapshot (locked, -1), "findings"), 0);
  take_step (4);

  g_autoptr (PtRun) restarted = watch (4);

  assert_between (pt_run_median (restarted, "swapped100", "out_per_s"), RATE / 2, 1.5 * RATE);
}

/* The threads are listed first. Here they all end before the flowgraph is read for the first time.
 */
static void
a_restart_is_not_taken_for_a_wrong_layout (void **state)
{
  start ("reconfigured --size 0");
  take_step (2);

  g_autoptr (PtCollector) threads =
      pt_threads_collector_new (flowgraph, &(PtThreadsSettings){ 0 }, NULL);
  g_autoptr (PtCollector) blocks = pt_gnuradio_collector_new (flowgraph);
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

  snapshot->interval_s = 1;
  g_usleep (G_USEC_PER_SEC / 5);
  threads->collect (threads, snapshot);
  take_step (3);
  take_step (4);
  blocks->collect (blocks, snapshot);
  assert_null (pt_snapshot_find_process (snapshot, flowgraph)->note);
  assert_int_equal (snapshot->blocks->len, 5);
  assert_int_equal (snapshot->links->len, 4);
}

static void
top_blocks_keep_their_own_threads (void **state)
{
  start ("several");

  g_autoptr (PtRun) run = watch (4);
  json_t *last = pt_run_snapshot (run, -1), *block;
  gsize i;

  assert_int_equal (count_of (last, "blocks"), 18);
  json_array_foreach (json_object_get (last, "blocks"), i, block) {
    gboolean stopped = g_str_has_prefix (text_of (block, "name"), "stopped_");

    assert_string_equal (text_of (block, "state"), stopped ? "PAUSED" : "PLAYING");
    assert_int_equal (count_of (block, "tids"), !stopped);
  }
  assert_between (pt_run_median (run, "fast_gain2", "out_per_s"), 0.8 * RATE, 1.2 * RATE);
  assert_between (pt_run_median (run, "slow_gain2", "out_per_s"), 0.4 * RATE, 0.6 * RATE);
  assert_between (pt_run_median (run, "stopped_gain2", "out_per_s"), 0, 0);
}

static void
flowgraph_may_come_late_and_finish (void **state)
{
  start ("late");

  g_autoptr (PtRun) before = watch (1);

  assert_int_equal (count_of (pt_run_snapshot (before, 0), "blocks"), 0);
  assert_contains (text_of (first_of (pt_run_snapshot (before, 0), "processes"), "note"),
                   "no flowgraph");
  take_step (2);

  g_autoptr (PtRun) after = watch (4);
  json_t *last = pt_run_snapshot (after, -1);

  assert_true (has_word (block_of (last, "head0"), "roles", "eos"));
  assert_false (has_word (block_of (last, "long_sink"), "roles", "eos"));
  assert_int_equal (count_of (last, "findings"), 0);
}

static void
launched_flowgraph_counts_from_its_start (void **state)
{
  g_autoptr (PtRun) run = pt_run ("--json -d 0.25 -- " FLOWGRAPHS " finite --seconds 2");
  json_t *snapshot;
  double n_items = 0;
  gsize i;

  json_array_foreach (run->snapshots, i, snapshot)
    n_items = fmax (n_items, pt_json_number (pt_json_row (snapshot, "blocks", "sink"), "buffers"));
  assert_int_equal (run->status, 0);
  assert_between (n_items, 500000, 500000);
}

/* Watches with the installed table changed by @pattern and @replacement. */
static void
assert_falls_back (const char *pattern, const char *replacement, const char *note)
{
  g_autoptr (PtRun) table =
      pt_run_program ("sh -c 'cat " PT_TEST_SOURCE_DIR "/../share/gnuradio/*.layout'");
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *changed = g_regex_replace (regex, table->out, -1, 0, replacement, 0, NULL);
  g_autofree char *tables = g_build_filename (folder, "pipetop", "gnuradio", NULL);
  g_autofree char *path = g_build_filename (tables, "mine.layout", NULL);

  g_mkdir_with_parents (tables, 0700);
  assert_true (g_file_set_contents (path, changed, -1, NULL));

  g_autoptr (PtRun) run = watch (1);
  g_remove (path);

  json_t *last = pt_run_snapshot (run, -1), *block = block_of (last, "throttle2");
  assert_contains (text_of (first_of (last, "processes"), "note"), note);
  assert_false (json_is_true (json_object_get (first_of (last, "processes"), "traced")));
  assert_int_equal (count_of (last, "blocks"), 8);
  assert_int_equal (count_of (last, "links"), 0);
  assert_string_equal (text_of (block, "type"), "throttle");
  assert_between (pt_json_number (block, "cpu_pct"), 0, 100);
  assert_true (isnan (pt_json_number (block, "out_per_s")));
}

static void
wrong_layout_falls_back_to_thread_names (void **state)
{
  static const char *const members[] = {
    "block_registry.primitive_map",
    "block.d_symbol_name",
    "block.d_unique_id",
    "block.d_detail",
    "block_detail.thread",
    "block_detail.d_input",
    "buffer.d_bufsize",
    "buffer.d_link",
    "buffer.d_abs_write_offset",
    "buffer_reader.d_abs_read_offset",
  };

  start ("fm");
  for (gsize i = 0; i < G_N_ELEMENTS (members); i++) {
    g_autofree char *pattern = g_strdup_printf ("^(%s)=.*", members[i]);

    assert_falls_back (pattern, "\\1=0", "does not fit");
  }
}

static void
no_layout_falls_back_to_thread_names (void **state)
{
  g_autofree char *program = g_build_filename (folder, "bin", "pipetop", NULL);
  g_autoptr (PtRun) copied = pt_run_program ("install -D " PT_TEST_PROGRAM " %s", program);

  start ("fm");

  /* A program that was copied alone finds no tables. */
  g_autoptr (PtRun) run =
      pt_run_program ("%s --json -d 0.25 -n 1 -f freq -p %d", program, flowgraph);
  json_t *last = pt_run_snapshot (run, -1);

  assert_int_equal (copied->status, 0);
  assert_contains (text_of (first_of (last, "processes"), "note"), "thread names only");
  assert_int_equal (count_of (last, "blocks"), 1);
  assert_contains (text_of (first_of (last, "blocks"), "name"), "freq_xlating_f");
  assert_non_null (thread_of (last, first_of (last, "blocks")));
}

static void
generator_agrees_with_the_tables (void **state)
{
  g_autoptr (PtRun) version = pt_run_program ("gnuradio-config-info --version");
  g_autofree char *compiler = g_find_program_in_path ("c++");
  g_autofree char *installed = NULL;
  gboolean fits = FALSE;

  installed = pt_gnuradio_describe_installed (&fits);
  assert_contains (installed, "has a layout");
  assert_true (fits);
  if (!compiler || !g_file_test ("/usr/include/gnuradio/block.h", G_FILE_TEST_EXISTS))
    return;

  g_autoptr (PtRun) made = pt_run_program (PT_TEST_SOURCE_DIR "/../share/gnuradio/make-layout %s",
                                           version->out + (*version->out == 'v'));
  g_autoptr (PtRun) tables =
      pt_run_program ("sh -c 'cat " PT_TEST_SOURCE_DIR "/../share/gnuradio/*.layout'");

  assert_int_equal (made->status, 0);
  assert_contains (tables->out, strstr (made->out, "architecture="));
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test_teardown (rates_follow_the_throttle_under_full_names, stop),
    cmocka_unit_test_teardown (sleeping_block_is_the_bottleneck, stop),
    cmocka_unit_test_teardown (fork_that_cannot_join_is_a_stall, stop),
    cmocka_unit_test_teardown (message_queue_has_its_ports_and_depth, stop),
    cmocka_unit_test_teardown (reconfigurations_give_no_wrong_row, stop),
    cmocka_unit_test_teardown (a_restart_is_not_taken_for_a_wrong_layout, stop),
    cmocka_unit_test_teardown (top_blocks_keep_their_own_threads, stop),
    cmocka_unit_test_teardown (flowgraph_may_come_late_and_finish, stop),
    cmocka_unit_test (launched_flowgraph_counts_from_its_start),
    cmocka_unit_test_teardown (wrong_layout_falls_back_to_thread_names, stop),
    cmocka_unit_test_teardown (no_layout_falls_back_to_thread_names, stop),
    cmocka_unit_test (generator_agrees_with_the_tables),
  };

  folder = g_dir_make_tmp ("pipetop-gnuradio-XXXXXX", NULL);
  mark = g_build_filename (folder, "mark", NULL);
  g_setenv ("XDG_DATA_HOME", folder, TRUE);
  g_setenv ("HOME", folder, TRUE); /* GNU Radio writes its preferences there */

  int n_failed = cmocka_run_group_tests (tests, NULL, NULL);

  pt_run_free (pt_run_program ("rm -r %s", folder));
  return n_failed;
}
