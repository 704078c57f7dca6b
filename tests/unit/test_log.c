/* The log reader, on small logs written here. */
#include "support/test.h"

#include "collectors/log/log.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#define PLAIN "%s %5d 0x55aa10c2e400 TRACE             GST_TRACER :0:: %s\n"
#define N_FRAMES 105

static char *path;

static char *
clock_of (double time_s)
{
  guint64 ns = (guint64) round (time_s * 1e9), s = ns / 1000000000;

  return g_strdup_printf ("%u:%02u:%02u.%09u", (guint) (s / 3600), (guint) (s / 60 % 60),
                          (guint) (s % 60), (guint) (ns % 1000000000));
}

G_GNUC_PRINTF (3, 4)
static void
add (GString *log, double time_s, const char *format, ...)
{
  g_autofree char *clock = clock_of (time_s);
  va_list args;

  va_start (args, format);
  g_autofree char *record = g_strdup_vprintf (format, args);
  va_end (args);
  g_string_append_printf (log, PLAIN, clock, 4312, record);
}

/* cam ! q_in ! my-scale ! out at 30 frames/s; my-scale takes 10 ms, and q_in holds 2 of 5. */
static GString *
shark_log (void)
{
  GString *log = g_string_new (NULL);

  for (int frame = 0; frame < N_FRAMES; frame++) {
    double time_s = 0.5 + frame / 30.0;

    add (log, time_s,
         "buffer, pad=(string)cam:src, pts=(string)0:00:00.000000000, "
         "dts=(string)99:99:99.999999999, "
         "duration=(string)0:00:00.033333333, offset=(guint64)%d, size=(guint64)1000, "
         "refcount=(uint)1;",
         frame);
    add (log, time_s,
         "queuelevel, queue=(string)q_in, size_bytes=(uint)2000, max_size_bytes=(uint)0, "
         "size_buffers=(uint)2, max_size_buffers=(uint)5, size_time=(string)0:00:00.066666666, "
         "max_size_time=(string)0:00:00.000000000;");
    add (log, time_s, "proctime, element=(string)q_in, time=(string)0:00:00.000100000;");
    add (log, time_s + 0.01, "proctime, element=(string)my-scale, time=(string)0:00:00.010000000;");
    add (log, time_s + 0.01,
         "interlatency, from_pad=(string)cam_src, to_pad=(string)out_sink, "
         "time=(string)0:00:00.076000000;");
    if (frame % 30 != 20)
      continue;
    add (log, time_s + 0.02, "framerate, pad=(string)my_scale_src, fps=(uint)%d;",
         MIN (frame + 1, 30));
    add (log, time_s + 0.02, "cpuusage, number=(uint)1, load=(double)%s;",
         frame < 30 ? "3.000000" : "61.250000");
  }
  return log;
}

static void
save (const char *text, gsize length)
{
  FILE *file = fopen (path, "w");

  assert_int_equal (fwrite (text, 1, length, file), length);
  fclose (file);
}

static GPtrArray *
drain (PtReader *reader, PtReadStatus last, GError **error)
{
  GPtrArray *snapshots = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_snapshot_unref);
  PtSnapshot *snapshot;
  PtReadStatus status;

  while ((status = reader->next (reader, &snapshot, error)) == PT_READ_SNAPSHOT)
    g_ptr_array_add (snapshots, snapshot);
  if (status != PT_READ_ERROR || !error)
    assert_int_equal (status, last);
  return snapshots;
}

static GPtrArray *
read_text (const char *text, gsize length, GError **error)
{
  save (text, length);

  g_autoptr (PtReader) reader = pt_log_reader_new (path, 1, FALSE, NULL);

  return drain (reader, PT_READ_END, error);
}

static GPtrArray *
read_log (const GString *log)
{
  return read_text (log->str, log->len, NULL);
}

static const PtSnapshot *
at (const GPtrArray *snapshots, int index)
{
  assert_in_range (index < 0 ? -index - 1 : index, 0, (int) snapshots->len - 1);
  return snapshots->pdata[index < 0 ? (int) snapshots->len + index : index];
}

static const PtBlock *
block_of (const PtSnapshot *snapshot, const char *name)
{
  static const PtBlock none;

  PT_EACH (PtBlock, block, snapshot->blocks) {
    if (strcmp (block->name, name) == 0)
      return block;
  }
  fail_msg ("no block %s", name);
  return &none;
}

