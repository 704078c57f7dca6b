/* Recording, replaying, report and diff, as a user runs them. */
#include "support/recordings.h"
#include "support/run.h"

#include <signal.h>
#include <string.h>

#define GST_LAUNCH                                                                                 \
  "gst-launch-1.0 -q --no-fault --gst-plugin-load='" PT_TEST_BUILT ("libgstpttest.so") "' "
#define FORMAT_1 PT_TEST_FIXTURE ("recordings/format-1.gz")

static void
test_a_replay_prints_what_was_printed_live (void **state)
{
  const char *path = pt_scratch_path ("live.gz");
  g_autoptr (PtRun) live = pt_run ("--json -d 0.25 -n 4 --record %s --demo", path);
  g_autoptr (PtRun) replayed = pt_run ("--json --replay %s", path);
  g_autoptr (PtRun) inflated = pt_run_program ("zcat %s", path);
  g_autoptr (PtRun) piped =
      pt_run_program ("sh -c 'zcat $1 | \"$0\" --json --replay -' '%s' %s", PT_TEST_PROGRAM, path);
  g_autoptr (PtRun) again = pt_run ("--json -n 1 --record %s --demo", path);

  assert_int_equal (json_array_size (live->snapshots), 4);
  assert_true (json_array_size (json_object_get (pt_run_snapshot (live, -1), "blocks")) > 3);
  assert_string_equal (replayed->out, live->out);
  assert_string_equal (inflated->out, live->out);
  assert_string_equal (piped->out, live->out);
  assert_int_equal (live->status + replayed->status + inflated->status + piped->status, 0);
  assert_int_equal (again->status, 1);
  assert_contains (again->err, "--force");
}

static guint
count_recorded (const char *path)
{
  g_autoptr (GPtrArray) run = pt_load_run (path, NULL);

  return run->len;
}

static void
test_a_killed_recorder_leaves_a_recording (void **state)
{
  const char *path = pt_scratch_path ("killed.gz");
  GPid target = pt_start ("sleep 60");
  GPid recorder = pt_start ("'%s' report -p %d -d 0.05 --record %s", PT_TEST_PROGRAM, target, path);

  for (guint tries = 0; tries < 1500 && count_recorded (path) < 3; tries++)
    g_usleep (20000);
  assert_int_equal (pt_finish (recorder, SIGKILL), 128 + SIGKILL);
  pt_finish (target, SIGKILL);

  g_autoptr (PtRun) replayed = pt_run ("--json --replay %s", path);

  assert_int_equal (replayed->status, 0);
  assert_true (json_array_size (replayed->snapshots) >= 3);
}

static void
test_a_short_command_is_reported_exactly (void **state)
{
  g_autoptr (PtRun) run = pt_run ("report --json -d 60 -- " GST_LAUNCH
                                  "fakesrc name=src num-buffers=37 sizetype=fixed sizemax=100 "
                                  "! ptspin name=spin cpu-us=2000 ! queue ! fakesink name=sink");
  json_t *whole = pt_run_snapshot (run, 0);

  assert_int_equal (run->status, 0);
  assert_int_equal (json_array_size (run->snapshots), 1);
  assert_between (pt_json_number (pt_json_row (whole, "blocks", "src"), "buffers"), 37, 37);
  assert_between (pt_json_number (pt_json_row (whole, "blocks", "sink"), "buffers"), 37, 37);
  assert_between (pt_json_number (pt_json_row (whole, "blocks", "sink"), "bytes"), 3700, 3700);
  assert_between (pt_json_number (pt_json_row (whole, "blocks", "spin"), "cpu_ns"), 65e6, 100e6);
}

