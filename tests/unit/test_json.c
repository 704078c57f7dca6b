/* The snapshot as JSON, and reading it back from plain lines. */
#include "collectors/input/lines.h"
#include "export/json.h"
#include "model/schema.h"
#include "support/recordings.h"

#include <string.h>

#define START "{\"format\":1,\"time_s\":1,\"interval_s\":1"

static void
test_spelling (void **state)
{
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();
  PtProcess *process = pt_snapshot_add_process (snapshot, 7, "camera");
  PtBlock *block = pt_snapshot_add_block (snapshot, 7, 3, "q\"\x1b", "queue");

  snapshot->time_s = 12.00004;
  snapshot->interval_s = 0.25;
  snapshot->partial = TRUE;
  process->kind = PT_KIND_GSTREAMER;
  process->v[PT_PROCESS_CPU_PCT] = 143.2345;
  block->roles = PT_ROLE_QUEUE | PT_ROLE_LEAKY;
  block->v[PT_BLOCK_WAIT_PCT] = -1e-9;
  block->v[PT_BLOCK_CPU_PCT] = INFINITY;
  block->v[PT_BLOCK_QUEUE_BUFFERS] = 5;
  block->v[PT_BLOCK_LATENCY_P50] = 150.14;
  block->v[PT_BLOCK_BYTES] = 123456789012345;
  block->estimated = PT_PERCENTILE_BITS (PT_BLOCK_LATENCY_P50);
  block->stale = PT_METRIC_BIT (PT_BLOCK_QUEUE_BUFFERS);
  pt_histogram_add (&block->latency, 150.14, 10);
  pt_block_add_tid (block, 9);
  pt_snapshot_add_finding (snapshot, PT_FINDING_DROPS, 3, "q drops")->cure = "Slow down";

  g_autofree char *line = pt_whole_json (snapshot);

  assert_string_equal (
      g_strdelimit (line, "\"", '\''),
      "{'format':1,'time_s':12,'interval_s':0.25,'partial':true,"
      "'processes':[{'pid':7,'name':'camera','kind':'gstreamer','traced':false,'cpu_pct':143.2}],"
      "'threads':[],"
      "'blocks':[{'id':3,'pid':7,'name':'q\\'\\\\x1b','type':'queue','roles':['queue','leaky'],"
      "'estimated':['latency_ms'],'stale':['queue.buffers'],'tids':[9],'wait_pct':0,"
      "'queue':{'buffers':5},'latency_ms':{'p50':150.1,'histogram':[[150.1,10]]},"
      "'bytes':123456789012345,'properties':{}}],"
      "'links':[],'findings':[{'kind':'drops','block':3,'text':'q drops','cure':'Slow down'}],"
      "'events':[],'devices':[]}\n");
}

static void
test_rounding_is_small_and_final (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint i = 0; i < 200000; i++) {
    PtUnit unit = (PtUnit) (i % (PT_UNIT_CELSIUS + 1));
    double value = pow (10, i % 3 ? g_rand_double_range (rand, -7, 19)
                                  : g_rand_int_range (rand, -3, 12) - g_rand_double (rand) * 1e-3);
    double rounded = pt_json_round (unit, value);

    assert_true (pt_json_round (unit, rounded) == rounded);
    assert_true (pt_json_round (unit, -value) == -rounded);
    assert_between (fabs (rounded - value), 0,
                    MAX (value * 0.0051, unit == PT_UNIT_MS ? 0.00051 : 0.5));
  }
}

static void
assert_same_rows (const PtSchema *schema, const GArray *written, const GArray *read)
{
  assert_int_equal (written ? written->len : 0, read ? read->len : 0);
  for (guint i = 0; written && read && i < written->len; i++) {
    gpointer a = pt_schema_row (schema, written, i), b = pt_schema_row (schema, read, i);

    for (const PtField *field = schema->fields; field < schema->fields + schema->n_fields;
         field++) {
      if (field->type == PT_FIELD_NAME || field->type == PT_FIELD_TEXT)
        assert_int_equal (g_strcmp0 (PT_FIELD (char *, a, field), PT_FIELD (char *, b, field)), 0);
      else if (field->type == PT_FIELD_METRICS)
        assert_int_equal (PT_FIELD (PtMetricSet, a, field), PT_FIELD (PtMetricSet, b, field));
      else
        assert_int_equal (PT_FIELD (guint32, a, field), PT_FIELD (guint32, b, field));
    }
    for (guint m = 0; m < schema->n_metrics; m++) {
      double value = pt_schema_values (schema, a)[m], found = pt_schema_values (schema, b)[m];

      assert_true (pt_known (value) ? found == pt_json_round_metric (&schema->metrics[m], value)
                                    : !pt_known (found));
    }
  }
}

