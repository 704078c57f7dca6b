#include "support/recordings.h"

#include "collectors/replay/replay.h"
#include "export/json.h"
#include "export/writer.h"
#include "model/schema.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *folder;

static int
remove_entry (const char *path, const struct stat *file, int kind, struct FTW *walk)
{
  return remove (path);
}

static void
remove_folder (void)
{
  nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *
pt_scratch_path (const char *name)
{
  if (!folder) {
    folder = g_dir_make_tmp ("pipetop-test-XXXXXX", NULL);
    assert_non_null (folder);
    assert_int_equal (atexit (remove_folder), 0);
  }

  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_intern_string (path);
}

const char *
pt_scratch_file (const char *name, const char *contents, gssize length)
{
  const char *path = pt_scratch_path (name);

  /* Replacing a file would wait for the disk. */
  unlink (path);
  assert_true (g_file_set_contents (path, contents, length, NULL));
  return path;
}

GString *
pt_file_contents (const char *path)
{
  g_autofree char *contents = NULL;
  gsize length;

  assert_true (g_file_get_contents (path, &contents, &length, NULL));
  return g_string_new_len (contents, (gssize) length);
}

static gboolean
one_in (GRand *rand, int n)
{
  return g_rand_int_range (rand, 0, n) == 0;
}

static const char *
random_text (GRand *rand, PtSnapshot *snapshot)
{
  static const char *const texts[] = { "queue0",
                                       "a \"b\" \\c",
                                       "\x1b[31mred\n",
                                       "\xff\xfe",
                                       "\xe7\x9b\xb8\xe6\x9c\xba",
                                       "=1+1",
                                       "{\"format\":1,\"time_s\":0}",
                                       "a,b",
                                       "<b>" };

  return pt_snapshot_text (snapshot, texts[g_rand_int_range (rand, 0, G_N_ELEMENTS (texts))]);
}

/* Leaves the ids that are set already. */
static void
fill (GRand *rand, PtSnapshot *snapshot, const PtSchema *schema, gpointer row)
{
  for (const PtField *field = schema->fields; field < schema->fields + schema->n_fields; field++) {
    if (field->type == PT_FIELD_NAME || (field->type == PT_FIELD_TEXT && one_in (rand, 2)))
      PT_FIELD (const char *, row, field) = random_text (rand, snapshot);
    else if (field->type == PT_FIELD_BOOLEAN || field->type == PT_FIELD_MARK)
      PT_FIELD (gboolean, row, field) = one_in (rand, 2);
    else if (field->type == PT_FIELD_CHOICE)
      PT_FIELD (int, row, field) = g_rand_int_range (rand, 0, (int) field->n_names);
    else if (field->type == PT_FIELD_FLAGS)
      PT_FIELD (int, row, field) = g_rand_int_range (rand, 0, 1 << field->n_names);
    else if (field->type == PT_FIELD_METRICS && one_in (rand, 3))
      PT_FIELD (PtMetricSet, row, field) = ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand)) %
                                           PT_METRIC_BIT (schema->n_metrics);
  }
  for (guint i = 0; i < schema->n_metrics; i++) {
    if (one_in (rand, 2))
      pt_schema_values (schema, row)[i] =
          one_in (rand, 8) ? 0 : pow (10, g_rand_double_range (rand, -6, 13));
  }
}

static void
add_random_block (GRand *rand, PtSnapshot *snapshot, PtBlockId id)
{
  PtBlock *block = pt_snapshot_add_block (snapshot, 100, id, "", "");

  fill (rand, snapshot, &pt_block_schema, block);
  block->parent = id > 1 && pt_snapshot_find_block (snapshot, 1) ? 1 : PT_NO_BLOCK;
  while (!one_in (rand, 3))
    pt_histogram_add (one_in (rand, 2) ? &block->latency : &block->end_to_end,
                      pow (10, g_rand_double_range (rand, -4, 4)), g_rand_int_range (rand, 1, 500));
  while (one_in (rand, 2))
    fill (rand, snapshot, &pt_input_schema, pt_block_add_input (snapshot, block, ""));
  while (one_in (rand, 2))
    pt_block_add_tid (block, g_rand_int_range (rand, 100, 104));
  if (!one_in (rand, 8))
    pt_block_add_property (snapshot, block, "bitrate",
                           one_in (rand, 8) ? random_text (rand, snapshot) : "2048");
  if (pt_snapshot_find_block (snapshot, id - 1) && !one_in (rand, 8)) {
    PtLink *link = pt_snapshot_add_link (snapshot, id - 1, id);

    fill (rand, snapshot, &pt_link_schema, link);
    link->from_pad = link->to_pad = one_in (rand, 8) ? NULL : "pad";
    link->message = one_in (rand, 8);
    link->caps = one_in (rand, 8)   ? NULL
                 : one_in (rand, 8) ? random_text (rand, snapshot)
                                    : "video/x-raw";
  }
}

