/* The screen without a terminal: snapshots and keys in, text and requests out. */
#include "support/scene.h"
#include "ui/actions.h"

#include <locale.h>
#include <string.h>

#define CHAIN "top bin; a cpu_pct=5; b cpu_pct=9; c; a>b; b>c"
#define NESTED                                                                                     \
  "top bin; src cpu_pct=1 tid=7; box bin cpu_pct=0; x cpu_pct=20 tid=7 type=t; "                   \
  "y cpu_pct=3 tid=8 type=t; src>x per_s=30; x>y per_s=5; @7 drives=src; @8; @9 works=y"

static PtUi *ui;
static PtCanvas canvas;
static GString *text;
static PtRequest asked;
static char asked_tids[64];
static double now_s;

static void
note_request (const PtRequest *request, gpointer data)
{
  asked = *request;
  *asked_tids = '\0';
  PT_EACH (int, tid, request->tids)
    g_snprintf (strchr (asked_tids, '\0'), 4, "%d ", *tid);
}

static int
set_up (void **state)
{
  ui = pt_ui_new (note_request, NULL);
  pt_ui_set_status (ui, &(PtUiStatus){ .live = TRUE, .end_s = NAN });
  text = g_string_new (NULL);
  asked.kind = PT_N_REQUESTS;
  return 0;
}

static int
tear_down (void **state)
{
  pt_ui_free (ui);
  g_string_free (text, TRUE);
  return 0;
}

static void
show_snapshot (PtSnapshot *snapshot)
{
  snapshot->time_s = ++now_s;
  pt_ui_show (ui, snapshot);
  pt_snapshot_unref (snapshot);
}

static void
show (const char *scene)
{
  show_snapshot (pt_scene (PT_KIND_GSTREAMER, 1, scene));
}

/* The selected line starts with '>'. */
static const char *
draw (int width, int height)
{
  pt_canvas_reset (&canvas, width, height);
  pt_ui_draw (ui, &canvas);
  g_string_truncate (text, 0);
  for (int i = 0; i < width * height; i++) {
    if (i % width == 0 && canvas.cells[i].style == PT_STYLE_SELECTED)
      g_string_append_c (text, '>');
    else if (canvas.cells[i].character)
      g_string_append_unichar (text, canvas.cells[i].character);
    if (i % width == width - 1)
      g_string_append_c (text, '\n');
  }
  return text->str;
}

static void
press (int key)
{
  draw (80, 24);
  pt_ui_press (ui, (PtPress){ .key = key });
}

static void
type (const char *keys)
{
  for (; *keys; keys++)
    press (*keys);
}

#define assert_shows(pattern)                                                                      \
  do {                                                                                             \
    if (!g_regex_match_simple (pattern, draw (80, 24), G_REGEX_MULTILINE, 0))                      \
      fail_msg ("%s is not in:\n%s", pattern, text->str);                                          \
  } while (0)

static void
sorts_with_the_unknown_last (void **state)
{
  show (CHAIN);
  type ("t");
  assert_shows ("^>b .*\\n a .*\\n c .* - ");
  type ("I");
  assert_shows ("^>a .*\\n b .*\\n c ");
}

static void
selection_stays_on_its_row (void **state)
{
  show (CHAIN);
  type ("t");
  show (CHAIN "; c cpu_pct=50");
  assert_shows ("^>c .*\\n b ");
  press (PT_KEY_DOWN);
  show (CHAIN "; b cpu_pct=1");
  assert_shows ("^ a .*\\n>b ");
  type ("2");
  assert_shows ("^>b ");
  type ("\n");
  show ("top bin; a");
  assert_shows ("no longer exists");
  type ("q");
  assert_shows ("^>a ");
}

static void
sums_bins_and_types (void **state)
{
  show (NESTED);
  assert_shows ("^ ▾ box +\\w* *$");
  press (PT_KEY_END);
  type ("/x\n/y\n-");
  assert_shows ("^>▸ box .* 23\\.0 ");
  type ("2");
  assert_shows ("^>▸ box \\D* 30\\.0 ");
  type ("1y");
  assert_shows ("^.t \\(2\\) +23\\.0 ");
}

static void
filters_by_regex (void **state)
{
  show (NESTED);
  type ("*\\^[XS]");
  assert_shows ("^.src .*\\n.  x .*\\n *\\n");
  type ("(\n");
  assert_shows ("^.  x (.*\\n)+ Filter: .*not a regex");
  type ("\033");
  assert_shows ("▸ box");
}

static void
pausing_freezes_only_the_view (void **state)
{
  show (CHAIN);
  type (" ");
  show (CHAIN "; a cpu_pct=77");
  assert_shows ("frozen(.*\\n)+>a .* 5\\.0");
  assert_int_equal (asked.kind, PT_N_REQUESTS);
  type (" ");
  assert_shows ("^>a .* 77\\.0");
}

