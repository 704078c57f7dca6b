#include "export/filename.h"

#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define MAX_SUBJECT_BYTES 32
#define MAX_FILES_PER_SECOND 1000

static char *
dated_stem (const char *subject)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format (now, "%Y%m%d-%H%M%S");
  g_autofree char *plain = g_strndup (subject ? subject : "", MAX_SUBJECT_BYTES);

  g_strcanon (plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
  return g_strconcat ("pipetop-", plain, *plain ? "-" : "", date, NULL);
}

char *
pt_filename_create_dated (const char *subject, const char *extension, GError **error)
{
  g_autofree char *stem = dated_stem (subject);
  g_autofree char *folder = g_get_current_dir ();
  int cause = EEXIST;

  for (int copy = 1; cause == EEXIST && copy <= MAX_FILES_PER_SECOND; copy++) {
    g_autofree char *name = copy == 1 ? g_strconcat (stem, extension, NULL)
                                      : g_strdup_printf ("%s-%d%s", stem, copy, extension);
    int fd = open (name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd >= 0) {
      close (fd);
      return g_build_filename (folder, name, NULL);
    }
    cause = errno;
  }
  pt_fail (error, "Cannot write in %s: %s; run pipetop in a folder that you can write to", folder,
           g_strerror (cause));
  return NULL;
}

gboolean
pt_filename_check_writable (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *inside = g_build_filename (folder, ".", NULL);
  int cause = 0;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    cause = EISDIR;
  else if (access (inside, W_OK | X_OK) != 0 || (access (path, W_OK) != 0 && errno != ENOENT))
    cause = errno;
  if (cause)
    pt_fail (error, "Cannot write %s: %s; name a file in a folder that you can write to", path,
             g_strerror (cause));
  return !cause;
}