PtSnapshot *
pt_random_snapshot (GRand *rand, double time_s, double interval_s, guint n_blocks)
{
  PtSnapshot *snapshot = pt_snapshot_new ();

  snapshot->time_s = time_s;
  snapshot->interval_s = interval_s;
  snapshot->unix_time_s = 1.8e9 + time_s;
  snapshot->monitor_cpu_pct = g_rand_double (rand);
  fill (rand, snapshot, &pt_process_schema, pt_snapshot_add_process (snapshot, 100, ""));
  for (int tid = 100; one_in (rand, 2); tid++) {
    PtThread *thread = pt_snapshot_add_thread (snapshot, 100, tid, "");

    fill (rand, snapshot, &pt_thread_schema, thread);
    thread->block = thread->inside = one_in (rand, 2);
  }
  for (PtBlockId id = 1; id <= n_blocks; id++) {
    if (!one_in (rand, 12))
      add_random_block (rand, snapshot, id);
  }
  while (one_in (rand, 3))
    fill (rand, snapshot, &pt_finding_schema,
          pt_snapshot_add_finding (snapshot, 0, one_in (rand, 2), ""));
  while (one_in (rand, 4))
    pt_snapshot_add_event (snapshot, one_in (rand, 2), random_text (rand, snapshot));
  while (one_in (rand, 3))
    fill (rand, snapshot, &pt_device_schema, pt_snapshot_add_device (snapshot, 0, ""));
  return snapshot;
}

GPtrArray *
pt_random_run (guint32 seed, guint length, double interval_s, guint n_blocks)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  GPtrArray *run = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_snapshot_unref);

  for (guint i = 1; i <= length; i++)
    g_ptr_array_add (run, pt_random_snapshot (rand, i * interval_s, interval_s, n_blocks));
  return run;
}

static void
write_run (PtWriter *writer, const GPtrArray *run)
{
  assert_non_null (writer);
  for (guint i = 0; i < run->len; i++)
    assert_true (writer->write (writer, run->pdata[i], NULL));
  assert_true (writer->close (writer, NULL));
}

const char *
pt_save_recording (const char *name, const GPtrArray *run)
{
  write_run (pt_recording_writer_new (pt_scratch_path (name), TRUE, NULL), run);
  return pt_scratch_path (name);
}

const char *
pt_save_lines (const char *name, const GPtrArray *run)
{
  int fd = open (pt_scratch_path (name), O_WRONLY | O_CREAT | O_TRUNC, 0600);

  write_run (pt_json_writer_new (fd), run);
  close (fd);
  return pt_scratch_path (name);
}

GPtrArray *
pt_load_run (const char *path, GError **error)
{
  g_autoptr (PtReader) reader = pt_replay_reader_new (path, error);
  GPtrArray *run = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_snapshot_unref);
  PtSnapshot *snapshot;

  while (reader && reader->next (reader, &snapshot, error) == PT_READ_SNAPSHOT)
    g_ptr_array_add (run, snapshot);
  return run;
}

char *
pt_whole_json (const PtSnapshot *snapshot)
{
  GString *line = g_string_new (NULL);

  pt_json_append (line, snapshot);
  return g_string_free (line, FALSE);
}

void
assert_same_snapshot (const PtSnapshot *a, const PtSnapshot *b)
{
  g_autofree char *one = pt_whole_json (a), *other = pt_whole_json (b);

  assert_string_equal (one, other);
}
