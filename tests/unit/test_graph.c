#include "export/filename.h"
#include "export/graph.h"
#include "support/scene.h"

#include <glib/gstdio.h>
#include <string.h>

static char *
dot_of (const char *scene)
{
  g_autoptr (PtSnapshot) snapshot = pt_scene (PT_KIND_GSTREAMER, 1, scene);

  return pt_graph_dot (snapshot, NULL);
}

static int
occurrences (const char *text, const char *part)
{
  int count = 0;

  for (; (text = strstr (text, part)); text++)
    count++;
  return count;
}

static void
figures_are_drawn_and_unknown_ones_are_not (void **state)
{
  g_autofree char *dot =
      dot_of ("pipe bin; src cpu_pct=100; q queue.fill_pct=60 queue.buffers=3 latency_ms.p50=12;"
              "sink; src>q per_s=30 'caps=video/x-raw, format=(string)NV12, width=(int)640, "
              "height=(int)480'; q>sink");

  assert_contains (dot, "subgraph cluster_1");
  assert_contains (dot, "b2 [fillcolor=\"#fa8072\"");
  assert_contains (dot, "b4 [fillcolor=\"#ffffff\"");
  assert_contains (dot, "holds 3 (60% full)");
  assert_contains (dot, "latency 12.0 ms");
  assert_contains (dot, "NV12 640x480");
  assert_int_equal (occurrences (dot, "CPU"), 1);
  assert_int_equal (occurrences (dot, "/s"), 1);
}

static void
a_long_chain_is_cut_into_rows (void **state)
{
  g_autoptr (GString) scene = g_string_new (NULL);

  for (int i = 1; i < 40; i++)
    g_string_append_printf (scene, "e%d>e%d;", i, i + 1);

  g_autofree char *dot = dot_of (scene->str);

  assert_int_equal (occurrences (dot, " -> "), 39);
  assert_int_equal (occurrences (dot, "dir=back"), 3);
}

static void
no_blocks_is_an_error_with_the_reason (void **state)
{
  g_autoptr (PtSnapshot) snapshot = pt_scene (PT_KIND_OTHER, 1, "");
  g_autoptr (GError) error = NULL;

  g_array_index (snapshot->processes, PtProcess, 0).note = "not ours to read";
  assert_null (pt_graph_dot (snapshot, &error));
  assert_contains (error->message, "not ours to read");
}

static void
dated_files_overwrite_nothing (void **state)
{
  g_autofree char *before = g_get_current_dir ();
  g_autofree char *folder = g_dir_make_tmp ("pipetop-XXXXXX", NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;

  assert_int_equal (g_chdir (folder), 0);
  for (int i = 0; i < 5; i++)
    g_ptr_array_add (paths, pt_filename_create_dated ("../a b\n", ".svg", NULL));
  for (guint i = 0; i < paths->len; i++) {
    assert_true (g_regex_match_simple ("/pipetop-___a_b_-\\d{8}-\\d{6}(-\\d)?\\.svg$",
                                       paths->pdata[i], 0, 0));
    assert_int_equal (g_unlink (paths->pdata[i]), 0);
  }
  assert_int_equal (g_rmdir (folder), 0);
  assert_null (pt_filename_create_dated (NULL, ".svg", &error));
  assert_contains (error->message, "a folder that you can write to");
  assert_int_equal (g_chdir (before), 0);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (figures_are_drawn_and_unknown_ones_are_not),
    cmocka_unit_test (a_long_chain_is_cut_into_rows),
    cmocka_unit_test (no_blocks_is_an_error_with_the_reason),
    cmocka_unit_test (dated_files_overwrite_nothing),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