static void
keeps_the_last_whole_interval (void **state)
{
  PtSnapshot *last = pt_scene (PT_KIND_GSTREAMER, 0.1, "top bin; a state=gone cpu_pct=0");

  show (CHAIN);
  last->partial = TRUE;
  show_snapshot (last);
  assert_shows ("^ b .* 9\\.0");
}

static void
tools_take_the_selection (void **state)
{
  show (NESTED);
  type ("f");
  assert_true (asked.kind == PT_REQUEST_PROFILE && !asked.block);
  press (PT_KEY_DOWN);
  type ("cp");
  assert_int_equal (asked.kind, PT_REQUEST_PERF_TOP);
  assert_true (asked.flag);
  assert_string_equal (asked_tids, "7 8 9 ");
  type ("5P");
  assert_int_equal (asked.kind, PT_REQUEST_PERF_RECORD);
  assert_string_equal (asked_tids, "7 ");
  type ("wf");
  assert_true (asked.kind == PT_REQUEST_PROFILE && asked.pid && !asked.tid && !asked.tids);
  pt_ui_set_status (ui, &(PtUiStatus){ .live = TRUE, .lacks_perf = TRUE });
  type ("gp");
  assert_shows ("perf is not installed");
  type ("\n");
  assert_int_equal (asked.kind, PT_REQUEST_PROFILE);
}

static PtProfile *
new_profile (void)
{
  PtProfile *profile = pt_profile_new ("block a");
  guint stack[] = { pt_profile_add_function (profile, "main", "app"),
                    pt_profile_add_function (profile, "work", "app"),
                    pt_profile_add_function (profile, "memcpy", "libc") };

  pt_profile_add_stack (profile, stack, 2, 0.75);
  pt_profile_add_stack (profile, stack, 3, 0.25);
  pt_profile_finish (profile);
  return profile;
}

static void
browses_a_profile (void **state)
{
  show (CHAIN);
  pt_ui_show_profile (ui, new_profile ());
  assert_shows ("^> +75\\.0 +100\\.0 .* work +app");
  type ("\n");
  pt_ui_show_profile (ui, new_profile ());
  assert_shows ("Called by.*\\n +100\\.0 +main .*\\n Calls.*\\n +25\\.0 +memcpy");
  type ("\033\033");
  assert_int_equal (asked.kind, PT_REQUEST_END_PROFILE);
  assert_shows ("^>a ");
}

static void
log_scrolls_and_searches (void **state)
{
  type ("7");
  for (int i = 0; i < PT_JOURNAL_LINES + 100; i++) {
    g_autofree char *line = g_strdup_printf ("line %d.", i);

    pt_ui_add_output (ui, line);
  }
  assert_shows ("line 2099\\..*\\n F1");
  press (PT_KEY_HOME);
  assert_shows ("7 Log.*\\n line 100\\.");
  press (PT_KEY_DOWN);
  pt_ui_add_output (ui, "new");
  assert_shows ("7 Log.*\\n line 101\\.");
  type ("/LINE 777\n");
  assert_shows ("line 777\\..*\\n F1");
  press (PT_KEY_END);
  pt_ui_add_output (ui, "newer");
  assert_shows ("newer.*\\n F1");
}

static void
passes_over_wrong_settings (void **state)
{
  g_autoptr (GKeyFile) settings = g_key_file_new ();

  assert_true (g_key_file_load_from_data (settings,
                                          "[Blocks]\r\nsort = CPU% \r\ninverted=perhaps\r\n"
                                          "hide=BLOCK; TYPE;nothing\r\n[Log]\nsort=x\nshow=\\q\n",
                                          -1, 0, NULL));
  pt_ui_load_settings (ui, settings);
  show (CHAIN);
  assert_shows ("^ BLOCK +CPU%▽.*\\n>b ");
}