static void
test_every_field_comes_back (void **state)
{
  g_autoptr (GPtrArray) run = pt_random_run (2, 200, 0.5, 5);
  g_autoptr (GPtrArray) read = pt_load_run (pt_save_lines ("run.json", run), NULL);

  assert_int_equal (read->len, run->len);
  for (guint i = 0; i < run->len; i++) {
    const PtSnapshot *a = run->pdata[i], *b = read->pdata[i];

    assert_same_snapshot (a, b);
    assert_same_rows (&pt_process_schema, a->processes, b->processes);
    assert_same_rows (&pt_thread_schema, a->threads, b->threads);
    assert_same_rows (&pt_block_schema, a->blocks, b->blocks);
    assert_same_rows (&pt_link_schema, a->links, b->links);
    assert_same_rows (&pt_finding_schema, a->findings, b->findings);
    assert_same_rows (&pt_event_schema, a->events, b->events);
    assert_same_rows (&pt_device_schema, a->devices, b->devices);
    PT_EACH (PtBlock, block, a->blocks)
      assert_same_rows (&pt_input_schema, block->inputs,
                        pt_snapshot_find_block (b, block->id)->inputs);
  }
}

static void
test_caps_and_properties_only_when_changed (void **state)
{
  g_autoptr (GPtrArray) run = pt_random_run (3, 1, 1, 8);
  PtJsonEncoder encoder = { 0 };
  const char *whole = pt_json_encode (&encoder, run->pdata[0])->str;

  assert_contains (whole, "\"caps\":\"video/x-raw\"");
  assert_contains (whole, "\"properties\":{\"bitrate\":\"2048\"}");

  const GString *line = pt_json_encode (&encoder, run->pdata[0]);

  assert_null (strstr (line->str, "\"caps\""));
  assert_null (strstr (line->str, "\"properties\""));
  pt_json_encoder_clear (&encoder);
}

static void
test_a_thread_row_is_repeated_only_if_nothing_changed (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (9);
  PtJsonEncoder encoder = { 0 };

  for (guint round = 0; round < 500; round++) {
    g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

    for (int tid = g_rand_int_range (rand, 1, 3); tid < 6 + (int) round % 3; tid++) {
      int change = g_rand_int_range (rand, 0, 30);
      PtThread *thread =
          pt_snapshot_add_thread (snapshot, 1 + (change == 0), tid, change == 1 ? "renamed" : "t");

      thread->role = change == 2;
      thread->block = change == 3;
      thread->inside = change == 4;
      for (int m = 0; m < PT_N_THREAD_METRICS; m++)
        thread->v[m] = change == 5 + m ? PT_UNKNOWN : change == 10 + m;
    }

    g_autofree char *whole = pt_whole_json (snapshot);

    assert_string_equal (pt_json_encode (&encoder, snapshot)->str, whole);
  }
  pt_json_encoder_clear (&encoder);
}

static void
test_untidy_lines_read_the_same (void **state)
{
  static const char *const around[][2] = {
    { "", "\r\n" },
    { "\xef\xbb\xbf", "\n\n" },
    { "\x1b[32m", "\x1b[0m\n" },
    { "Jan 02 host {x} pipetop[7]: ", " \n" },
    { "Setting pipeline to PLAYING ...\n", "\n" },
    { "{\"level\":\"info\"}\n{ not JSON\n[1]\n", "\n" },
  };
  g_autoptr (GPtrArray) run = pt_random_run (4, 5, 1, 3);
  g_autoptr (GString) clean = pt_file_contents (pt_save_lines ("clean.json", run));
  g_auto (GStrv) lines = g_strsplit (clean->str, "\n", -1);

  for (guint k = 0; k < G_N_ELEMENTS (around); k++) {
    g_autoptr (GString) text = g_string_new (NULL);
    g_autoptr (GError) error = NULL;

    for (guint i = 0; i < run->len; i++)
      g_string_append_printf (text, "%s%s%s", around[k][0], lines[i], around[k][1]);
    g_string_append (text, "{\"format\":1,\"time_s\":9,\"interval_s\":1,\"blocks\":[{\"id");

    g_autoptr (GPtrArray) read =
        pt_load_run (pt_scratch_file ("untidy.json", text->str, -1), &error);

    assert_null (error);
    assert_int_equal (read->len, run->len);
    for (guint i = 0; i < run->len; i++)
      assert_same_snapshot (run->pdata[i], read->pdata[i]);
  }
}

