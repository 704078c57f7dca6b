#include "collectors/input/file.h"

#include "model/error.h"
#include "model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean
pt_input_file_open (PtInputFile *file, const char *path, const char *wanted, GError **error)
{
  gboolean is_standard = g_str_equal (path, "-");
  struct stat status;

  file->name = pt_text_make_printable (is_standard ? "standard input" : path);
  /* A copy of standard input, since the screen takes its keys from the terminal instead. */
  file->fd = is_standard ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                         : open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file->fd < 0 || fstat (file->fd, &status) != 0)
    return pt_fail (error, "%s", g_strerror (errno));
  if (isatty (file->fd))
    return pt_fail (error, "it is a terminal; pipe %s into pipetop", wanted);
  if (S_ISDIR (status.st_mode))
    return pt_fail (error, "it is a folder; name the file that holds %s", wanted);
  file->is_regular = S_ISREG (status.st_mode);
  file->size = status.st_size;
  return TRUE;
}

void
pt_input_file_clear (PtInputFile *file)
{
  if (file->fd >= 0)
    close (file->fd);
  g_free (file->name);
}