static PtSnapshot *
random_snapshot (GRand *rand)
{
  static const char *const names[] = { "",
                                       "q",
                                       "画面\u0301",
                                       "\033[2J\xff",
                                       "a → b",
                                       "%s%n",
                                       "a name that is longer than any column is wide, by far" };
  static const double values[] = { NAN, 0, 0.3, 100, -5, 1e300, -1e300, 12345 };
  PtSnapshot *snapshot = pt_snapshot_new ();

#define ANY(array) ((array)[g_rand_int_range (rand, 0, G_N_ELEMENTS (array))])
#define ID ((guint) g_rand_int_range (rand, 0, 14))
#define FILL(row)                                                                                  \
  for (gsize k = 0; k < G_N_ELEMENTS ((row)->v); k++)                                              \
  (row)->v[k] = ANY (values)
  for (guint i = ID; i > 0; i--) {
    PtBlock *block =
        pt_snapshot_add_block (snapshot, (int) ID / 9, ID + 1, ANY (names), ID ? "t" : NULL);
    PtLink *link = pt_snapshot_add_link (snapshot, ID, ID);
    PtThread *thread = pt_snapshot_add_thread (snapshot, 0, (int) ID, ANY (names));
    PtDevice *device = pt_snapshot_add_device (snapshot, ID % PT_N_DEVICE_KINDS, ANY (names));

    block->parent = ID;
    block->roles = ID * 37;
    block->stale = block->estimated = ID * 0x1111111;
    thread->block = ID;
    thread->role = ID % PT_N_THREAD_ROLES;
    for (guint n = ID / 5; n > 0; n--) {
      pt_block_add_input (snapshot, block, ANY (names));
      pt_histogram_add (&block->latency, ANY (values), ANY (values));
    }
    FILL (block);
    FILL (link);
    FILL (thread);
    FILL (device);
  }
  for (guint i = ID / 5; i > 0; i--) {
    pt_snapshot_add_process (snapshot, (int) i - 1, ANY (names))->note =
        pt_snapshot_text (snapshot, ANY (names));
    pt_snapshot_add_finding (snapshot, PT_FINDING_STALL, ID, ANY (names));
    pt_snapshot_add_event (snapshot, ID, ANY (names));
  }
  return snapshot;
}

static void
survives_any_key_at_any_size (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 20000; round++) {
    const PtAction *action = &pt_actions[g_rand_int_range (rand, 0, (int) pt_n_actions)];
    int key = ANY (action->keys), large = g_rand_int_range (rand, 0, 8) == 0;
    int width = g_rand_int_range (rand, 1, large ? 200 : 30);
    int height = g_rand_int_range (rand, 1, large ? 60 : 12);

    if (round % 7 == 0)
      show_snapshot (random_snapshot (rand));
    if (round % 101 == 0) {
      pt_ui_set_status (ui, &(PtUiStatus){ .live = round % 2, .can_seek = round % 3 == 0 });
      pt_ui_show_profile (ui, new_profile ());
    }
    if (round % 5 != 0)
      assert_null (strchr (draw (width, height), '\033'));
    key = key ? key : round % 3 ? action->keys[0] : round % 2 ? PT_KEY_CLICK : PT_KEY_ENTER;
    pt_ui_press (ui, (PtPress){ key, g_rand_int_range (rand, 0, width),
                                g_rand_int_range (rand, 0, height) });
  }
}

static void
manual_has_every_key_and_column (void **state)
{
  g_autofree char *manual = NULL;
  g_autoptr (GString) keys = g_string_new ("|---|---|\n"), panes = g_string_new ("|---|---|\n");
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);

  assert_true (g_file_get_contents (PT_TEST_SOURCE_DIR "/../docs/screen.md", &manual, NULL, NULL));
  for (const PtAction *action = pt_actions; action < pt_actions + pt_n_actions; action++) {
    g_autofree char *names = pt_action_spell_keys (action);

    for (gsize i = 0; i < G_N_ELEMENTS (action->keys) && action->keys[i]; i++)
      assert_true (g_hash_table_add (taken, GINT_TO_POINTER (action->keys[i])));
    if (action->help)
      g_string_append_printf (keys, "| `%s` | %s |\n", names, action->help);
  }
  for (const PtPane *pane = pt_panes; pane < pt_panes + PT_N_PANES; pane++) {
    for (int i = 0; i < pane->n_columns; i++) {
      const PtColumn *column = &pane->columns[i];

      assert_int_equal (pt_pane_find_column (pane, pt_column_title (column)), i);
      if (i == 0)
        g_string_append_printf (panes, "| %s |", pane->title);
      g_string_append_printf (panes, i + 1 < pane->n_columns ? " `%s`" : " `%s` |\n",
                              pt_column_title (column));
    }
  }
  for (int i = 0; i < 2; i++) {
    const char *table = g_string_append_c (i ? keys : panes, '\n')->str;

    if (!strstr (manual, table))
      g_printerr ("docs/screen.md must hold:\n%s", table);
  }
  assert_true (strstr (manual, keys->str) && strstr (manual, panes->str));
}

int
main (void)
{
#define TEST(name) cmocka_unit_test_setup_teardown (name, set_up, tear_down)
  const struct CMUnitTest tests[] = {
    TEST (sorts_with_the_unknown_last),   TEST (selection_stays_on_its_row),
    TEST (sums_bins_and_types),           TEST (filters_by_regex),
    TEST (pausing_freezes_only_the_view), TEST (keeps_the_last_whole_interval),
    TEST (tools_take_the_selection),      TEST (browses_a_profile),
    TEST (log_scrolls_and_searches),      TEST (passes_over_wrong_settings),
    TEST (survives_any_key_at_any_size),  TEST (manual_has_every_key_and_column),
  };

  setlocale (LC_CTYPE, "C.UTF-8");
  return cmocka_run_group_tests (tests, NULL, NULL);
}
