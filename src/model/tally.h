/* Adds up the rows of one kind over a run, in bounded memory. It serves summary.c. */
#pragma once

#include "model/schema.h"

/* The weighted mean of one metric and its spread, or its last or greatest value. */
typedef struct {
  double weight;
  double mean;
  double squares; /* the weighted sum of squared distances from the mean */
  double weight_squares;
  double value;
  double baseline; /* of a total: the part from before the first snapshot */
} PtMoments;

typedef struct {
  char *key;
  gpointer row;    /* the latest of each field, with strings of its own; its values are not set */
  PtBlockId owner; /* of an input */
  double seen_s;   /* the length of the intervals that had it */
  double rank;     /* when rows must be forgotten, those of the highest rank stay */
  guint64 last_round;
  PtHistogram *histograms[2];
  GArray *tids;
  GPtrArray *texts; /* a link's caps, or a block's property names and values in turn */
  PtMoments moments[];
} PtTallyEntry;

typedef struct {
  const PtSchema *schema;
  GPtrArray *entries; /* in order of appearance */
  GHashTable *by_key;
  guint64 round; /* counts snapshots */
  guint n_present;

  /* The rows that were forgotten, and the sum of their ranks. */
  guint64 n_forgotten;
  double forgotten_rank;
} PtTally;

void pt_tally_init (PtTally *tally, const PtSchema *schema);
void pt_tally_clear (PtTally *tally);

/* Adds @row, of an interval of @interval_s in which it handled @per_s buffers a second (unknown if
 * that does not apply), to the entry @key. */
PtTallyEntry *pt_tally_add (PtTally *tally, const char *key, gconstpointer row, double interval_s,
                            double per_s);

/* Ends a snapshot. Of the rows that it did not have, a few thousand are kept. */
void pt_tally_end_round (PtTally *tally);

/* Fills @row with the fields and the whole run's values. Its strings belong to @snapshot. */
void pt_tally_result (const PtTally *tally, const PtTallyEntry *entry, PtSnapshot *snapshot,
                      gpointer row);
