/* Reads any bytes as a tracer log, seeks in it, and derives findings from what it holds. */
#include "collectors/log/log.h"
#include "export/json.h"
#include "export/output.h"
#include "model/findings/findings.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
read_all (PtReader *reader)
{
  g_autoptr (GString) out = g_string_new (NULL);
  PtHistory history = { 0 };
  PtSnapshot *snapshot;

  while (reader->next (reader, &snapshot, NULL) == PT_READ_SNAPSHOT) {
    g_assert_true (snapshot->interval_s > 0);
    pt_history_push (&history, snapshot);
    pt_findings_derive (&history);
    pt_json_append (g_string_truncate (out, 0), snapshot);
    g_assert_true (g_utf8_validate (out->str, (gssize) out->len, NULL));
    pt_snapshot_unref (snapshot);
  }
  pt_history_clear (&history);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd = memfd_create ("log", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);

  g_assert_true (pt_output_write (fd, data, size, path, NULL));

  g_autoptr (PtReader) reader = pt_log_reader_new (path, 1, FALSE, NULL);

  read_all (reader);
  if (reader->seek (reader, 1, NULL))
    read_all (reader);
  close (fd);
  return 0;
}