static void
test_later_additions_are_ignored (void **state)
{
  g_autoptr (GPtrArray) read =
      pt_load_run (pt_scratch_file ("later.json",
                                    "{ \"blocks\": [{\"id\": 2, \"parent\": 1, \"roles\": "
                                    "[\"new\", \"sink\"], \"cpu_pct\": null, \"new\": {}}],"
                                    " \"links\": [{\"from\": 1, \"to\": 2}], \"processes\": "
                                    "[{\"pid\": 1, \"kind\": \"new\"}],"
                                    " \"findings\": [{\"kind\": \"new\"}], \"format\": 1, "
                                    "\"interval_s\": 1.0, \"time_s\": 1.0 }",
                                    -1),
                   NULL);

  assert_int_equal (read->len, 1);

  const PtSnapshot *snapshot = read->pdata[0];
  const PtBlock *block = pt_snapshot_find_block (snapshot, 2);

  assert_int_equal (block->roles, PT_ROLE_SINK);
  assert_int_equal (block->parent, PT_NO_BLOCK);
  assert_false (pt_known (block->v[PT_BLOCK_CPU_PCT]));
  assert_int_equal (pt_snapshot_find_process (snapshot, 1)->kind, PT_KIND_OTHER);
  assert_int_equal (snapshot->links->len + snapshot->findings->len, 0);
}

static void
assert_refused (const char *text, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) read = pt_load_run (pt_scratch_file ("bad.json", text, -1), &error);

  assert_contains (error ? error->message : NULL, cause);
  assert_contains (error ? error->message : NULL, "bad.json");
}

static void
test_refusals_name_the_cause (void **state)
{
  g_autofree char *endless = g_strnfill (((gsize) PT_MAX_LINE_MIB + 1) << 20, 'x');

  assert_refused ("", "holds no snapshot");
  assert_refused ("0:00:00.1 TRACE GST_TRACER\n", "--log");
  assert_refused ("{\n  \"format\": 1,\n  \"time_s\": 1\n}\n", "jq -c");
  assert_refused ("{\"format\":2,\"time_s\":1}\n", "format 2");
  assert_refused ("{\"format\":2}\n", "newer pipetop");
  assert_refused ("{\"format\":1,\"time_s\":1}\n", "\"interval_s\"");
  assert_refused (START "}\n" START "}\n", "line 2: time goes");
  assert_refused (START "}\r" START "}\r", "line of its own");
  assert_refused (START ",\"blocks\":[{\"id\":1},{\"id\":1}]}", "\"id\"");
  assert_refused (START ",\"blocks\":[{\"id\":-1}]}", "\"id\" is out of range");
  assert_refused (START ",\"blocks\":[{\"id\":1,\"parent\":2},{\"id\":2,\"parent\":1}]}", "circle");
  assert_refused (START ",\"blocks\":[{\"id\":1,\"cpu_pct\":\"7\"}]}",
                  "\"cpu_pct\" is not a number");
  assert_refused (START ",\"blocks\":[{\"id\":1,\"bytes\":1e300}]}", "\"bytes\" is out of range");
  assert_refused (START ",\"blocks\":[{\"id\":1,\"latency_ms\":{\"histogram\":[[2,1],[1,1]]}}]}",
                  "\"histogram\"");
  assert_refused (START ",\"threads\":[7]}", "\"threads\"");
  assert_refused (START "}\n{\"format\":1,\"time_s\":2,\"devices\":[],}\r\n",
                  "damaged after 1.000 s");
  assert_refused (endless, "longer than");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (test_spelling),
    cmocka_unit_test (test_rounding_is_small_and_final),
    cmocka_unit_test (test_every_field_comes_back),
    cmocka_unit_test (test_caps_and_properties_only_when_changed),
    cmocka_unit_test (test_a_thread_row_is_repeated_only_if_nothing_changed),
    cmocka_unit_test (test_untidy_lines_read_the_same),
    cmocka_unit_test (test_later_additions_are_ignored),
    cmocka_unit_test (test_refusals_name_the_cause),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
