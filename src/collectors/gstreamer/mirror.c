#include "collectors/gstreamer/mirror.h"

static void
clear_block (gpointer data)
{
  PtMirrorBlock *block = data;

  g_free (block->error);
  g_strfreev (block->properties);
}

static void
clear_inlet (gpointer data)
{
  PtMirrorInlet *inlet = data;

  g_free (inlet->caps);
  g_free (inlet->latency.buckets);
  g_free (inlet->end_to_end.buckets);
}

static const struct {
  guint size;
  guint capacity;
  GDestroyNotify clear;
  const char *noun;
} tables[PT_FEED_N_TABLES] = {
  [PT_FEED_BLOCKS] = { sizeof (PtMirrorBlock), PT_FEED_MAX_BLOCKS, clear_block, "elements" },
  [PT_FEED_INLETS] = { sizeof (PtMirrorInlet), PT_FEED_MAX_PADS, clear_inlet, "sink pads" },
  [PT_FEED_OUTLETS] = { sizeof (PtMirrorOutlet), PT_FEED_MAX_PADS, NULL, "source pads" },
  [PT_FEED_THREADS] = { sizeof (PtMirrorThread), PT_FEED_MAX_THREADS, NULL, "threads" },
  [PT_FEED_ACCOUNTS] = { sizeof (PtMirrorAccount), PT_FEED_MAX_ACCOUNTS, NULL,
                         "pairs of a thread and an element" },
};

PtMirror *
pt_mirror_new (PtFeed *feed, int pid, guint64 start_ns)
{
  PtMirror *mirror = g_new0 (PtMirror, 1);

  mirror->feed = feed;
  mirror->pid = pid;
  mirror->end_ns = start_ns;
  for (PtFeedTable table = 0; table < PT_FEED_N_TABLES; table++) {
    mirror->tables[table] = g_array_new (FALSE, TRUE, tables[table].size);
    g_array_set_clear_func (mirror->tables[table], tables[table].clear);
  }
  return mirror;
}

void
pt_mirror_free (PtMirror *mirror)
{
  for (PtFeedTable table = 0; table < PT_FEED_N_TABLES; table++)
    g_array_unref (mirror->tables[table]);
  g_free (mirror);
}

void
pt_mirror_grow (PtMirror *mirror, PtFeedTable table)
{
  guint used = pt_load (mirror->feed->header.used[table]);

  if (used > mirror->tables[table]->len)
    g_array_set_size (mirror->tables[table], MIN (used, tables[table].capacity));
}

static PtFeedSerial *
record_at (const PtMirror *mirror, PtFeedTable table, guint slot)
{
  const GArray *records = mirror->tables[table];

  return slot < records->len ? (gpointer) (records->data + (gsize) slot * tables[table].size)
                             : NULL;
}

gpointer
pt_mirror_find (const PtMirror *mirror, PtFeedTable table, PtFeedSerial serial)
{
  PtFeedSerial *record = serial ? record_at (mirror, table, PT_FEED_SLOT (serial)) : NULL;

  return record && *record == serial ? record : NULL;
}

gpointer
pt_mirror_claim (PtMirror *mirror, PtFeedTable table, guint slot, PtFeedSerial serial)
{
  PtFeedSerial *record = record_at (mirror, table, slot);

  if (!record || !serial || PT_FEED_SLOT (serial) != slot)
    return NULL;
  if (*record != serial) {
    if (tables[table].clear)
      tables[table].clear (record);
    memset (record, 0, tables[table].size);
    *record = serial;
  }
  return record;
}

static void
add_warnings (PtMirror *mirror)
{
  guint32 count = pt_acquire (mirror->feed->header.n_warnings), fresh = count - mirror->n_warnings;

  if (fresh > PT_FEED_WARNINGS) {
    pt_snapshot_add_event (mirror->snapshot, PT_NO_BLOCK,
                           pt_snapshot_printf (mirror->snapshot, "%u warnings are not shown",
                                               fresh - PT_FEED_WARNINGS));
    fresh = PT_FEED_WARNINGS;
  }
  for (guint32 number = count - fresh; number != count; number++) {
    PtFeedWarning warning;

    if (!pt_read_record (&warning, &mirror->feed->warnings[number % PT_FEED_WARNINGS],
                         sizeof warning))
      continue;

    const PtMirrorBlock *block = pt_mirror_find (mirror, PT_FEED_BLOCKS, warning.block);

    warning.text[sizeof warning.text - 1] = '\0';
    pt_snapshot_add_event (mirror->snapshot, block && block->now.row ? block->id : PT_NO_BLOCK,
                           warning.text);
  }
  mirror->n_warnings = count;
}

static void
note_limits (PtMirror *mirror, PtProcess *process)
{
  guint32 full = pt_load (mirror->feed->header.full);

  if (full & 1u << PT_FEED_THUNKS)
    process->note = "Too many kinds of elements: some are not measured, and count for those before";
  for (PtFeedTable table = PT_FEED_N_TABLES; table-- > 0;) {
    if (full & 1u << table)
      process->note =
          pt_snapshot_printf (mirror->snapshot, "Over %u %s: the later ones are not measured",
                              tables[table].capacity, tables[table].noun);
  }
}

void
pt_mirror_collect (PtMirror *mirror, PtSnapshot *snapshot, guint64 end_ns, double span_ns)
{
  PtProcess *process = pt_snapshot_find_process (snapshot, mirror->pid);
  PtFeedPulse pulse;

  mirror->snapshot = snapshot;
  mirror->start_ns = mirror->end_ns;
  mirror->end_ns = end_ns;
  mirror->span_ns = MAX (span_ns, 1);
  if (pt_read_record (&pulse, &mirror->feed->header.pulse, sizeof pulse))
    mirror->measuring_since_ns = pulse.measuring_since_ns;
  for (PtFeedTable table = 0; table < PT_FEED_N_TABLES; table++)
    pt_mirror_grow (mirror, table);

  /* Times first: they should be of the same moment as the threads' CPU clocks. */
  pt_mirror_read_times (mirror);
  pt_mirror_add_blocks (mirror);
  pt_mirror_add_flows (mirror);
  pt_mirror_add_readings (mirror);
  pt_mirror_add_times (mirror);
  pt_mirror_add_threads (mirror);
  add_warnings (mirror);
  if (process)
    note_limits (mirror, process);
  mirror->snapshot = NULL;
}
