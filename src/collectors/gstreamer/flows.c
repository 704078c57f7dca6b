/* What passes the pads: links, rates and latency. */
#include "collectors/gstreamer/mirror.h"

/* Ghost pads nest less deeply than this, unless the feed is damaged. */
#define MAX_GHOSTS 512

static gboolean
read_pad (PtFeedPad *known, const PtFeedPad *record, PtFeedPad *pad)
{
  if (pt_load (record->sequence) == known->sequence || !pt_read_record (pad, record, sizeof *pad))
    return FALSE;
  pad->name[sizeof pad->name - 1] = '\0';
  return TRUE;
}

static void
read_outlets (PtMirror *mirror)
{
  guint slot = 0;

  PT_EACH (PtMirrorOutlet, outlet, mirror->tables[PT_FEED_OUTLETS]) {
    const PtFeedOutlet *record = &mirror->feed->outlets[slot];
    PtFeedPad pad;

    if (read_pad (&outlet->pad, &record->pad, &pad) &&
        pt_mirror_claim (mirror, PT_FEED_OUTLETS, slot, pad.serial))
      outlet->pad = pad;
    outlet->holder_tid = pt_load (record->holder_tid);
    outlet->latency_us = pt_load (record->latency_us);
    slot++;
  }
}

static PtArrivals
arrivals_of (const PtFeedFlow *flow)
{
  return (PtArrivals){ .count = (double) flow->buffers,
                       .bytes = (double) flow->bytes,
                       .last_s = (double) flow->last_ns / 1e9,
                       .gaps = (double) flow->gaps,
                       .gaps_s = (double) flow->gaps_ns / 1e9,
                       .gap_squares = isfinite (flow->gap_squares) ? flow->gap_squares / 1e18 : 0,
                       .first_s = (double) flow->first_ns / 1e9,
                       .first_count = (double) flow->first_buffers,
                       .first_bytes = (double) flow->first_bytes };
}

static void
read_flow (PtMirror *mirror, PtMirrorInlet *inlet, const PtFeedInlet *record)
{
  const PtFeedFlow *before = &inlet->flow;
  PtFeedFlow flow;

  inlet->rate.gap_ms = inlet->rate.jitter_ms = PT_UNKNOWN;
  if (!pt_read_record (&flow, &record->flow, sizeof flow))
    return;

  PtArrivals earlier = arrivals_of (before), later = arrivals_of (&flow);

  double timed = pt_growth (before->timed, flow.timed);
  double spanned_ns = pt_growth (before->spanned_ns, flow.spanned_ns);

  pt_rate_update (&inlet->rate, &earlier, &later, (double) mirror->start_ns / 1e9,
                  (double) mirror->end_ns / 1e9);
  inlet->now.buffers = pt_growth (before->buffers, flow.buffers);
  inlet->now.bytes = pt_growth (before->bytes, flow.bytes);
  inlet->now.sampled = timed < inlet->now.buffers;

  if (timed > 0) {
    gboolean all_spanned = pt_growth (before->spanned, flow.spanned) == timed && spanned_ns > 0;

    inlet->nominal_per_s = all_spanned && !flow.pulled ? timed / spanned_ns * 1e9 : 0;
  }
  inlet->flow = flow;
}

static void
read_caps (PtMirrorInlet *inlet, const PtFeedCaps *record)
{
  PtFeedCaps caps;

  if (pt_load (record->sequence) == inlet->caps_sequence ||
      !pt_read_record (&caps, record, sizeof caps))
    return;
  inlet->caps_sequence = caps.sequence;
  g_free (inlet->caps);
  inlet->caps = caps.text[0] ? g_strndup (caps.text, sizeof caps.text) : NULL;
}

static void
read_inlets (PtMirror *mirror)
{
  guint slot = 0;

  PT_EACH (PtMirrorInlet, inlet, mirror->tables[PT_FEED_INLETS]) {
    const PtFeedInlet *record = &mirror->feed->inlets[slot];
    PtFeedPad pad;

    if (read_pad (&inlet->pad, &record->pad, &pad) &&
        pt_mirror_claim (mirror, PT_FEED_INLETS, slot, pad.serial))
      inlet->pad = pad;
    slot++;
    memset (&inlet->now, 0, sizeof inlet->now);
    if (!inlet->serial)
      continue;

    PtMirrorBlock *block = pt_mirror_find (mirror, PT_FEED_BLOCKS, inlet->pad.block);

    read_flow (mirror, inlet, record);
    read_caps (inlet, &record->caps);
    inlet->holder_tid = pt_load (record->holder_tid);
    inlet->eos = pt_load (record->eos) != 0;
    inlet->now.block = block && block->now.row ? block : NULL;
    inlet->now.peer = pt_mirror_find (mirror, PT_FEED_OUTLETS, inlet->pad.peer);
  }
}

