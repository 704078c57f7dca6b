#include "cli/screen/output.h"
#include "support/test.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static int fd;
static PtOutputTail *tail;

static int
set_up (void **state)
{
  g_autofree char *path = NULL;

  fd = g_file_open_tmp (NULL, &path, NULL);
  tail = pt_output_tail_new (path);
  return g_unlink (path);
}

static int
tear_down (void **state)
{
  pt_output_tail_free (tail);
  return close (fd);
}

static void
take (const char *line, gpointer lines)
{
  g_string_append_printf (lines, "%s|", line);
}

static char *
write_and_read (const char *text)
{
  GString *lines = g_string_new (NULL);

  assert_int_equal (write (fd, text, strlen (text)), strlen (text));
  pt_output_tail_read (tail, take, lines);
  return g_string_free (lines, FALSE);
}

static void
assert_gives (const char *text, const char *expected)
{
  g_autofree char *lines = write_and_read (text);

  assert_string_equal (lines, expected);
}

static void
gives_plain_lines (void **state)
{
  assert_gives ("\033[31;01mERROR\033[00m\tx\r\n\n10%\r20%\r\n", "ERROR x|20%|");
  assert_gives ("\033]0;title\a\033[2Ja\001\033c\xff\n", "a\\x01\\xff|");
}

static void
waits_once_for_the_end_of_a_line (void **state)
{
  assert_gives ("ha", "");
  assert_gives ("lf\nName? ", "half|");
  assert_gives ("", "Name?|");
  assert_gives ("", "");
}

static void
keeps_up_with_a_flood_and_a_cut (void **state)
{
  g_autofree char *flood = g_strnfill (1 << 20, '\n');

  assert_int_equal (write (fd, flood, 1 << 20), 1 << 20);

  g_autofree char *lines = write_and_read ("last\n");

  assert_contains (lines, "left out)|last|");
  assert_int_equal (ftruncate (fd, 0) + lseek (fd, 0, SEEK_SET), 0);
  assert_gives ("again\n", "again|");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup_teardown (gives_plain_lines, set_up, tear_down),
    cmocka_unit_test_setup_teardown (waits_once_for_the_end_of_a_line, set_up, tear_down),
    cmocka_unit_test_setup_teardown (keeps_up_with_a_flood_and_a_cut, set_up, tear_down),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
