/* The manual keeps in step with the tables of metrics and fields. */
#include "model/schema.h"
#include "support/recordings.h"

#include <string.h>

static const PtSchema *const schemas[] = { &pt_process_schema, &pt_thread_schema,
                                           &pt_block_schema,   &pt_input_schema,
                                           &pt_link_schema,    &pt_finding_schema,
                                           &pt_event_schema,   &pt_device_schema };

static void
assert_named (const GString *page, const char *name)
{
  g_autofree char *quoted = g_strdup_printf ("`%s`", name);

  if (!strstr (page->str, quoted))
    fail_msg ("The page that starts \"%.24s\" lacks %s", page->str, quoted);
}

static void
test_columns_page_has_every_metric_and_no_other (void **state)
{
  g_autoptr (GString) page = pt_file_contents (PT_TEST_SOURCE_DIR "/../docs/columns.md");
  g_autoptr (GHashTable) paths = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint s = 0; s < G_N_ELEMENTS (schemas); s++) {
    for (guint m = 0; m < schemas[s]->n_metrics; m++) {
      const char *path = pt_metric_path (&schemas[s]->metrics[m]);

      assert_named (page, path);
      g_hash_table_add (paths, (gpointer) path);
      if (schemas[s]->metrics[m].group)
        g_hash_table_add (paths, (gpointer) schemas[s]->metrics[m].group);
    }
  }

  /* The second cell of a table's row holds JSON names. */
  g_autoptr (GRegex) cell =
      g_regex_new ("(?:^\\|[^|]*\\| |\\G, )`([a-z0-9_.]+)`", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  guint count = 0;

  for (g_regex_match (cell, page->str, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL), count++) {
    g_autofree char *name = g_match_info_fetch (match, 1);

    if (!g_hash_table_contains (paths, name))
      fail_msg ("docs/columns.md describes `%s`, which is no metric", name);
  }
  assert_true (count >= PT_N_BLOCK_METRICS);
}

static void
test_formats_page_has_every_field_and_value (void **state)
{
  g_autoptr (GString) page = pt_file_contents (PT_TEST_SOURCE_DIR "/../docs/formats.md");

  for (guint s = 0; s < G_N_ELEMENTS (schemas); s++) {
    assert_named (page, schemas[s]->name);
    for (guint f = 0; f < schemas[s]->n_fields; f++) {
      const PtField *field = &schemas[s]->fields[f];

      assert_named (page, field->name);
      for (guint n = 0; n < field->n_names; n++)
        assert_named (page, field->names[n]);
    }
  }
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_columns_page_has_every_metric_and_no_other),
    cmocka_unit_test (test_formats_page_has_every_field_and_value),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