/* A link that is undone counts for as long as it has something to tell. */
static gboolean
is_current (const PtMirrorInlet *inlet)
{
  return inlet->pad.flags & PT_FEED_LINKED || inlet->now.buffers > 0 ||
         (inlet->now.block && !inlet->now.block->was_at_work);
}

static PtMirrorBlock *
owner_of (const PtMirror *mirror, const PtMirrorOutlet *outlet)
{
  PtMirrorBlock *block = outlet ? pt_mirror_find (mirror, PT_FEED_BLOCKS, outlet->pad.block) : NULL;

  return block && block->now.row ? block : NULL;
}

static const PtMirrorOutlet *
trace_past_ghosts (const PtMirror *mirror, const PtMirrorInlet *inlet)
{
  for (int step = 0; inlet && inlet->now.peer && is_current (inlet) && step < MAX_GHOSTS; step++) {
    if (!inlet->now.peer->pad.twin)
      return inlet->now.peer;
    inlet = pt_mirror_find (mirror, PT_FEED_INLETS, inlet->now.peer->pad.twin);
  }
  return NULL;
}

static double
if_measured (const PtMirrorInlet *inlet, double value)
{
  return inlet->pad.flags & PT_FEED_UNMEASURED ? PT_UNKNOWN : value;
}

static void
add_link (PtMirror *mirror, PtMirrorInlet *inlet)
{
  const PtMirrorOutlet *outlet = trace_past_ghosts (mirror, inlet);
  PtMirrorBlock *from = owner_of (mirror, outlet);

  if (!from)
    return;

  PtLink *link = pt_snapshot_add_link (mirror->snapshot, from->id, inlet->now.block->id);

  link->from_pad = pt_snapshot_text (mirror->snapshot, outlet->pad.name);
  link->to_pad = pt_snapshot_text (mirror->snapshot, inlet->pad.name);
  link->caps = pt_snapshot_text (mirror->snapshot, inlet->caps);
  link->v[PT_LINK_PER_S] = if_measured (inlet, inlet->rate.per_s);
  link->v[PT_LINK_BYTES_PER_S] = if_measured (inlet, inlet->rate.bytes_per_s);
  inlet->now.next_link = from->now.links;
  from->now.links = inlet;
}

/* Adds the samples that are new in @record to @histogram. Returns whether they are estimates. */
static gboolean
read_durations (PtMirrorDurations *known, PtFeedDurations *record, PtHistogram **histogram)
{
  guint32 estimates = pt_load (record->estimates), new_estimates = estimates - known->estimates;
  guint32 first = pt_load (record->first), end = pt_load (record->end);
  /* If another monitor took it first, the last bucket's mean stands in for it. */
  guint32 longest = first < end ? __atomic_exchange_n (&record->longest, 0, __ATOMIC_RELAXED) : 0;
  double samples = 0;

  end = MIN (end, PT_FEED_BUCKETS);
  if (first < end && !known->buckets)
    known->buckets = g_new0 (PtFeedBucket, PT_FEED_BUCKETS);
  for (guint32 i = first; i < end; i++) {
    PtFeedBucket total = { pt_load (record->buckets[i].count),
                           pt_load (record->buckets[i].places) };
    PtFeedBucket fresh = { total.count - known->buckets[i].count,
                           total.places - known->buckets[i].places };

    if (fresh.count == 0)
      continue;
    known->buckets[i] = total;
    /* The slot has just gone to another pad. */
    if (fresh.count > G_MAXINT32)
      continue;
    samples += fresh.count;
    if (i == longest / 256 && fresh.count > 1 && fresh.places >= longest % 256) {
      pt_histogram_add (histogram,
                        pt_feed_bucket_mean_ns (i, (PtFeedBucket){ 1, longest % 256 }) / 1e6, 1);
      fresh = (PtFeedBucket){ fresh.count - 1, fresh.places - longest % 256 };
    }
    pt_histogram_add (histogram, pt_feed_bucket_mean_ns (i, fresh) / 1e6, fresh.count);
  }
  known->estimates = estimates;
  return samples > 0 && new_estimates >= samples / 10;
}

