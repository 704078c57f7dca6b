/* A session that plays a recording, as the screen drives it. */
#include "cli/session.h"
#include "support/recordings.h"

#define LENGTH 20
#define FINDING_FROM_S 12

typedef struct {
  PtOptions options;
  PtSession *session;
  double shown_s;
  int n_shown;
  int quit_at; /* that many snapshots */
  gboolean ended;
} Player;

static gboolean
show (const PtSnapshot *snapshot, gpointer data, GError **error)
{
  Player *player = data;

  player->shown_s = snapshot->time_s;
  if (++player->n_shown == player->quit_at)
    pt_session_quit (player->session, FALSE);
  return TRUE;
}

static void
end (const char *how, gpointer data)
{
  Player *player = data;

  player->ended = TRUE;
  pt_session_quit (player->session, FALSE);
}

static void
open_recording (Player *player, gboolean for_screen)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (int second = 1; second <= LENGTH; second++)
    g_string_append_printf (
        lines, "{\"format\":1,\"time_s\":%d,\"interval_s\":1,\"findings\":[%s]}\n", second,
        second >= FINDING_FROM_S ? "{\"kind\":\"stall\",\"text\":\"x\"}" : "");
  player->options.source = PT_SOURCE_REPLAY;
  player->options.file = (char *) pt_scratch_file ("run.json", lines->str, -1);
  player->session = pt_session_new (&player->options, for_screen, NULL);
  assert_non_null (player->session);
}

static void
play (Player *player)
{
  static const PtSessionHandlers handlers = { .snapshot = show, .ended = end };

  assert_int_equal (pt_session_run (player->session, &handlers, player, NULL), 0);
}

static void
limits_count_recorded_time (void **state)
{
  Player players[] = { { .options.count = 3 }, { .options.duration_s = 7 }, { .quit_at = -1 } };
  const int expected[] = { 3, 7, LENGTH };

  for (guint i = 0; i < G_N_ELEMENTS (players); i++) {
    open_recording (&players[i], FALSE);
    play (&players[i]);
    assert_int_equal (players[i].n_shown, expected[i]);
    pt_session_free (players[i].session);
  }
}

static void
the_screen_plays_at_its_speed (void **state)
{
  Player player = { 0 };
  gint64 start_us = g_get_monotonic_time ();

  open_recording (&player, TRUE);
  pt_session_set_speed (player.session, 100);
  play (&player);
  assert_true (player.ended);
  assert_int_equal (player.n_shown, LENGTH);
  assert_true (g_get_monotonic_time () - start_us >= (LENGTH - 1) * G_TIME_SPAN_SECOND / 100);
  pt_session_free (player.session);
}

static void
a_seek_shows_one_snapshot (void **state)
{
  Player player = { .quit_at = 1 };
  g_autoptr (GError) error = NULL;

  open_recording (&player, TRUE);
  play (&player);
  assert_between (pt_session_end_s (player.session), LENGTH, LENGTH);
  assert_true (pt_session_seek (player.session, 1000, NULL));
  assert_between (player.shown_s, LENGTH, LENGTH);
  assert_true (pt_session_seek (player.session, 4.5, NULL));
  assert_between (player.shown_s, 5, 5);
  assert_true (pt_session_seek_next_finding (player.session, NULL));
  assert_between (player.shown_s, FINDING_FROM_S, FINDING_FROM_S);
  assert_int_equal (player.n_shown, 4);

  /* A finding that merely goes on is not the next one, and the place is kept. */
  assert_false (pt_session_seek_next_finding (player.session, &error));
  assert_contains (error->message, "No new finding");
  assert_between (player.shown_s, FINDING_FROM_S, FINDING_FROM_S);
  pt_session_free (player.session);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (limits_count_recorded_time),
    cmocka_unit_test (the_screen_plays_at_its_speed),
    cmocka_unit_test (a_seek_shows_one_snapshot),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
