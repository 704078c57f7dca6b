/* A launched command's output, on its way to the Log pane. */
#include "cli/screen/output.h"
#include "model/text.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
take (const char *line, gpointer unused)
{
  g_assert (pt_text_is_printable (line));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd = memfd_create ("output", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  PtOutputTail *tail = pt_output_tail_new (path);
  const size_t parts[] = { size / 2, size - size / 2, 0 };

  for (size_t i = 0; i < G_N_ELEMENTS (parts) && write (fd, data, parts[i]) >= 0; i++) {
    data += parts[i];
    pt_output_tail_read (tail, take, NULL);
  }
  pt_output_tail_free (tail);
  close (fd);
  return 0;
}