#define VALUE(snapshots, index, name, metric)                                                      \
  (block_of (at (snapshots, index), name)->v[PT_BLOCK_##metric])
#define assert_near(value, wanted) assert_between (value, (wanted) *0.999, (wanted) *1.001)

/* All that the snapshots say, but for block ids. */
static char *
describe (const GPtrArray *snapshots, guint n_snapshots)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (n_snapshots, snapshots->len); i++) {
    g_string_append_printf (text, "%.6f\n", at (snapshots, i)->time_s);
    PT_EACH (PtBlock, block, at (snapshots, i)->blocks) {
      g_string_append (text, block->name);
      for (guint metric = 0; metric < PT_N_BLOCK_METRICS; metric++)
        g_string_append_printf (text, " %g", fmax (block->v[metric], -1));
    }
    PT_EACH (PtDevice, device, at (snapshots, i)->devices)
      g_string_append_printf (text, "%s %g\n", device->name,
                              fmax (device->v[PT_DEVICE_LOAD_PCT], -1));
  }
  return g_string_free (text, FALSE);
}

static void
assert_same (const GPtrArray *a, const GPtrArray *b, guint n_snapshots)
{
  g_autofree char *text_a = describe (a, n_snapshots), *text_b = describe (b, n_snapshots);

  assert_string_equal (text_a, text_b);
}

static void
shark_log_shows_only_what_it_supports (void **state)
{
  g_autoptr (GString) log = shark_log ();
  g_autoptr (GPtrArray) run = read_log (log);

  assert_int_equal (run->len, 4);
  assert_true (at (run, -1)->partial && !at (run, 0)->partial);
  assert_int_equal (at (run, 1)->blocks->len, 4);
  assert_near (VALUE (run, 0, "cam", OUT_PER_S), 30);
  assert_near (VALUE (run, -1, "cam", OUT_BYTES_PER_S), 30000);
  assert_near (VALUE (run, -1, "cam", BUFFERS), N_FRAMES);
  assert_near (VALUE (run, 1, "q_in", QUEUE_FILL_PCT), 40);
  assert_near (VALUE (run, 1, "my-scale", PROC_MS), 10);
  assert_near (VALUE (run, 1, "my-scale", OUT_PER_S), 30);
  assert_between (VALUE (run, -1, "my-scale", BUFFERS), N_FRAMES - 1, N_FRAMES);
  assert_near (VALUE (run, 1, "out", END_TO_END_P50), 76);
  assert_near (g_array_index (at (run, 1)->devices, PtDevice, 0).v[PT_DEVICE_LOAD_PCT], 61.25);

  assert_true (isnan (VALUE (run, 1, "my-scale", CPU_PCT)));
  assert_true (isnan (VALUE (run, 1, "q_in", PROC_MS)));
  assert_true (isnan (VALUE (run, 1, "q_in", LATENCY_P50)));
  assert_true (isnan (VALUE (run, 1, "q_in", QUEUE_MAX_BYTES)));
  assert_true (isnan (VALUE (run, 1, "out", IN_PER_S)));
  assert_true (isnan (g_array_index (at (run, 1)->processes, PtProcess, 0).v[PT_PROCESS_CPU_PCT]));
  /* The first reports cover an unknown time. */
  assert_true (isnan (VALUE (run, 0, "my-scale", OUT_PER_S)));
  assert_true (isnan (g_array_index (at (run, 0)->devices, PtDevice, 0).v[PT_DEVICE_LOAD_PCT]));
}

static void
fps_is_a_count_per_period (void **state)
{
  g_autoptr (GString) log = g_string_new (NULL);

  for (int time_s = 5; time_s <= 20; time_s += 5) {
    add (log, time_s, "framerate, pad=(string)enc0_src, fps=(uint)150;");
    add (log, time_s, "bitrate, pad=(string)enc0_src, bitrate=(guint64)20000000;");
  }

  g_autoptr (GPtrArray) run = read_log (log);

  for (guint i = 5; i < run->len; i++) {
    assert_near (VALUE (run, i, "enc0", OUT_PER_S), 30);
    assert_near (VALUE (run, i, "enc0", OUT_BYTES_PER_S), 500000);
  }
  assert_int_equal (run->len, 16);
}