static const char *
spell_flags (PtSnapshot *snapshot, guint32 flags)
{
  /* GstBufferFlags, from bit 4. */
  static const char *const names[] = { "live",         "decode-only", "discont", "resync",
                                       "corrupted",    "marker",      "header",  "gap",
                                       "droppable",    "delta-unit",  NULL,      "sync-after",
                                       "non-droppable" };
  char text[160] = "";

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    if (names[i] && flags & 1u << (i + 4)) {
      g_strlcat (text, "+", sizeof text);
      g_strlcat (text, names[i], sizeof text);
    }
  }
  return text[0] ? pt_snapshot_text (snapshot, text + 1) : NULL;
}

static double
stamp (const PtFeedFlow *flow, guint64 ns, double unit_ns)
{
  return flow->timed == 0 || ns == PT_FEED_NONE ? PT_UNKNOWN : (double) ns / unit_ns;
}

static void
add_input (PtMirror *mirror, PtMirrorInlet *inlet)
{
  PtFeedInlet *record = &mirror->feed->inlets[PT_FEED_SLOT (inlet->serial)];
  PtBlock *row = inlet->now.block->now.row;
  PtInput *input = pt_block_add_input (mirror->snapshot, row, inlet->pad.name);
  g_autoptr (GArray) latency = NULL;

  input->flags = spell_flags (mirror->snapshot, inlet->flow.buffer_flags);
  input->v[PT_INPUT_PER_S] = if_measured (inlet, inlet->rate.per_s);
  input->v[PT_INPUT_BYTES_PER_S] = if_measured (inlet, inlet->rate.bytes_per_s);
  input->v[PT_INPUT_GAP_MS] = inlet->rate.gap_ms;
  input->v[PT_INPUT_JITTER_MS] = inlet->rate.jitter_ms;
  input->v[PT_INPUT_PTS_S] = stamp (&inlet->flow, inlet->flow.pts, 1e9);
  input->v[PT_INPUT_DTS_S] = stamp (&inlet->flow, inlet->flow.dts, 1e9);
  input->v[PT_INPUT_DURATION_MS] = stamp (&inlet->flow, inlet->flow.duration, 1e6);
  if (read_durations (&inlet->latency, &record->latency, &latency)) {
    input->estimated |= PT_PERCENTILE_BITS (PT_INPUT_LATENCY_P50);
    row->estimated |= PT_PERCENTILE_BITS (PT_BLOCK_LATENCY_P50);
  }
  pt_histogram_percentiles (latency, &input->v[PT_INPUT_LATENCY_P50]);
  pt_histogram_merge (&row->latency, latency);
  if (read_durations (&inlet->end_to_end, &record->end_to_end, &row->end_to_end))
    row->estimated |= PT_PERCENTILE_BITS (PT_BLOCK_END_TO_END_P50);

  /* The longest of a sample need not be the longest of all. */
  if (inlet->now.sampled && latency) {
    input->estimated |= PT_METRIC_BIT (PT_INPUT_LATENCY_MAX);
    row->estimated |= PT_METRIC_BIT (PT_BLOCK_LATENCY_MAX);
  }
  if (inlet->now.sampled && row->end_to_end)
    row->estimated |= PT_METRIC_BIT (PT_BLOCK_END_TO_END_MAX);
}

static void
connect_inlet (PtMirror *mirror, PtMirrorInlet *inlet)
{
  PtMirrorBlock *block = inlet->now.block, *sender = owner_of (mirror, inlet->now.peer);

  if (!is_current (inlet))
    return;
  if (sender && !(inlet->now.peer->pad.flags & PT_FEED_INTERNAL)) {
    inlet->now.next_output = sender->now.outputs;
    sender->now.outputs = inlet;
  }
  if (!block || inlet->pad.flags & PT_FEED_INTERNAL)
    return;
  inlet->now.next_input = block->now.inputs;
  block->now.inputs = inlet;
  add_input (mirror, inlet);
  if (!inlet->pad.twin)
    add_link (mirror, inlet);
}

/* The sums over one side of a block. */
typedef struct {
  guint pads;
  double per_s, bytes_per_s, nominal_per_s, buffers, bytes;
  guint64 last_ns;
  guint32 latency_us;
  gboolean ended;
} Side;

