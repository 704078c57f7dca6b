/* Recordings: what survives a cut or damage, and seeking. */
#include "collectors/replay/replay.h"
#include "export/writer.h"
#include "model/recording.h"
#include "support/recordings.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define LENGTH 7

/* Seven snapshots in three members, and the size of the file once each had been written. */
typedef struct {
  GPtrArray *run;
  GString *bytes;
  gsize flushed[LENGTH];
} Sample;

static int
make_sample (void **state)
{
  Sample *sample = *state = g_new0 (Sample, 1);
  const char *path = pt_scratch_path ("sample.gz");
  PtWriter *writer = pt_recording_writer_new (path, FALSE, NULL);
  struct stat file;

  sample->run = pt_random_run (5, LENGTH, 20, 1);
  for (guint i = 0; i < LENGTH; i++) {
    assert_true (writer->write (writer, sample->run->pdata[i], NULL));
    assert_int_equal (stat (path, &file), 0);
    sample->flushed[i] = (gsize) file.st_size;
  }
  assert_true (writer->close (writer, NULL));
  sample->bytes = pt_file_contents (path);
  return 0;
}

static int
free_sample (void **state)
{
  Sample *sample = *state;

  g_ptr_array_unref (sample->run);
  g_string_free (sample->bytes, TRUE);
  g_free (sample);
  return 0;
}

static guint
count_flushed (const Sample *sample, gsize size)
{
  guint count = 0;

  while (count < LENGTH && sample->flushed[count] <= size)
    count++;
  return count;
}

/* The file opens with the first @least snapshots and, if the cut spared its text, the next. */
static void
assert_opens_with (const char *path, const GPtrArray *run, guint least)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) read = pt_load_run (path, &error);

  assert_in_range (read->len, least, least + 1);
  assert_int_equal (error != NULL, read->len == 0);
  if (read->len == 0)
    return;
  assert_same_snapshot (read->pdata[read->len - 1], run->pdata[read->len - 1]);

  g_autoptr (PtReader) reader = pt_replay_reader_new (path, NULL);

  assert_true (reader->end_s == ((PtSnapshot *) read->pdata[read->len - 1])->time_s);
}

/* Every byte near a header, a trailer or the end of a snapshot, and every 13th between. */
static gboolean
is_worth_trying (const Sample *sample, gsize place)
{
  for (guint i = 0; i < LENGTH; i++) {
    if (place + 8 >= sample->flushed[i] && place <= sample->flushed[i] + 40)
      return TRUE;
  }
  return place < 40 || place % 13 == 0;
}

static void
test_cut_anywhere (void **state)
{
  const Sample *sample = *state;

  for (gsize size = 0; size <= sample->bytes->len; size++) {
    if (is_worth_trying (sample, size))
      assert_opens_with (pt_scratch_file ("cut.gz", sample->bytes->str, (gssize) size), sample->run,
                         count_flushed (sample, size));
  }
}

/* A power cut can leave a file longer than its data: zeros follow, or what the disk held before. */
static void
test_power_cut_leaves_rubbish (void **state)
{
  const Sample *sample = *state;
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);

  for (gsize size = sample->flushed[0]; size <= sample->bytes->len; size++) {
    g_autoptr (GString) bytes = g_string_new_len (sample->bytes->str, (gssize) size);

    if (!is_worth_trying (sample, size))
      continue;
    for (guint i = 0; i < 512; i++)
      g_string_append_c (bytes, size % 2 ? 0 : (char) g_rand_int (rand));
    assert_opens_with (pt_scratch_file ("cut.gz", bytes->str, (gssize) bytes->len), sample->run,
                       count_flushed (sample, size));
  }
}

static void
test_plain_lines_cut_anywhere (void **state)
{
  const Sample *sample = *state;
  g_autoptr (GString) text = pt_file_contents (pt_save_lines ("whole.json", sample->run));
  guint whole = 0;

  for (gsize size = 0, start = 0; size < text->len; size++) {
    if (size % 29 == 0 || size < start + 30 ||
        memchr (text->str + size, '\n', MIN (4, text->len - size)))
      assert_opens_with (pt_scratch_file ("cut.json", text->str, (gssize) size), sample->run,
                         whole);
    if (text->str[size] == '\n') {
      whole++;
      start = size;
    }
  }
}