static void
pad_names_are_split_from_their_elements (void **state)
{
  static const char *const cases[][2] = {
    { "q_infer_src", "q_infer" },
    { "cam_src_src", "cam_src" },
    { "t_src_0", "t" },
    { "src_0_src", "src_0" },
    { "my_demux_video_0", "my_demux" },
    { "rtpbin0_send_rtp_src_0", "rtpbin0" },
  };
  g_autoptr (GString) log = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    add (log, 1, "framerate, pad=(string)%s, fps=(uint)1;", cases[i][0]);
  add (log, 1, "framerate, pad=(string)sink_proxypad3, fps=(uint)1;");

  g_autoptr (GPtrArray) run = read_log (log);

  assert_int_equal (at (run, 0)->blocks->len, G_N_ELEMENTS (cases));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_string_equal (g_array_index (at (run, 0)->blocks, PtBlock, i).name, cases[i][1]);
}

static void
hailo_threads_and_drops_are_read (void **state)
{
  g_autoptr (GString) log = g_string_new (NULL);

  for (int time_s = 1; time_s <= 3; time_s++) {
    add (log, time_s,
         "proc_time, element=(string)\"q\\_infer\", time=(string)\"0\\:00\\:00.002000000\";");
    add (log, time_s,
         "threadmonitor, name=(string)q_infer:src, cpu_usage=(double)37,500000, "
         "memory_usage=(double)2,100000;");
    for (int twin = 1; twin <= 2; twin++)
      add (log, time_s,
           "threadmonitor, name=(string)worker, cpu_usage=(double)%d.000000, "
           "memory_usage=(double)2.100000;",
           twin);
    add (log, time_s, "bufferdrop, name=(string)display0, buffers_drop=(uint)%d;", 12 * time_s);
    add (log, time_s,
         "detections, label=(string)traffic light, pad=(string)filter0:src, offset=(guint64)126;");
  }

  g_autoptr (GPtrArray) run = read_log (log);
  const PtThread *threads = (PtThread *) at (run, 1)->threads->data;

  assert_int_equal (at (run, 1)->threads->len, 3);
  assert_near (threads[0].v[PT_THREAD_CPU_PCT], 37.5);
  assert_int_equal (threads[0].block, block_of (at (run, 1), "q_infer")->id);
  assert_near (threads[2].v[PT_THREAD_CPU_PCT], 2);
  assert_near (VALUE (run, 1, "q_infer", PROC_MS), 2);
  assert_near (VALUE (run, 1, "display0", DROPPED_PER_S), 12);
  assert_near (VALUE (run, -1, "display0", DROPPED), 36);
}

static void
latency_of_1_14_and_thread_ids_of_1_28_are_read (void **state)
{
  g_autoptr (GString) log = g_string_new (NULL);

  add (log, 1,
       "latency, src=(string)my_cam_src, sink=(string)out_sink, time=(guint64)5000000, "
       "ts=(guint64)1;");
  for (int i = 0; i < 10; i++)
    g_string_append_printf (
        log,
        "0:00:01.%d00000000       4312       4319 TRACE             GST_TRACER :0:: "
        "thread-rusage, thread-id=(guint64)9, time=(guint64)%d;\n",
        i, i * 25000000);

  g_autoptr (GPtrArray) run = read_log (log);

  assert_near (VALUE (run, 0, "out", END_TO_END_P50), 5);
  assert_true (block_of (at (run, 0), "my_cam")->roles & PT_ROLE_SOURCE);
  assert_int_equal (g_array_index (at (run, 0)->threads, PtThread, 0).tid, 4319);
  assert_near (g_array_index (at (run, 0)->threads, PtThread, 0).v[PT_THREAD_CPU_PCT], 25);
}