/* Four seconds in which "enc" takes @cpu_pct of its process's 100. */
static const char *
steady_run (const char *file, const char *name, int cpu_pct)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int s = 1; s <= 4; s++)
    g_string_append_printf (
        text,
        "{\"format\":1,\"time_s\":%d,\"interval_s\":1,\"processes\":[{\"pid\":7,\"name\":\"app\","
        "\"cpu_pct\":100,\"unattributed_cpu_pct\":%d}],"
        "\"blocks\":[{\"id\":1,\"pid\":7,\"name\":\"src\",\"type\":\"t\",\"cpu_pct\":10,\"cpu_ns\":"
        "%d00000000,\"dropped\":0},"
        "{\"id\":2,\"pid\":7,\"name\":\"%s\",\"type\":\"t\",\"cpu_pct\":%d,\"cpu_ns\":%d0000000,"
        "\"out_per_s\":30000,\"buffers\":%d,"
        "\"latency_ms\":{\"histogram\":[[%d,10]]}}],"
        "\"findings\":[{\"kind\":\"bottleneck\",\"block\":2,\"text\":\"it is slow\"}]}\n",
        s, 90 - cpu_pct, s, name, cpu_pct, s * cpu_pct, s * 30001, 10 * s);
  return pt_scratch_file (file, text->str, -1);
}

static void
test_the_text_report (void **state)
{
  g_autoptr (PtRun) run = pt_run ("report --replay %s", steady_run ("a.json", "enc", 50));

  assert_contains (run->out, "it is slow (for 4.0 of 4.0 s)\n");
  assert_contains (run->out, "BLOCK           TYPE  CPU%  SHARE%   TIME  BUFFERS  RATE/s  DROPS\n"
                             "enc             t     50.0    50.0  2.00s   120004   30.0k      -\n"
                             "src             t     10.0    10.0  400ms        -       -      0\n"
                             "(unattributed)        40.0    40.0  1.60s        -       -      -\n");
  assert_contains (run->out, "BLOCK  LAT ms  LAT p99  LAT max\n"
                             "enc      20.0     40.0     40.0\n");
}

static void
test_csv_keeps_names_as_text (void **state)
{
  const char *out = pt_scratch_path ("report.csv");
  g_autoptr (PtRun) run = pt_run ("report -f cmd -o %s --replay %s", out,
                                  steady_run ("a.json", " =cmd(\\\"a,b\\\");@x", 50));
  g_autoptr (GString) csv = pt_file_contents (out);
  g_auto (GStrv) lines = g_strsplit (csv->str, "\n", -1);

  assert_string_equal (run->out, "");
  assert_int_equal (g_strv_length (lines), 3);
  assert_true (
      g_str_has_prefix (lines[0], "name,type,bin,process,pid,share_pct,cpu_pct,worker_cpu_pct,"));
  assert_true (
      g_str_has_prefix (lines[1], "\" '=cmd(\"\"a,b\"\");'@x\",\"t\",\"\",\"app\",7,50,50,,"));
}

static void
test_diff_and_its_threshold (void **state)
{
  const char *a = steady_run ("a.json", "enc", 50), *b = steady_run ("b.json", "enc", 65),
             *c = steady_run ("c.json", "other", 65);
  g_autoptr (PtRun) same = pt_run ("diff --threshold 0 %s %s", a, a);
  g_autoptr (PtRun) plain = pt_run ("diff %s %s", a, b);
  g_autoptr (PtRun) within = pt_run ("diff --json --threshold 31%% %s %s", a, b);
  g_autoptr (PtRun) beyond = pt_run ("diff --threshold 29 %s %s", a, b);
  g_autoptr (PtRun) better = pt_run ("diff --threshold 1 %s %s", b, a);
  g_autoptr (PtRun) nothing = pt_run ("diff --threshold 1 -f 'enc|other' %s %s", a, c);
  json_t *change = json_array_get (json_object_get (pt_run_snapshot (within, 0), "changes"), 0);

  assert_contains (same->out, "no change beyond noise");
  assert_contains (plain->out, "enc    cpu_pct    50.0   65.0    +30%  worse\n");
  assert_between (pt_json_number (change, "change_pct"), 30, 30);
  assert_int_equal (same->status + plain->status + within->status + better->status, 0);
  assert_int_equal (beyond->status, 1);
  assert_contains (beyond->err, "cpu_pct of enc went from 50.0 to 65.0");
  assert_int_equal (nothing->status, 1);
}

