#include "config.h"
#include "export/dot.h"
#include "export/graph.h"
#include "support/cases.h"
#include "support/recordings.h"

#include <glib/gstdio.h>
#include <string.h>

#define LEAKY_PIPELINE                                                                             \
  PT_CASE_LAUNCH PT_CASE_SRC " ! queue name=q max-size-buffers=5 leaky=downstream"                 \
                             " ! identity name=slow sleep-time=100000 ! " PT_CASE_SINK

static void
collect_text (GMarkupParseContext *context, const char *text, gsize length, gpointer all,
              GError **error)
{
  if (g_strcmp0 (g_markup_parse_context_get_element (context), "text") == 0)
    g_string_append_c (g_string_append_len (all, text, (gssize) length), '\n');
}

/* What an SVG file shows, a line for each text. Fails unless it is well formed. */
static char *
svg_text (const char *path)
{
  static const GMarkupParser parser = { .text = collect_text };
  g_autoptr (GString) svg = pt_file_contents (path);
  GString *all = g_string_new ("\n");
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, all, NULL);

  assert_true (g_markup_parse_context_parse (context, svg->str, (gssize) svg->len, NULL));
  assert_true (g_markup_parse_context_end_parse (context, NULL));
  return g_string_free (all, FALSE);
}

static void
a_launched_pipeline_is_drawn_with_its_verdict (void **state)
{
  const char *path = pt_scratch_path ("live.dot");
  g_autoptr (PtRun) run = pt_run ("graph -o '%s' -- " LEAKY_PIPELINE, path);
  g_autoptr (GString) dot = pt_file_contents (path);

  assert_int_equal (run->status, 0);
  assert_contains (run->out, path);
  assert_contains (dot->str, "slow passes");
  assert_contains (dot->str, "I420 64x48 @30/1");
  assert_contains (dot->str, "% full)");
}

static const char *
save_chain (const char *const *names)
{
  g_autoptr (GPtrArray) run = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_snapshot_unref);
  PtSnapshot *snapshot = pt_snapshot_new ();

  snapshot->time_s = snapshot->interval_s = 1;
  pt_snapshot_add_process (snapshot, 1, names[0]);
  for (PtBlockId id = 1; names[id - 1]; id++) {
    pt_snapshot_add_block (snapshot, 1, id, names[id - 1], names[id - 1]);
    pt_snapshot_add_finding (snapshot, PT_FINDING_STALL, id, names[id - 1]);
    if (id > 1)
      pt_snapshot_add_link (snapshot, id - 1, id)->caps =
          pt_snapshot_text (snapshot, names[id - 1]);
  }
  g_ptr_array_add (run, snapshot);
  return pt_save_lines ("chain.json", run);
}

static void
hostile_names_stay_text (void **state)
{
  static const char *const names[] = {
    "<script>alert(1)</script>",
    "\"]; x -> y [label=\"",
    "a\\",
    "\\N\\G\\n",
    "&amp;&#0;&x",
    "]]>",
    "<IMG SRC=\"/x\"/>",
    "\xe6\x97\xa5\xe6\x9c\xac",
    "{a|b}",
    "-->",
    "%s%n",
    "",
    " ",
    NULL,
  };

  if (!PT_HAVE_GRAPHVIZ)
    skip ();

  const char *path = pt_scratch_path ("hostile.svg");
  g_autoptr (PtRun) run = pt_run ("graph --replay '%s' -o '%s'", save_chain (names), path);

  assert_string_equal (run->err, "");

  g_autofree char *text = svg_text (path);

  for (const char *const *name = names; **name; name++) {
    g_autofree char *line = g_strconcat ("\n", *name, "\n", NULL);

    assert_contains (text, line);
  }
}

static void
random_snapshots_can_be_drawn (void **state)
{
  if (!PT_HAVE_GRAPHVIZ)
    skip ();
  for (guint32 seed = 0; seed < 8; seed++) {
    g_autoptr (GPtrArray) snapshots = pt_random_run (seed, 2, 1, 40);
    const char *path = pt_scratch_path ("random.svg");
    g_autoptr (PtRun) run =
        pt_run ("graph --replay '%s' -o '%s'", pt_save_lines ("random.json", snapshots), path);

    assert_string_equal (run->err, "");
    g_free (svg_text (path));
  }
}