static void
test_a_changed_bit_never_changes_a_number (void **state)
{
  const Sample *sample = *state;

  for (gsize place = 2; place < sample->flushed[5]; place += 5) {
    g_autoptr (GString) bytes = g_string_new_len (sample->bytes->str, (gssize) sample->bytes->len);
    double last_s = 0;

    bytes->str[place] = (char) (bytes->str[place] ^ (1 << place % 8));

    g_autoptr (GPtrArray) read =
        pt_load_run (pt_scratch_file ("flip.gz", bytes->str, (gssize) bytes->len), NULL);

    assert_in_range (read->len, LENGTH - 3, LENGTH);
    for (guint i = 0; i < read->len; i++) {
      PtSnapshot *found = read->pdata[i],
                 *wanted = sample->run->pdata[(guint) (found->time_s / 20) - 1];

      /* A gap is owned up to. */
      assert_true (found->time_s == last_s + 20 || found->events->len > wanted->events->len);
      g_array_set_size (found->events, wanted->events->len);
      assert_same_snapshot (found, wanted);
      last_s = found->time_s;
    }
  }
}

static void
test_damage_in_the_last_member_is_reported (void **state)
{
  const Sample *sample = *state;
  g_autoptr (GString) bytes = g_string_new_len (sample->bytes->str, (gssize) sample->bytes->len);
  g_autoptr (GError) error = NULL;

  bytes->str[bytes->len - 6] ^= 1;

  g_autoptr (GPtrArray) read =
      pt_load_run (pt_scratch_file ("last.gz", bytes->str, (gssize) bytes->len), &error);

  assert_int_equal (read->len, 6);
  assert_contains (error ? error->message : NULL, "damaged after 120");
}

static const char *
compress_whole (const char *name, const char *path)
{
  g_autoptr (GString) text = pt_file_contents (path);
  gzFile file = gzopen (pt_scratch_path (name), "w1");

  gzwrite (file, text->str, (unsigned) text->len);
  gzclose (file);
  return pt_scratch_path (name);
}

static void
test_seeking_equals_reading (void **state)
{
  g_autoptr (GPtrArray) run = pt_random_run (7, 120, 7, 2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);
  const char *plain = pt_save_lines ("seek.json", run);
  const char *paths[] = { pt_save_recording ("seek.gz", run), plain,
                          compress_whole ("seek.json.gz", plain) };

  for (guint k = 0; k < G_N_ELEMENTS (paths); k++) {
    g_autoptr (PtReader) reader = pt_replay_reader_new (paths[k], NULL);

    assert_true (reader->end_s == 840);
    for (guint n = 0; n < (k == 0 ? 300 : 40); n++) {
      int time_s = g_rand_int_range (rand, -20, 900);
      guint wanted = (guint) CLAMP ((time_s + 6) / 7, 1, 120) - 1;

      assert_true (reader->seek (reader, time_s, NULL));
      for (guint i = wanted; i <= wanted + n % 2; i++) {
        g_autoptr (PtSnapshot) snapshot = NULL;

        assert_int_equal (reader->next (reader, &snapshot, NULL),
                          i < run->len ? PT_READ_SNAPSHOT : PT_READ_END);
        if (snapshot)
          assert_same_snapshot (snapshot, run->pdata[i]);
      }
    }
  }
}

static void
test_hurrying_stops_where_findings_change (void **state)
{
  static const double stops_s[] = { 1, 20, 30, 40, 61, 80 };
  g_autoptr (GPtrArray) run = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_snapshot_unref);

  for (int second = 1; second <= 80; second++) {
    PtSnapshot *snapshot = pt_snapshot_new ();

    snapshot->time_s = second;
    snapshot->interval_s = 1;
    pt_snapshot_add_block (snapshot, 1, 1, "],\"findings\":[]", "t");
    if (second >= 20)
      pt_snapshot_add_finding (snapshot, second < 30 ? PT_FINDING_LATE : PT_FINDING_DROPS,
                               second < 40, pt_snapshot_printf (snapshot, "%d", second));
    g_ptr_array_add (run, snapshot);
  }

  g_autoptr (PtReader) reader = pt_replay_reader_new (pt_save_recording ("hurry.gz", run), NULL);

  /* It stops at the start of a member and at the end too. */
  for (guint i = 0; i < G_N_ELEMENTS (stops_s); i++) {
    g_autoptr (PtSnapshot) snapshot = NULL;

    reader->hurry (reader, G_MAXINT64);
    assert_int_equal (reader->next (reader, &snapshot, NULL), PT_READ_SNAPSHOT);
    assert_same_snapshot (snapshot, run->pdata[(guint) stops_s[i] - 1]);
  }
}

