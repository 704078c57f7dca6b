#include "collectors/gnuradio/rows.h"

#include "collectors/gnuradio/threads.h"

/* Parts of the mangled class names of blocks that run at a device's sample clock. Block names do
 * not tell: SoapySDR's are "source" and "sink". */
static const char *const hardware_classes[] = {
  "N2gr5audio",   "N2gr3uhd",         "N2gr5soapy",   "N2gr3iio",     "N2gr9video_sdl",
  "N2gr7limesdr", "N2gr3m2k",         "N2gr7funcube", "N2gr7bladeRF", "N2gr8sdrplay3",
  "rtl_source_c", "rtl_tcp_source_c", "hackrf_s",     "bladerf_s",    "airspy",
  "soapy_s",      "sdrplay_source",   "miri_source",  "xtrx_s",       "freesrp_s",
  "rfspace_s",    "redpitaya_s",
};

static gboolean
is_hardware (const PtGrBlock *block)
{
  for (gsize i = 0; i < G_N_ELEMENTS (hardware_classes); i++) {
    if (strstr (block->class_name, hardware_classes[i]))
      return TRUE;
  }
  return FALSE;
}

static guint
roles_of (const PtGrBlock *block)
{
  guint roles = block->done ? PT_ROLE_EOS : 0;

  if (block->n_outputs && !block->n_inputs)
    roles |= PT_ROLE_SOURCE | (is_hardware (block) ? PT_ROLE_PACER | PT_ROLE_LIVE : 0);
  if (block->n_inputs && !block->n_outputs)
    roles |= PT_ROLE_SINK | (is_hardware (block) ? PT_ROLE_PACER : 0);
  if (block->n_inputs > 1)
    roles |= PT_ROLE_MIXER;
  if (strstr (block->type, "throttle"))
    roles |= PT_ROLE_PACER;
  return roles;
}

static const char *
port_name (PtSnapshot *snapshot, guint port)
{
  static const char *const first[] = { "0", "1", "2", "3" };

  return port < G_N_ELEMENTS (first) ? first[port] : pt_snapshot_printf (snapshot, "%u", port);
}

static double
waiting_items (const PtGrInput *input)
{
  return input->from && input->waiting >= 0 ? (double) input->waiting : PT_UNKNOWN;
}

static double
fill_pct (const PtGrInput *input)
{
  return 100 * waiting_items (input) / MAX (input->port.capacity, 1);
}

static double
delay_ms (const PtGrTrack *track, guint port)
{
  double per_s = track->inputs[port].per_s;

  return per_s > 0 ? 1000 * waiting_items (&track->block->inputs[port]) / per_s : PT_UNKNOWN;
}

/* The sums over one side of a block. A rate is unknown if that of any port is. */
typedef struct {
  double per_s;
  double bytes_per_s;
  double items;
  double bytes;
  gboolean estimated;
} Flow;

static void
add_port (Flow *flow, const PtGrPort *port, const PtGrMeter *meter)
{
  flow->per_s += meter->per_s;
  flow->bytes_per_s += meter->per_s * port->item_size;
  flow->items += meter->moved;
  flow->bytes += (double) meter->moved * port->item_size;
  flow->estimated |= meter->estimated;
}

static void
set_flow (PtBlock *row, const Flow *flow, PtBlockMetric per_s, PtBlockMetric bytes_per_s)
{
  row->v[per_s] = flow->per_s;
  row->v[bytes_per_s] = flow->bytes_per_s;
  if (flow->estimated)
    row->estimated |= PT_METRIC_BIT (per_s) | PT_METRIC_BIT (bytes_per_s);
}

static void
set_rates (PtBlock *row, PtGrTrack *track)
{
  const PtGrBlock *block = track->block;
  Flow in = { 0 }, out = { 0 };

  for (guint i = 0; i < block->n_inputs; i++)
    add_port (&in, &block->inputs[i].port, &track->inputs[i]);
  for (guint i = 0; i < block->n_outputs; i++)
    add_port (&out, &block->outputs[i], &track->outputs[i]);
  if (block->n_inputs)
    set_flow (row, &in, PT_BLOCK_IN_PER_S, PT_BLOCK_IN_BYTES_PER_S);
  if (block->n_outputs)
    set_flow (row, &out, PT_BLOCK_OUT_PER_S, PT_BLOCK_OUT_BYTES_PER_S);
  if (block->n_inputs || block->n_outputs) {
    row->v[PT_BLOCK_BUFFERS] = track->total_items += block->n_outputs ? out.items : in.items;
    row->v[PT_BLOCK_BYTES] = track->total_bytes += block->n_outputs ? out.bytes : in.bytes;
  }
  row->v[PT_BLOCK_SILENT_S] = track->silent_s;
}