static void
png_and_dated_names (void **state)
{
  static const char *const names[] = { "camera", "sink", NULL };
  const char *chain = save_chain (names), *path = pt_scratch_path ("picture.PNG");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (PtRun) first =
      pt_run_program ("env -C '%s' '" PT_TEST_PROGRAM "' graph --replay '%s'", folder, chain);
  g_autoptr (PtRun) second =
      pt_run_program ("env -C '%s' '" PT_TEST_PROGRAM "' graph --replay '%s'", folder, chain);
  g_autoptr (PtRun) png = pt_run ("graph --replay '%s' -o '%s'", chain, path);

  assert_contains (first->out, "/pipetop-camera-2");
  assert_string_not_equal (first->out, second->out);
  assert_int_equal (g_unlink (g_strchomp (first->out)), 0);
  assert_int_equal (g_unlink (g_strchomp (second->out)), 0);
  if (PT_HAVE_GRAPHVIZ) {
    g_autoptr (GString) bytes = pt_file_contents (path);

    assert_memory_equal (bytes->str, "\x89PNG", 4);
  } else {
    assert_contains (png->err, "built without Graphviz");
  }
}

static void
a_bad_output_is_refused_before_the_command_starts (void **state)
{
  const char *mark = pt_scratch_path ("started");
  g_autoptr (PtRun) no_folder = pt_run ("graph -o '%s/a.dot' -- touch '%s'", mark, mark);
  g_autoptr (PtRun) no_format = pt_run ("graph -o a.gif -- touch '%s'", mark);

  assert_int_equal (no_folder->status, 1);
  assert_contains (no_folder->err, "No such file or directory; name a file in a folder");
  assert_int_equal (no_format->status, 2);
  assert_contains (no_format->err, ".svg, .png or .dot");
  assert_false (g_file_test (mark, G_FILE_TEST_EXISTS));
}

static void
a_failure_leaves_the_old_file (void **state)
{
  const char *path = pt_scratch_file ("old.dot", "old", -1);
  g_autoptr (PtRun) run = pt_run ("graph -o '%s' -- true", path);
  g_autoptr (GString) contents = pt_file_contents (path);

  assert_int_equal (run->status, 1);
  assert_contains (run->err, " to draw");
  assert_string_equal (contents->str, "old");
}

static void
note_result (const char *path, const GError *error, gpointer result)
{
  *(char **) result = g_strdup (error ? error->message : path);
}

static char *
render_later (const char *dot, const char *path)
{
  char *result = NULL;

  pt_render_async (dot, path, note_result, &result);
  assert_null (result);
  while (!result)
    g_main_context_iteration (NULL, TRUE);
  return result;
}

static void
rendering_reports_from_the_main_loop (void **state)
{
  const char *plain = pt_scratch_path ("later.dot"), *picture = pt_scratch_path ("later.svg");
  g_autofree char *written = render_later ("digraph { a }", plain);

  assert_string_equal (written, plain);
  if (!PT_HAVE_GRAPHVIZ)
    return;

  g_autofree char *refused = render_later ("digraph {", picture);

  assert_contains (refused, "later.svg: it is not valid dot text");
  assert_false (g_file_test (picture, G_FILE_TEST_EXISTS));

  g_autoptr (GString) dot = g_string_new ("digraph { a [label=\"");

  pt_dot_append_quoted (dot, "f<\"\\N\">(&lt;)\\");
  g_string_append (dot, "\"] }");

  g_autofree char *drawn = render_later (dot->str, picture);
  g_autofree char *text = svg_text (drawn);

  assert_string_equal (text, "\nf<\"\\N\">(&lt;)\\\n");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (a_launched_pipeline_is_drawn_with_its_verdict),
    cmocka_unit_test (hostile_names_stay_text),
    cmocka_unit_test (random_snapshots_can_be_drawn),
    cmocka_unit_test (png_and_dated_names),
    cmocka_unit_test (a_bad_output_is_refused_before_the_command_starts),
    cmocka_unit_test (a_failure_leaves_the_old_file),
    cmocka_unit_test (rendering_reports_from_the_main_loop),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