static void
test_a_pipe_gives_each_snapshot_once_flushed (void **state)
{
  const Sample *sample = *state;
  const char *path = pt_scratch_path ("pipe");

  assert_int_equal (mkfifo (path, 0600), 0);

  g_autoptr (PtReader) reader = pt_replay_reader_new (path, NULL);
  int fd = open (path, O_WRONLY);
  PtSnapshot *snapshot;
  guint count = 0;

  assert_null (reader->seek);
  for (gsize size = 1; size <= sample->bytes->len; size++) {
    PtReadStatus status;

    assert_int_equal (write (fd, sample->bytes->str + size - 1, 1), 1);
    while ((status = reader->next (reader, &snapshot, NULL)) == PT_READ_SNAPSHOT) {
      assert_same_snapshot (snapshot, sample->run->pdata[count++]);
      pt_snapshot_unref (snapshot);
    }
    assert_int_equal (status, PT_READ_AGAIN);
    assert_true (count >= count_flushed (sample, size));
  }
  close (fd);
  assert_int_equal (reader->next (reader, &snapshot, NULL), PT_READ_END);
}

static void
test_a_full_disk_loses_nothing_written (void **state)
{
  const Sample *sample = *state;
  const char *path = pt_scratch_path ("full.gz");
  PtWriter *writer = pt_recording_writer_new (path, FALSE, NULL);
  g_autoptr (GError) error = NULL;
  struct rlimit usual, tight;
  guint count = 0;

  getrlimit (RLIMIT_FSIZE, &usual);
  tight = (struct rlimit){ sample->flushed[3] + 50, usual.rlim_max };
  signal (SIGXFSZ, SIG_IGN);
  setrlimit (RLIMIT_FSIZE, &tight);
  while (count < LENGTH && writer->write (writer, sample->run->pdata[count], &error))
    count++;
  setrlimit (RLIMIT_FSIZE, &usual);
  assert_int_equal (count, 4);
  assert_contains (error ? error->message : NULL, "full.gz");
  assert_false (writer->write (writer, sample->run->pdata[5], NULL));
  assert_true (writer->close (writer, NULL));
  assert_opens_with (path, sample->run, 4);
}

static void
test_only_force_overwrites (void **state)
{
  const Sample *sample = *state;
  const char *path = pt_scratch_file ("precious", "precious", -1);
  g_autoptr (GError) error = NULL;

  assert_null (pt_recording_writer_new (path, FALSE, &error));
  assert_contains (error->message, "--force");

  g_autoptr (GString) kept = pt_file_contents (path);

  assert_string_equal (kept->str, "precious");
  assert_opens_with (pt_save_recording ("precious", sample->run), sample->run, LENGTH);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_cut_anywhere),
    cmocka_unit_test (test_power_cut_leaves_rubbish),
    cmocka_unit_test (test_plain_lines_cut_anywhere),
    cmocka_unit_test (test_a_changed_bit_never_changes_a_number),
    cmocka_unit_test (test_damage_in_the_last_member_is_reported),
    cmocka_unit_test (test_seeking_equals_reading),
    cmocka_unit_test (test_hurrying_stops_where_findings_change),
    cmocka_unit_test (test_a_pipe_gives_each_snapshot_once_flushed),
    cmocka_unit_test (test_a_full_disk_loses_nothing_written),
    cmocka_unit_test (test_only_force_overwrites),
  };

  return cmocka_run_group_tests (tests, make_sample, free_sample);
}
