/* The monitor's own, checked copy of a feed, and what changed in it during one interval.
 *
 * Nothing is used straight from the feed: a record is copied, and its serial must name the slot
 * that it came from. Records refer to each other by serial, so a reference to a reused slot finds
 * nothing. */
#pragma once

#include "feed/feed.h"
#include "model/rate.h"
#include "model/snapshot.h"

typedef struct PtMirrorAccount PtMirrorAccount;
typedef struct PtMirrorInlet PtMirrorInlet;

/* In each of these the serial comes first, and what follows `now` is set anew for each interval. */

typedef struct {
  PtFeedSerial serial;
  PtFeedIdentity identity;
  PtBlockId id;
  guint64 seen_ns;
  guint32 starts_shown;
  gboolean was_at_work;
  gboolean was_shown;
  guint32 texts_sequence;
  char *error;
  char **properties;
  guint64 dropped_before;
  double cpu_ns, buffers, bytes, dropped;
  struct {
    gboolean shown;
    PtBlock *row;
    PtMirrorInlet *inputs;  /* by next_input */
    PtMirrorInlet *outputs; /* the inlets that its own pads push to, by next_output */
    PtMirrorInlet *links;   /* the same past ghost pads, by next_link */
    PtMirrorAccount *accounts;
    double handled; /* buffers that came in, or that a source sent */
    double backlog_ms;
  } now;
} PtMirrorBlock;

typedef struct {
  PtFeedSerial serial;
  PtFeedPad pad;
  guint32 holder_tid;
  guint32 latency_us;
} PtMirrorOutlet;

typedef struct {
  guint32 estimates;
  PtFeedBucket *buckets;
} PtMirrorDurations;

struct PtMirrorInlet {
  PtFeedSerial serial;
  PtFeedPad pad;
  PtFeedFlow flow;
  PtRate rate;
  double nominal_per_s;
  guint32 holder_tid;
  gboolean eos;
  guint32 caps_sequence;
  char *caps;
  PtMirrorDurations latency, end_to_end;
  struct {
    PtMirrorBlock *block;
    PtMirrorOutlet *peer;
    PtMirrorInlet *next_input, *next_output, *next_link;
    double buffers, bytes;
    gboolean sampled;
  } now;
};

typedef struct {
  double cpu_ns;
  double off_ns;
} PtMirrorTimes;

typedef struct {
  PtFeedSerial serial;
  PtFeedThread record;
  struct {
    PtThread *row;
    PtMirrorAccount *accounts; /* by next_of_thread */
    PtMirrorTimes untimed, unowned;
    double excess_ns;
  } now;
} PtMirrorThread;

struct PtMirrorAccount {
  PtFeedSerial serial;
  PtFeedAccount record;
  PtFeedTimes reported; /* with the spell that was open then */
  struct {
    gboolean read;
    PtMirrorBlock *block;
    PtMirrorThread *thread;
    PtMirrorAccount *next_of_block, *next_of_thread;
    PtMirrorTimes times, sampled;
    double runqueue_ns;
    double blocked_ns;
    gboolean visited;
  } now;
};

typedef struct {
  PtFeed *feed;
  int pid;
  GArray *tables[PT_FEED_N_TABLES];
  guint64 measuring_since_ns;
  guint32 n_warnings;
  gboolean counting; /* FALSE while the baseline is taken: totals stay as they are */

  /* The interval being collected, by the process's clock. */
  PtSnapshot *snapshot;
  guint64 start_ns, end_ns;
  double span_ns;     /* what percentages are of */
  gboolean abandoned; /* the process has left this feed */
} PtMirror;

PtMirror *pt_mirror_new (PtFeed *feed, int pid, guint64 start_ns);
void pt_mirror_free (PtMirror *mirror);

/* Adds the interval that ends at @end_ns to @snapshot. */
void pt_mirror_collect (PtMirror *mirror, PtSnapshot *snapshot, guint64 end_ns, double span_ns);

/* Makes room for all slots that the feed uses. Pointers into the tables do not outlast this. */
void pt_mirror_grow (PtMirror *mirror, PtFeedTable table);

/* The record of this serial, or NULL. */
gpointer pt_mirror_find (const PtMirror *mirror, PtFeedTable table, PtFeedSerial serial);

/* The record for @serial, which was read from @slot: emptied if it held another. NULL if the serial
 * does not belong there. */
gpointer pt_mirror_claim (PtMirror *mirror, PtFeedTable table, guint slot, PtFeedSerial serial);

PtMirrorBlock *pt_mirror_read_block (PtMirror *mirror, guint slot);
guint pt_mirror_roles (const PtMirrorBlock *block);
/* The process's thread rows by the ids that it knows them by. */
GHashTable *pt_mirror_index_threads (const PtMirror *mirror);

/* The steps of an interval, in order. */
void pt_mirror_read_times (PtMirror *mirror);
void pt_mirror_add_blocks (PtMirror *mirror);
void pt_mirror_add_flows (PtMirror *mirror);
void pt_mirror_add_readings (PtMirror *mirror);
void pt_mirror_add_times (PtMirror *mirror);
void pt_mirror_add_threads (PtMirror *mirror);

/* By how much a counter grew; nothing if it shrank, as only a damaged one can. */
static inline double
pt_growth (guint64 before, guint64 after)
{
  return after > before ? (double) (after - before) : 0;
}

static inline double
pt_mirror_percent (const PtMirror *mirror, double ns)
{
  return 100 * ns / mirror->span_ns;
}
