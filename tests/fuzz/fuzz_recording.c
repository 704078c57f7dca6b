/* Reads any bytes as a recording, seeks in it, and makes every output of what it holds. */
#include "collectors/replay/replay.h"
#include "export/json.h"
#include "export/output.h"
#include "export/report.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
read_all (PtReader *reader)
{
  g_autoptr (PtSummary) summary = pt_summary_new ();
  g_autoptr (GString) out = g_string_new (NULL);
  PtSnapshot *snapshot;

  while (reader->next (reader, &snapshot, NULL) == PT_READ_SNAPSHOT) {
    pt_summary_add (summary, snapshot);
    pt_snapshot_unref (snapshot);
  }

  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);

  if (!whole)
    return;

  g_autoptr (PtComparison) comparison = pt_compare (summary, summary, NULL);

  g_assert_cmpuint (comparison->changes->len, ==, 0);
  pt_json_append (out, whole);
  pt_report_append_text (out, whole, NULL);
  pt_report_append_csv (out, whole, NULL);
  g_assert_true (g_utf8_validate (out->str, (gssize) out->len, NULL));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd = memfd_create ("recording", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);

  g_assert_true (pt_output_write (fd, data, size, path, NULL));

  g_autoptr (PtReader) reader = pt_replay_reader_new (path, NULL);

  if (reader) {
    read_all (reader);
    if (reader->seek (reader, reader->end_s / 2, NULL))
      read_all (reader);
  }
  close (fd);
  return 0;
}