static Side
sum_side (const PtMirrorBlock *block, gboolean outputs)
{
  Side side = { .ended = TRUE };

  for (const PtMirrorInlet *inlet = outputs ? block->now.outputs : block->now.inputs; inlet;
       inlet = outputs ? inlet->now.next_output : inlet->now.next_input) {
    side.pads++;
    side.per_s += if_measured (inlet, inlet->rate.per_s);
    side.bytes_per_s += if_measured (inlet, inlet->rate.bytes_per_s);
    side.nominal_per_s += inlet->nominal_per_s > 0 ? inlet->nominal_per_s : PT_UNKNOWN;
    side.buffers += inlet->now.buffers;
    side.bytes += inlet->now.bytes;
    side.last_ns = MAX (side.last_ns, inlet->flow.last_ns);
    side.latency_us = MAX (side.latency_us, inlet->now.peer ? inlet->now.peer->latency_us : 0);
    side.ended = side.ended && inlet->eos;
  }
  if (side.pads == 0)
    side.per_s = side.bytes_per_s = side.nominal_per_s = PT_UNKNOWN;
  return side;
}

/* Answers to latency queries add up along the stream. */
static double
reported_latency_ms (const PtMirrorBlock *block, const Side *in, const Side *out)
{
  guint32 before_us = in->pads ? in->latency_us : 1;

  if (block->now.row->roles & PT_ROLE_SINK)
    return in->latency_us ? (in->latency_us - 1) / 1e3 : PT_UNKNOWN;
  return before_us && out->latency_us >= before_us ? (out->latency_us - before_us) / 1e3
                                                   : PT_UNKNOWN;
}

static void
sum_block (PtMirror *mirror, PtMirrorBlock *block)
{
  Side in = sum_side (block, FALSE), out = sum_side (block, TRUE);
  const Side *result =
      out.pads || !(block->now.row->roles & (PT_ROLE_SINK | PT_ROLE_BIN)) ? &out : &in;
  PtBlock *row = block->now.row;

  row->v[PT_BLOCK_IN_PER_S] = in.per_s;
  row->v[PT_BLOCK_IN_BYTES_PER_S] = in.bytes_per_s;
  row->v[PT_BLOCK_OUT_PER_S] = out.per_s;
  row->v[PT_BLOCK_OUT_BYTES_PER_S] = out.bytes_per_s;
  /* A funnel's output interleaves streams, and so is faster than any buffer's duration says. */
  if (in.pads < 2 || !(row->roles & PT_ROLE_MIXER) || out.per_s < 0.9 * in.per_s)
    row->v[PT_BLOCK_NOMINAL_PER_S] = result->nominal_per_s;
  row->v[PT_BLOCK_REPORTED_LATENCY_MS] = reported_latency_ms (block, &in, &out);
  pt_histogram_percentiles (row->latency, &row->v[PT_BLOCK_LATENCY_P50]);
  pt_histogram_percentiles (row->end_to_end, &row->v[PT_BLOCK_END_TO_END_P50]);
  block->now.handled = in.pads ? in.buffers : out.buffers;
  if (mirror->counting) {
    block->buffers += result->buffers;
    block->bytes += result->bytes;
  }
  if (pt_known (result->per_s) || block->buffers > 0) {
    row->v[PT_BLOCK_BUFFERS] = block->buffers;
    row->v[PT_BLOCK_BYTES] = block->bytes;
  }
  if (out.pads ? out.ended : in.pads && in.ended)
    row->roles |= PT_ROLE_EOS;

  guint64 last_ns = MAX (in.last_ns, out.last_ns);

  if (in.pads + out.pads > 0 && in.buffers + out.buffers == 0)
    row->v[PT_BLOCK_SILENT_S] =
        pt_growth (MAX (last_ns ?: block->seen_ns, mirror->measuring_since_ns), mirror->end_ns) /
        1e9;
}

void
pt_mirror_add_flows (PtMirror *mirror)
{
  read_outlets (mirror);
  read_inlets (mirror);
  PT_EACH (PtMirrorInlet, inlet, mirror->tables[PT_FEED_INLETS]) {
    if (inlet->serial)
      connect_inlet (mirror, inlet);
  }
  PT_EACH (PtMirrorBlock, block, mirror->tables[PT_FEED_BLOCKS]) {
    if (block->now.row)
      sum_block (mirror, block);
  }
}
