#include "cli/screen/output.h"

#include "model/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MOST_BYTES (128 << 10)

struct PtOutputTail {
  int fd;
  off_t done; /* the start of the first line not given yet */
  off_t size; /* at the last look */
};

PtOutputTail *
pt_output_tail_new (const char *path)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  PtOutputTail *tail = fd < 0 ? NULL : g_new0 (PtOutputTail, 1);

  if (tail)
    tail->fd = fd;
  return tail;
}

void
pt_output_tail_free (PtOutputTail *tail)
{
  close (tail->fd);

  g_free (tail);
}

gboolean
pt_output_tail_read (PtOutputTail *tail, void (*take) (const char *line, gpointer data),
                     gpointer data)
{
  off_t size = lseek (tail->fd, 0, SEEK_END);
  gboolean settled = size == tail->size, any = FALSE;

  if (size < tail->size)
    tail->done = 0;
  tail->size = size;
  if (size <= tail->done)
    return FALSE;

  off_t start = MAX (tail->done, size - MOST_BYTES);
  g_autofree char *text = g_malloc (size - start + 1);
  gssize length = pread (tail->fd, text, size - start, start);
  char *line = text, *end = text + MAX (length, 0);

  for (char *nul = text; (nul = memchr (nul, '\0', end - nul));)
    *nul = ' ';
  if (start > tail->done) {
    char *newline = memchr (text, '\n', end - text);
    g_autofree char *skipped = g_format_size (start - tail->done);
    g_autofree char *note = g_strdup_printf ("(%s of output left out)", skipped);

    take (note, data);
    any = TRUE;
    line = newline ? newline + 1 : text;
  }
  for (char *stop; line < end; line = stop + 1) {
    stop = memchr (line, '\n', end - line);
    if (!stop && !settled)
      break;
    stop = stop ? stop : end;
    *stop = '\0';

    g_autofree char *printable = pt_text_clean_line (line);

    if (*printable) {
      take (printable, data);
      any = TRUE;
    }
  }
  tail->done = start + (MIN (line, end) - text);
  return any;
}
