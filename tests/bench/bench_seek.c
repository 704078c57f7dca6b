/* Prints the seconds that it takes to open a recording, and the median and the longest seek. */
#include "collectors/replay/replay.h"

#include <stdio.h>
#include <stdlib.h>

#define N_SEEKS 41

static int
rising (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Returns the seconds since @timer began, or exits. */
static double
fetch (PtReader *reader, GTimer *timer, GError **error)
{
  g_autoptr (PtSnapshot) snapshot = NULL;

  if (!*error && reader->next (reader, &snapshot, error) == PT_READ_SNAPSHOT)
    return g_timer_elapsed (timer, NULL);
  g_printerr ("%s\n", *error ? (*error)->message : "No snapshot");
  exit (1);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (PtReader) reader = pt_replay_reader_new (argc > 1 ? argv[1] : "-", &error);
  double open_s = fetch (reader, timer, &error), seeks_s[N_SEEKS];

  for (guint i = 0; i < N_SEEKS; i++) {
    g_timer_start (timer);
    reader->seek (reader, g_rand_double (rand) * reader->end_s, &error);
    seeks_s[i] = fetch (reader, timer, &error);
  }
  qsort (seeks_s, N_SEEKS, sizeof (double), rising);
  printf ("%f %f %f\n", open_s, seeks_s[N_SEEKS / 2], seeks_s[N_SEEKS - 1]);
  return 0;
}