static void
dress_of_a_log_changes_nothing (void **state)
{
  static const char *const changes[][2] = {
    { "\n", "\r\n" },
    { "\n", "\r" },
    { "\n", "  \n\n" },
    { "\n", "\nSetting pipeline to PLAYING ...\n" },
    { "\n", "\n0:00:09.000000000  4312 0x1 WARN  basesrc gstbasesrc.c:1:f:<cam> :0:: latency, "
            "x=(uint)1;\n" },
    { "\n", "\n0:00:01.2 / 0:00:09.9 (13%)\r" },
    { "^", "Jan 02 12:00:00 board app[4312]: " },
    { "\\A", "\xef\xbb\xbf" },
    { " 4312 (\\S+) TRACE  ( +GST_TRACER :0::)",
      "\033[32m 4312\033[00m \\1 \033[37mTRACE  \033[00m \033[00;34m\\2\033[00m" },
    { " 4312 0x55aa10c2e400", "      4312       4319" },
    { " 4312 0x55aa10c2e400", " 4312  0x1c2e400" },
    { " {2,}", " " },
    { "61\\.25", "61,25" },
    { "\\(string\\)([a-z_:-]+)", "(string)\"\\1\"" },
    { "\n\\z", "" },
    { "\\z", "0:00:04.000000000  4312 0x1 TRACE GST_TRACER :0:: framerate, pad=(string)x_src, "
             "fps=(uint)3" },
    { "\\A", "src, fps=(uint)30;\n0:00:00.100000000  4312 0x1 TRACE GST_TRACER :0:: buffer.class, "
             "pad=(structure)\"x\\\\;\";\n" },
  };
  g_autoptr (GString) log = shark_log ();
  g_autoptr (GPtrArray) clean = read_log (log);

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autoptr (GRegex) regex =
        g_regex_new (changes[i][0], G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_regex_replace (regex, log->str, -1, 0, changes[i][1], 0, NULL);
    g_autoptr (GPtrArray) changed = read_text (text, strlen (text), NULL);

    assert_string_not_equal (text, log->str);
    assert_same (changed, clean, G_MAXUINT);
  }
}

/* Every byte of the first lines, then seeded places. */
static void
cut_log_reads_as_its_whole_lines (void **state)
{
  g_autoptr (GString) log = shark_log ();
  g_autoptr (GPtrArray) whole = read_log (log);
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (int i = 0; i < 1300; i++) {
    gsize cut = i < 1100 ? i : g_rand_int_range (random, 0, (gint32) log->len), kept = cut;

    while (kept > 0 && log->str[kept - 1] != '\n' && log->str[kept] != '\n')
      kept--;

    g_autoptr (GError) error = NULL;
    g_autoptr (GPtrArray) of_cut = read_text (log->str, cut, &error);

    assert_int_equal (error != NULL, kept == 0);
    if (error)
      continue;

    g_autoptr (GPtrArray) of_lines = read_text (log->str, kept, NULL);

    assert_same (of_cut, of_lines, G_MAXUINT);
    assert_same (of_cut, whole, of_cut->len - 1);
  }
}

static void
log_without_its_beginning_has_true_rates (void **state)
{
  g_autoptr (GString) log = shark_log ();
  g_autoptr (GRand) random = g_rand_new_with_seed (8);

  for (int i = 0; i < 100; i++) {
    gsize cut = g_rand_int_range (random, 0, (gint32) log->len / 2);
    g_autoptr (GPtrArray) run = read_text (log->str + cut, log->len - cut, NULL);

    assert_near (VALUE (run, 0, "cam", OUT_PER_S), 30);
    assert_near (VALUE (run, 0, "q_in", QUEUE_BUFFERS), 2);
  }
}

static void
growing_log_reads_as_the_finished_one (void **state)
{
  g_autoptr (GString) log = shark_log ();
  g_autoptr (GPtrArray) whole = read_log (log);
  g_autoptr (GPtrArray) seen = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_snapshot_unref);
  g_autoptr (GRand) random = g_rand_new_with_seed (9);
  int fd = open (path, O_WRONLY | O_TRUNC);
  g_autoptr (PtReader) reader = pt_log_reader_new (path, 1, TRUE, NULL);

  for (gsize done = 0; done < log->len;) {
    gsize size = g_rand_int_range (random, 1, 400);

    done += write (fd, log->str + done, MIN (size, log->len - done));
    g_ptr_array_extend_and_steal (seen, drain (reader, PT_READ_AGAIN, NULL));
  }
  close (fd);
  assert_int_equal (seen->len, whole->len - 1);

  /* Once it is quiet, the unfinished interval is shown too. */
  utime (path, &(struct utimbuf){ 1, 1 });
  g_ptr_array_extend_and_steal (seen, drain (reader, PT_READ_AGAIN, NULL));
  assert_same (seen, whole, G_MAXUINT);

  /* Another run writes it anew. */
  save (log->str, log->len / 2);
  g_ptr_array_unref (drain (reader, PT_READ_AGAIN, NULL));

  g_autoptr (GPtrArray) again = drain (reader, PT_READ_AGAIN, NULL);

  assert_in_range (again->len, 1, 2);
  assert_near (VALUE (again, 0, "cam", OUT_PER_S), 30);
  assert_between (at (again, 0)->time_s, 4, 5);
}

