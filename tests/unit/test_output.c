/* Replacing a file that the user named. */
#include "export/output.h"
#include "support/recordings.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void
a_link_stays_a_link (void **state)
{
  const char *file = pt_scratch_file ("behind", "old", -1), *link = pt_scratch_path ("link");

  assert_int_equal (symlink (file, link), 0);
  assert_true (pt_output_replace (link, "new", 3, NULL));

  g_autoptr (GString) contents = pt_file_contents (file);

  assert_string_equal (contents->str, "new");
  assert_true (g_file_test (link, G_FILE_TEST_IS_SYMLINK));
}

static void
a_private_file_stays_private (void **state)
{
  const char *file = pt_scratch_file ("private", "old", -1);
  struct stat status;

  umask (0);
  assert_int_equal (chmod (file, 0600), 0);
  assert_true (pt_output_replace (file, "new", 3, NULL));
  assert_int_equal (stat (file, &status), 0);
  assert_int_equal (status.st_mode & 0777, 0600);
}

static void
only_a_regular_file_is_replaced (void **state)
{
  const char *paths[] = { pt_scratch_path ("pipe"), pt_scratch_path ("dangling") };

  assert_int_equal (mkfifo (paths[0], 0600), 0);
  assert_int_equal (symlink ("nowhere", paths[1]), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autoptr (GError) error = NULL;

    assert_false (pt_output_replace (paths[i], "new", 3, &error));
    assert_contains (error->message, "not a regular file");
    assert_false (g_file_test (paths[i], G_FILE_TEST_IS_REGULAR));
  }
}

static void
a_failed_write_leaves_the_old_file_and_no_other (void **state)
{
  const char *file = pt_scratch_file ("kept", "old", -1);
  g_autofree char *folder = g_path_get_dirname (file), *named = g_strconcat (file, ": ", NULL);
  g_autoptr (GError) error = NULL;
  struct rlimit limit;

  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &limit);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 4, limit.rlim_max });

  gboolean replaced = pt_output_replace (file, "too long", 8, &error);

  setrlimit (RLIMIT_FSIZE, &limit);
  assert_false (replaced);
  assert_contains (error->message, named);

  g_autoptr (GString) contents = pt_file_contents (file);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  assert_string_equal (contents->str, "old");
  for (const char *name; (name = g_dir_read_name (dir));)
    assert_false (g_str_has_prefix (name, "kept."));
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (a_link_stays_a_link),
    cmocka_unit_test (a_private_file_stays_private),
    cmocka_unit_test (only_a_regular_file_is_replaced),
    cmocka_unit_test (a_failed_write_leaves_the_old_file_and_no_other),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