/* One sample an interval gives a median, and no percentile above it. */
static void
set_delay (PtBlock *row, PtBlockMetric p50, PtHistogram **histogram, double ms)
{
  if (!pt_known (ms))
    return;
  row->v[p50] = ms;
  row->estimated |= PT_PERCENTILE_BITS (p50);
  pt_histogram_add (histogram, ms, 1);
}

static void
set_queue (PtBlock *row, const PtGrTrack *track)
{
  for (guint i = 0; i < track->block->n_inputs; i++) {
    const PtGrInput *input = &track->block->inputs[i];

    if (!pt_known (fill_pct (input)) || fill_pct (input) <= row->v[PT_BLOCK_QUEUE_FILL_PCT])
      continue;
    row->v[PT_BLOCK_QUEUE_FILL_PCT] = fill_pct (input);
    row->v[PT_BLOCK_QUEUE_BUFFERS] = waiting_items (input);
    row->v[PT_BLOCK_QUEUE_BYTES] = waiting_items (input) * input->port.item_size;
    row->v[PT_BLOCK_QUEUE_TIME_MS] = delay_ms (track, i);
    row->v[PT_BLOCK_QUEUE_MAX_BUFFERS] = input->port.capacity;
    row->v[PT_BLOCK_QUEUE_MAX_BYTES] = (double) input->port.capacity * input->port.item_size;
  }
  if (pt_known (row->v[PT_BLOCK_QUEUE_TIME_MS]))
    row->estimated |= PT_METRIC_BIT (PT_BLOCK_QUEUE_TIME_MS);
  set_delay (row, PT_BLOCK_LATENCY_P50, &row->latency, row->v[PT_BLOCK_QUEUE_TIME_MS]);
}

static void
add_inputs (PtSnapshot *snapshot, PtBlock *row, const PtGrTrack *track)
{
  for (guint i = 0; i < track->block->n_inputs; i++) {
    PtInput *input = pt_block_add_input (snapshot, row, port_name (snapshot, i));

    input->v[PT_INPUT_PER_S] = track->inputs[i].per_s;
    input->v[PT_INPUT_BYTES_PER_S] =
        track->inputs[i].per_s * track->block->inputs[i].port.item_size;
    input->v[PT_INPUT_LATENCY_P50] = delay_ms (track, i);
    if (pt_known (input->v[PT_INPUT_LATENCY_P50]))
      input->estimated = PT_METRIC_BIT (PT_INPUT_LATENCY_P50);
    if (track->inputs[i].estimated)
      input->estimated |= PT_METRIC_BIT (PT_INPUT_PER_S) | PT_METRIC_BIT (PT_INPUT_BYTES_PER_S);
  }
}

static void
add_block (PtSnapshot *snapshot, int pid, PtGrTrack *track)
{
  const PtGrBlock *block = track->block;

  if (track->id == PT_NO_BLOCK)
    track->id = pt_block_id_new ();

  /* Some types are spelled as C++ templates: "fir_filter_blk<IN_T,OUT_T,TAP_T>". */
  g_autofree char *type = g_strndup (block->type, strcspn (block->type, "<"));
  PtBlock *row = pt_snapshot_add_block (snapshot, pid, track->id,
                                        *block->alias ? block->alias : block->symbol_name, type);

  row->roles = roles_of (block);
  if (track->thread)
    pt_gr_thread_assign (track->thread, PT_THREAD_STREAMING, row);
  if (*block->alias)
    pt_block_add_property (snapshot, row, "symbol_name", block->symbol_name);
  set_rates (row, track);
  set_queue (row, track);
  add_inputs (snapshot, row, track);

  gboolean moves = row->v[PT_BLOCK_IN_PER_S] > 0 || row->v[PT_BLOCK_OUT_PER_S] > 0;

  row->state = track->thread || (moves && !block->done) ? "PLAYING" : "PAUSED";
}

static PtLink *
add_link (PtSnapshot *snapshot, const PtGrTrack *from, const PtGrTrack *to)
{
  return from->shown && to->shown ? pt_snapshot_add_link (snapshot, from->id, to->id) : NULL;
}

static void
add_stream_links (PtSnapshot *snapshot, const PtGrScan *scan, const GPtrArray *tracks,
                  const PtGrTrack *track)
{
  for (guint i = 0; i < track->block->n_inputs; i++) {
    const PtGrInput *input = &track->block->inputs[i];
    PtLink *link =
        input->from ? add_link (snapshot, pt_gr_track_of (tracks, scan, input->from), track) : NULL;

    if (!link)
      continue;
    link->from_pad = port_name (snapshot, input->from_port);
    link->to_pad = port_name (snapshot, i);
    link->v[PT_LINK_PER_S] = track->inputs[i].per_s;
    link->v[PT_LINK_BYTES_PER_S] = track->inputs[i].per_s * input->port.item_size;
    link->v[PT_LINK_FILL_PCT] = fill_pct (input);
    link->v[PT_LINK_ITEMS] = waiting_items (input);
    link->v[PT_LINK_MAX_ITEMS] = input->port.capacity;
    link->v[PT_LINK_DELAY_MS] = delay_ms (track, i);
  }
}

