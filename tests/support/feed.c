#include "support/feed.h"

#include "collectors/gstreamer/mirror.h"
#include "model/findings/findings.h"
#include "model/flow.h"

#define SLOTS 4
#define SECOND 1000000000ull
#define SERIAL(slot) ((1u << PT_FEED_SLOT_BITS) + (slot))
#define PID 100

static const struct {
  gsize offset, size;
} tables[] = {
  { offsetof (PtFeed, threads), sizeof (PtFeedThread) },
  { offsetof (PtFeed, accounts), sizeof (PtFeedAccount) },
  { offsetof (PtFeed, outlets), sizeof (PtFeedOutlet) },
  { offsetof (PtFeed, blocks), sizeof (PtFeedBlock) },
  { offsetof (PtFeed, inlets), sizeof (PtFeedInlet) },
  { offsetof (PtFeed, warnings), sizeof (PtFeedWarning) },
  { offsetof (PtFeed, header), sizeof (PtFeedHeader) / SLOTS & ~3u },
};

static void
build (PtFeed *feed)
{
  static const guint32 flags[SLOTS] = { PT_FEED_BIN, PT_FEED_SOURCE,
                                        PT_FEED_QUEUE | PT_FEED_COUNTS_DROPS, PT_FEED_SINK };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    memset ((char *) feed + tables[i].offset, 0, SLOTS * tables[i].size);
  for (guint table = 0; table < PT_FEED_N_TABLES; table++)
    feed->header.used[table] = SLOTS;
  for (guint slot = 0; slot < SLOTS; slot++) {
    feed->blocks[slot].identity =
        (PtFeedIdentity){ 2,       SERIAL (slot), slot ? SERIAL (0) : 0, flags[slot], 4, 0, 1,
                          "block", "type" };
    feed->accounts[slot] = (PtFeedAccount){ .serial = SERIAL (slot),
                                            .block = SERIAL (slot),
                                            .thread = SERIAL (0),
                                            .kind = slot == 1 ? PT_FEED_TASK : PT_FEED_CALLED };
  }
  for (guint slot = 0; slot < 2; slot++) {
    feed->outlets[slot].pad =
        (PtFeedPad){ 2, SERIAL (slot), SERIAL (slot + 1), SERIAL (slot), 0, PT_FEED_LINKED, "src" };
    feed->inlets[slot].pad = (PtFeedPad){
      2, SERIAL (slot), SERIAL (slot + 2), SERIAL (slot), 0, PT_FEED_LINKED, "sink"
    };
  }
  feed->threads[0] =
      (PtFeedThread){ .serial = SERIAL (0), .tid = PID, .account = SERIAL (1), .root = SERIAL (1) };
}

/* A second in which 30 buffers pass and each block works for 10 ms. */
static void
advance (PtFeed *feed, guint64 now_ns)
{
  for (guint slot = 0; slot < SLOTS; slot++) {
    PtFeedInlet *inlet = &feed->inlets[slot];

    feed->accounts[slot].timed.cpu_ns += SECOND / 100;
    inlet->flow.buffers += 30;
    inlet->flow.timed += 30;
    inlet->flow.last_ns = now_ns;
    pt_feed_durations_add (&inlet->latency, SECOND / 200, FALSE);
    pt_feed_durations_add (&inlet->latency, SECOND / 199, FALSE);
    pt_feed_durations_add (&inlet->end_to_end, SECOND / 100, FALSE);
  }
  feed->threads[0].mark_ns = now_ns;
  feed->blocks[2].readings.levels[0].at_ns = now_ns;
  feed->blocks[2].readings.n_levels = 1;
}

static void
spoil (PtFeed *feed, const guint8 *record)
{
  gsize table = record[0] % G_N_ELEMENTS (tables);
  char *start = (char *) feed + tables[table].offset + record[1] % SLOTS * tables[table].size;
  gsize word = (record[2] | record[3] << 8) % (tables[table].size / 4);

  memcpy (start + 4 * word, record + 4, 4);
  /* As the tracer would, so that the record is read again. */
  if (word > 0)
    *(guint32 *) (gpointer) start += 2;
}

PtSnapshot *
pt_test_read_damaged_feed (const guint8 *damage, gsize size)
{
  static PtFeed *feed;
  PtHistory history = { 0 };
  gsize records = size / 8;

  if (!feed)
    feed = g_new0 (PtFeed, 1);
  build (feed);

  PtMirror *mirror = pt_mirror_new (feed, PID, SECOND);

  mirror->counting = TRUE;
  for (guint step = 0; step < 3; step++) {
    g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

    snapshot->time_s = step + 1;
    snapshot->interval_s = 1;
    pt_snapshot_add_process (snapshot, PID, "process")->v[PT_PROCESS_CPU_PCT] = 5;
    pt_snapshot_add_thread (snapshot, PID, PID, "thread")->v[PT_THREAD_RUNQUEUE_PCT] = 1;
    advance (feed, (step + 2) * SECOND);
    for (gsize i = records * step / 3; i < records * (step + 1) / 3; i++)
      spoil (feed, damage + 8 * i);
    pt_mirror_collect (mirror, snapshot, (step + 2) * SECOND, SECOND);
    pt_history_push (&history, snapshot);
    pt_findings_derive (&history);
    g_array_unref (pt_flow_order (snapshot));
  }

  PtSnapshot *last = pt_snapshot_ref (history.snapshots[0]);

  pt_history_clear (&history);
  pt_mirror_free (mirror);
  return last;
}