static void
appended_runs_and_long_silences_stay_apart (void **state)
{
  g_autoptr (GString) log = shark_log ();
  g_autoptr (GString) second = shark_log ();

  g_string_append (log, second->str);
  add (log, 3600.0 * 99999, "proctime, element=(string)late, time=(string)0:00:00.010000000;");

  g_autoptr (GPtrArray) run = read_log (log);

  assert_in_range (run->len, 8, 80);
  assert_int_not_equal (block_of (at (run, 1), "cam")->id, block_of (at (run, 5), "cam")->id);
  assert_near (VALUE (run, 5, "cam", OUT_PER_S), 30);
  assert_between (VALUE (run, 9, "cam", OUT_PER_S), 0, 0);
  assert_between (VALUE (run, 9, "cam", SILENT_S), 2, 4);
  assert_near (VALUE (run, 9, "cam", BUFFERS), N_FRAMES);
}

static void
silent_element_leaves_and_comes_back (void **state)
{
  g_autoptr (GString) log = g_string_new (NULL);

  for (int time_s = 0; time_s <= 100; time_s++)
    add (log, time_s, "proctime, element=(string)e%d, time=(string)0:00:00.010000000;",
         time_s % 100);

  g_autoptr (GPtrArray) run = read_log (log);

  assert_in_range (at (run, 90)->blocks->len, 30, 32);
  assert_int_equal (block_of (at (run, -1), "e0")->id, block_of (at (run, 0), "e0")->id);
}

static void
seek_gives_the_same_snapshots_and_ids (void **state)
{
  g_autoptr (GString) log = shark_log ();

  save (log->str, log->len);

  g_autoptr (PtReader) reader = pt_log_reader_new (path, 1, FALSE, NULL);
  g_autoptr (GPtrArray) whole = drain (reader, PT_READ_END, NULL);
  static const double seeks[][2] = { { 1.5, 1 }, { 99, 3 }, { -5, 0 }, { 3, 2 }, { 3.2, 3 } };

  assert_near (reader->end_s, at (whole, -1)->time_s);
  for (gsize i = 0; i < G_N_ELEMENTS (seeks); i++) {
    const PtSnapshot *wanted = at (whole, (int) seeks[i][1]);
    g_autoptr (PtSnapshot) found = NULL;

    assert_true (reader->seek (reader, seeks[i][0], NULL));
    assert_int_equal (reader->next (reader, &found, NULL), PT_READ_SNAPSHOT);
    assert_near (found->time_s, wanted->time_s);
    assert_int_equal (block_of (found, "cam")->id, block_of (wanted, "cam")->id);
    assert_near (block_of (found, "cam")->v[PT_BLOCK_BUFFERS],
                 block_of (wanted, "cam")->v[PT_BLOCK_BUFFERS]);
  }
}

static void
log_with_no_tracer_lines_says_what_to_set (void **state)
{
  static const char *const texts[] = {
    "", "Setting pipeline to PLAYING\n",
    "0:00:00.016685862 1 0x1 DEBUG GST_TRACER gsttracer.c:159:f: x\n"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (GError) error = NULL;

    g_ptr_array_unref (read_text (texts[i], strlen (texts[i]), &error));
    assert_contains (error ? error->message : NULL, "GST_DEBUG=GST_TRACER:7");
    assert_contains (error ? error->message : NULL, "GST_TRACERS=");
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (shark_log_shows_only_what_it_supports),
    cmocka_unit_test (fps_is_a_count_per_period),
    cmocka_unit_test (pad_names_are_split_from_their_elements),
    cmocka_unit_test (hailo_threads_and_drops_are_read),
    cmocka_unit_test (latency_of_1_14_and_thread_ids_of_1_28_are_read),
    cmocka_unit_test (dress_of_a_log_changes_nothing),
    cmocka_unit_test (cut_log_reads_as_its_whole_lines),
    cmocka_unit_test (log_without_its_beginning_has_true_rates),
    cmocka_unit_test (growing_log_reads_as_the_finished_one),
    cmocka_unit_test (appended_runs_and_long_silences_stay_apart),
    cmocka_unit_test (silent_element_leaves_and_comes_back),
    cmocka_unit_test (seek_gives_the_same_snapshots_and_ids),
    cmocka_unit_test (log_with_no_tracer_lines_says_what_to_set),
  };

  close (g_file_open_tmp ("pipetop-log-XXXXXX", &path, NULL));

  int n_failed = cmocka_run_group_tests (tests, NULL, NULL);

  g_remove (path);
  return n_failed;
}