static void
add_message_link (PtSnapshot *snapshot, const PtGrMessageLink *message, const PtGrTrack *from,
                  const PtGrTrack *to)
{
  PtLink *link = add_link (snapshot, from, to);

  if (!link)
    return;
  link->message = TRUE;
  link->from_pad = pt_snapshot_text (snapshot, message->from_port);
  link->to_pad = pt_snapshot_text (snapshot, message->to_port);
  if (message->waiting < 0)
    return;
  link->v[PT_LINK_ITEMS] = message->waiting;
  if (!to->block->n_inputs) {
    double *queued = &pt_snapshot_find_block (snapshot, to->id)->v[PT_BLOCK_QUEUE_BUFFERS];

    *queued = fmax (*queued, message->waiting);
  }
}

/* For each block, the longest sum of buffer delays from a source; unknown if one on the way is.
 * A stack stands in for recursion, since a chain may be thousands of blocks long. */
static double *
sum_delays (const PtGrScan *scan, const GPtrArray *tracks)
{
  const PtGrBlock *first = (const PtGrBlock *) scan->blocks->data;
  double *sums_ms = g_new0 (double, tracks->len);
  g_autofree guint *n_inputs_done = g_new0 (guint, tracks->len);
  g_autofree gboolean *met = g_new0 (gboolean, tracks->len);
  g_autofree guint *stack = g_new (guint, tracks->len);

  for (guint start = 0; start < tracks->len; start++) {
    guint depth = 0;

    if (!met[start]) {
      met[start] = TRUE;
      stack[depth++] = start;
    }
    while (depth) {
      guint at = stack[depth - 1], port = n_inputs_done[at];
      const PtGrBlock *from = port < first[at].n_inputs ? first[at].inputs[port].from : NULL;

      if (port == first[at].n_inputs) {
        depth--;
      } else if (from && !met[from - first]) {
        met[from - first] = TRUE;
        stack[depth++] = from - first;
      } else {
        double ms = from ? sums_ms[from - first] + delay_ms (tracks->pdata[at], port) : PT_UNKNOWN;

        if (!pt_known (ms) || ms > sums_ms[at])
          sums_ms[at] = ms;
        n_inputs_done[at]++;
      }
    }
  }
  return sums_ms;
}

static void
finish_block (PtBlock *row, PtGrTrack *track, double interval_s, double from_source_ms)
{
  double per_s = row->v[track->block->n_inputs ? PT_BLOCK_IN_PER_S : PT_BLOCK_OUT_PER_S];
  double cpu_ns_per_s = row->v[PT_BLOCK_CPU_PCT] * 1e7;

  if (pt_known (cpu_ns_per_s))
    track->total_cpu_ns += round (cpu_ns_per_s * interval_s);
  if (pt_known (cpu_ns_per_s) || track->total_cpu_ns > 0)
    row->v[PT_BLOCK_CPU_NS] = track->total_cpu_ns;
  if (per_s > 0 && !track->restarted)
    row->v[PT_BLOCK_CPU_PER_ITEM_NS] = cpu_ns_per_s / per_s;
  if (row->roles & PT_ROLE_SINK)
    set_delay (row, PT_BLOCK_END_TO_END_P50, &row->end_to_end, from_source_ms);
}

void
pt_gr_rows_add (PtSnapshot *snapshot, int pid, const PtGrScan *scan, const GPtrArray *tracks)
{
  g_autofree double *from_source_ms = sum_delays (scan, tracks);

  for (guint i = 0; i < tracks->len; i++) {
    if (((PtGrTrack *) tracks->pdata[i])->shown)
      add_block (snapshot, pid, tracks->pdata[i]);
  }
  pt_gr_threads_mark_runtime (snapshot, pid);
  pt_gr_threads_assign_workers (snapshot, pid);
  for (guint i = 0; i < tracks->len; i++) {
    PtGrTrack *track = tracks->pdata[i];

    if (!track->shown)
      continue;
    finish_block (pt_snapshot_find_block (snapshot, track->id), track, snapshot->interval_s,
                  from_source_ms[i]);
    add_stream_links (snapshot, scan, tracks, track);
  }
  PT_EACH (PtGrMessageLink, link, scan->message_links) {
    add_message_link (snapshot, link, pt_gr_track_of (tracks, scan, link->from),
                      pt_gr_track_of (tracks, scan, link->to));
  }
}