/* Whether all that @old holds is in @new. A later release may add to it, and round it otherwise. */
static void
assert_kept (json_t *old, json_t *new, const char *name)
{
  const char *key;
  json_t *value;
  size_t i;

  json_object_foreach (old, key, value)
    assert_kept (value, json_object_get (new, key), key);
  json_array_foreach (old, i, value)
    assert_kept (value, json_array_get (new, i), name);

  double number = json_number_value (old);
  gboolean kept = json_is_number (old)
                      ? json_is_number (new) &&
                            fabs (json_number_value (new) - number) <= fabs (number) / 20 + 0.05
                      : json_is_object (old) || json_is_array (old) || json_equal (old, new);

  if (!kept)
    fail_msg ("\"%s\" of a format 1 recording is lost or changed", name);
}

static void
test_format_1_still_opens (void **state)
{
  g_autoptr (PtRun) inflated = pt_run_program ("zcat '%s'", FORMAT_1);
  g_autoptr (GPtrArray) run = pt_load_run (FORMAT_1, NULL);
  g_autoptr (PtRun) report = pt_run ("report --json --replay '%s'", FORMAT_1);
  json_t *whole = pt_run_snapshot (report, 0);

  assert_int_equal (run->len, 8);
  assert_int_equal (json_array_size (inflated->snapshots), 8);
  for (guint i = 0; i < run->len; i++) {
    g_autofree char *line = pt_whole_json (run->pdata[i]);
    json_auto_t *now = json_loads (line, 0, NULL);

    assert_kept (pt_run_snapshot (inflated, (int) i), now, "");
  }
  assert_between (pt_json_number (pt_json_row (whole, "blocks", "camera"), "buffers"), 2220, 2220);
  assert_between (pt_json_number (pt_json_row (whole, "blocks", "detector"), "latency_ms.p50"), 60,
                  61);
  assert_between (pt_json_number (pt_json_row (whole, "blocks", "python_worker0"), "out_per_s"),
                  9900, 10000);
}

static void
test_blocks_with_no_type_or_process (void **state)
{
  const char *path =
      pt_scratch_file ("bare.json",
                       "{\"format\":1,\"time_s\":1,\"interval_s\":1,\"blocks\":[{\"id\":1,\"name\":"
                       "\"left\",\"roles\":[\"bin\"]},"
                       "{\"id\":2,\"name\":\"q\",\"parent\":1},{\"id\":3,\"name\":\"q\"}]}",
                       -1);
  g_autoptr (PtRun) text =
      pt_run ("report --replay %s --metrics %s", path, pt_scratch_path ("bare.prom"));
  g_autoptr (PtRun) csv = pt_run ("report --csv --replay %s", path);

  assert_contains (text->out, "\nleft/q  -  ");
  assert_contains (csv->out, "\n\"q\",\"\",\"left\",\"\",,,");
}

static void
test_wrong_usage (void **state)
{
  static const char *const lines[] = { "diff",
                                       "diff a",
                                       "diff a b c",
                                       "diff - -",
                                       "diff --threshold x a b",
                                       "diff --threshold=-1 a b",
                                       "report --csv --json --demo" };

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autoptr (PtRun) run = pt_run ("%s", lines[i]);

    assert_int_equal (run->status, 2);
    assert_ptr_equal (strchr (run->err, '\n'), run->err + strlen (run->err) - 1);
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_a_replay_prints_what_was_printed_live),
    cmocka_unit_test (test_a_killed_recorder_leaves_a_recording),
    cmocka_unit_test (test_a_short_command_is_reported_exactly),
    cmocka_unit_test (test_the_text_report),
    cmocka_unit_test (test_csv_keeps_names_as_text),
    cmocka_unit_test (test_diff_and_its_threshold),
    cmocka_unit_test (test_format_1_still_opens),
    cmocka_unit_test (test_blocks_with_no_type_or_process),
    cmocka_unit_test (test_wrong_usage),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
