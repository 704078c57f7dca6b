#include "collectors/log/rows.h"

/* A row leaves once the log has said nothing of it for this long, unless it is known to play. */
#define FORGET_S 30

typedef struct {
  PtSnapshot *snapshot;
  PtLogRun *run;
  double start_s;
  double end_s;
} Interval;

/* A pad's figures from the best tracer that has any, or the sum over several pads. */
typedef struct {
  PtRate rate;
  double total;
  double total_bytes;
  double last_s;
  gboolean total_is_short; /* that tracer misses the first buffers, or the last */
  guint n_pads;
} Flow;

static PtBlockId
id_of (const PtLogRun *run, const PtLogElement *element)
{
  GArray *ids = run->totals->block_ids;

  if (element->number >= ids->len)
    g_array_set_size (ids, element->number + 1);

  PtBlockId *id = &g_array_index (ids, PtBlockId, element->number);

  if (*id == PT_NO_BLOCK)
    *id = pt_block_id_new ();
  return *id;
}

static gboolean
is_recent (const Interval *interval, double last_s)
{
  return last_s >= interval->start_s - FORGET_S;
}

static gboolean
is_shown (const Interval *interval, const PtLogElement *element)
{
  if (element->roles & PT_ROLE_BIN || !pt_known (element->last_s))
    return FALSE;
  if (g_strcmp0 (element->state, "NULL") == 0)
    return element->last_s >= interval->start_s;
  return is_recent (interval, element->last_s) || element->state;
}

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (int) ((*(PtLogElement *const *) a)->number - (*(PtLogElement *const *) b)->number);
}

static void
retire_silent_rows (const Interval *interval)
{
  GPtrArray *elements = interval->run->active_elements, *threads = interval->run->active_threads;
  int n_elements = 0, n_threads = 0;

  for (guint i = 0; i < elements->len; i++) {
    PtLogElement *element = elements->pdata[i];

    element->is_active = is_shown (interval, element);
    if (element->is_active)
      elements->pdata[n_elements++] = element;
  }
  for (guint i = 0; i < threads->len; i++) {
    PtLogThread *thread = threads->pdata[i];

    thread->is_active = is_recent (interval, thread->last_s);
    if (thread->is_active)
      threads->pdata[n_threads++] = thread;
  }
  g_ptr_array_set_size (elements, n_elements);
  g_ptr_array_sort (elements, compare_numbers);
  g_ptr_array_set_size (threads, n_threads);
}

static Flow
close_pad (const Interval *interval, PtLogPad *pad)
{
  Flow flow = { .rate = { pt_log_periodic_close (&pad->frames, interval->end_s),
                          pt_log_periodic_close (&pad->bits, interval->end_s) / 8,
                          .gap_ms = PT_UNKNOWN, .jitter_ms = PT_UNKNOWN },
                .last_s = PT_UNKNOWN,
                .total_is_short = TRUE,
                .n_pads = pad->frames.seen || pad->bits.seen };

  flow.total = pt_log_periodic_estimate_total (&pad->frames, pad->element->last_s);
  flow.total_bytes = round (pt_log_periodic_estimate_total (&pad->bits, pad->element->last_s) / 8);
  for (int kind = PT_LOG_N_COUNTERS - 1; kind >= 0; kind--) {
    PtLogArrivals *arrivals = &pad->arrivals[kind];
    PtRate rate = pt_log_arrivals_close (arrivals, interval->start_s, interval->end_s);

    if (arrivals->seen.count == 0)
      continue;
    flow.total_is_short = kind == PT_LOG_BY_SCHEDULE;
    if (flow.total_is_short)
      rate.bytes_per_s = flow.rate.bytes_per_s;
    else
      flow.total_bytes = arrivals->seen.bytes;
    flow.rate = rate;
    flow.total = arrivals->seen.count;
    flow.last_s = arrivals->seen.last_s;
    flow.n_pads = 1;
  }
  return flow;
}

static void
add_flow (Flow *sum, const Flow *flow)
{
  sum->rate.per_s += flow->rate.per_s;
  sum->rate.bytes_per_s += flow->rate.bytes_per_s;
  sum->total += flow->total;
  sum->total_bytes += flow->total_bytes;
  sum->total_is_short |= flow->total_is_short;
  sum->n_pads++;
}

static void
add_input (const Interval *interval, PtBlock *block, const PtLogPad *pad, const Flow *flow)
{
  PtSnapshot *snapshot = interval->snapshot;
  PtInput *input = pt_block_add_input (snapshot, block, pad->name);
  const PtLogPad *peer = pad->peer;

  input->v[PT_INPUT_PER_S] = flow->rate.per_s;
  input->v[PT_INPUT_BYTES_PER_S] = flow->rate.bytes_per_s;
  input->v[PT_INPUT_GAP_MS] = flow->rate.gap_ms;
  input->v[PT_INPUT_JITTER_MS] = flow->rate.jitter_ms;
  input->v[PT_INPUT_PTS_S] = pad->pts_ms / 1e3;
  input->v[PT_INPUT_DTS_S] = pad->dts_ms / 1e3;
  input->v[PT_INPUT_DURATION_MS] = pad->last_duration_ms;
  if (!peer || !peer->element->is_active)
    return;

  PtLink *link = pt_snapshot_add_link (snapshot, id_of (interval->run, peer->element), block->id);

  link->from_pad = pt_snapshot_text (snapshot, peer->name);
  link->to_pad = input->pad;
  link->v[PT_LINK_PER_S] = flow->rate.per_s;
  link->v[PT_LINK_BYTES_PER_S] = flow->rate.bytes_per_s;
}

static void
set_rates (const Interval *interval, PtBlock *block, const PtLogElement *element)
{
  Flow in = { 0 }, out = { 0 };
  double nominal_per_s = 0, last_s = PT_UNKNOWN;

  for (guint i = 0; i < element->pads->len; i++) {
    PtLogPad *pad = element->pads->pdata[i];
    Flow flow = close_pad (interval, pad);
    double duration_ms = pt_log_mean_close (&pad->duration_ms);

    if (!flow.n_pads)
      continue;
    add_flow (pad->is_input ? &in : &out, &flow);
    last_s = fmax (last_s, flow.last_s);
    if (pad->is_input)
      add_input (interval, block, pad, &flow);
    else
      nominal_per_s += duration_ms > 0 ? 1e3 / duration_ms : PT_UNKNOWN;
  }
  if (in.n_pads) {
    block->v[PT_BLOCK_IN_PER_S] = in.rate.per_s;
    block->v[PT_BLOCK_IN_BYTES_PER_S] = in.rate.bytes_per_s;
  }
  if (out.n_pads) {
    block->v[PT_BLOCK_OUT_PER_S] = out.rate.per_s;
    block->v[PT_BLOCK_OUT_BYTES_PER_S] = out.rate.bytes_per_s;
    block->v[PT_BLOCK_NOMINAL_PER_S] = nominal_per_s;
  }

  const Flow *counted = out.n_pads ? &out : &in;

  if (counted->n_pads) {
    block->v[PT_BLOCK_BUFFERS] = counted->total;
    block->v[PT_BLOCK_BYTES] = counted->total_bytes;
    if (counted->total_is_short)
      block->estimated |= PT_METRIC_BIT (PT_BLOCK_BUFFERS) | PT_METRIC_BIT (PT_BLOCK_BYTES);
  }
  if (last_s < interval->start_s)
    block->v[PT_BLOCK_SILENT_S] = interval->end_s - last_s;
}

static double
mean_of (const PtHistogram *histogram)
{
  double sum = 0, count = 0;

  PT_EACH (PtBucket, bucket, histogram) {
    sum += bucket->mean_ms * bucket->count;
    count += bucket->count;
  }
  return count > 0 ? sum / count : PT_UNKNOWN;
}

/* The time since the latest input is the latency only of an element that holds no buffers. That of
 * a queue is neither its latency nor its work. */
static void
set_times (PtBlock *block, PtLogElement *element)
{
  g_autoptr (GArray) processing = g_steal_pointer (&element->processing);
  gboolean is_queue = element->roles & PT_ROLE_QUEUE ||
                      (!element->type && g_str_has_prefix (element->name, "queue"));

  block->latency = g_steal_pointer (&element->latency);
  block->end_to_end = g_steal_pointer (&element->end_to_end);
  if (processing && !is_queue) {
    block->v[PT_BLOCK_PROC_MS] = mean_of (processing);
    if (!element->has_latency) {
      block->latency = g_steal_pointer (&processing);
      block->estimated |= PT_PERCENTILE_BITS (PT_BLOCK_LATENCY_P50);
    }
  }
  if (block->end_to_end && element->end_to_end_is_at_output)
    block->estimated |= PT_PERCENTILE_BITS (PT_BLOCK_END_TO_END_P50);
  pt_histogram_percentiles (block->latency, &block->v[PT_BLOCK_LATENCY_P50]);
  pt_histogram_percentiles (block->end_to_end, &block->v[PT_BLOCK_END_TO_END_P50]);
  block->v[PT_BLOCK_REPORTED_LATENCY_MS] = element->reported_latency_ms;
}

static void
set_queue (PtBlock *block, PtLogElement *element)
{
  static const struct {
    PtBlockMetric level, limit;
  } metrics[PT_LOG_N_QUEUE_LEVELS] = {
    [PT_LOG_QUEUE_FILL_PCT] = { PT_BLOCK_QUEUE_FILL_PCT, PT_BLOCK_QUEUE_FILL_PCT },
    [PT_LOG_QUEUE_BUFFERS] = { PT_BLOCK_QUEUE_BUFFERS, PT_BLOCK_QUEUE_MAX_BUFFERS },
    [PT_LOG_QUEUE_BYTES] = { PT_BLOCK_QUEUE_BYTES, PT_BLOCK_QUEUE_MAX_BYTES },
    [PT_LOG_QUEUE_TIME_MS] = { PT_BLOCK_QUEUE_TIME_MS, PT_BLOCK_QUEUE_MAX_TIME_MS },
  };

  for (guint i = 0; i < PT_LOG_N_QUEUE_LEVELS; i++) {
    block->v[metrics[i].level] = pt_log_mean_close (&element->levels[i]);
    if (element->limits[i] > 0)
      block->v[metrics[i].limit] = element->limits[i];
  }
}

static void
add_block (const Interval *interval, PtLogElement *element)
{
  PtSnapshot *snapshot = interval->snapshot;
  PtBlock *block =
      pt_snapshot_add_block (snapshot, interval->run->pid, id_of (interval->run, element),
                             element->name, element->type ? element->type : "");

  block->roles = element->roles;
  block->state = element->state;
  block->error = pt_snapshot_text (snapshot, element->error);
  set_rates (interval, block, element);
  set_times (block, element);
  set_queue (block, element);
  block->v[PT_BLOCK_DROPPED_PER_S] =
      pt_log_counter_close (&element->dropped, interval->start_s, interval->end_s);
  if (element->dropped.seen)
    block->v[PT_BLOCK_DROPPED] = element->dropped.total;
}

/* Most tracers give no links to order by: sources go first, sinks last, and the rest as met. */
static void
add_blocks (const Interval *interval)
{
  static const guint roles[] = { PT_ROLE_SOURCE, 0, PT_ROLE_SINK, PT_ROLE_SOURCE | PT_ROLE_SINK };
  const GPtrArray *elements = interval->run->active_elements;

  for (guint pass = 0; pass < G_N_ELEMENTS (roles); pass++) {
    for (guint i = 0; i < elements->len; i++) {
      PtLogElement *element = elements->pdata[i];

      if ((element->roles & (PT_ROLE_SOURCE | PT_ROLE_SINK)) == roles[pass])
        add_block (interval, element);
    }
  }
}

static void
add_thread (const Interval *interval, PtLogThread *thread)
{
  PtLogRun *run = interval->run;
  double cpu_pct =
      thread->cpu_pct.seen
          ? pt_log_periodic_close (&thread->cpu_pct, interval->end_s)
          : pt_log_counter_close (&thread->cpu_ns, interval->start_s, interval->end_s) / 1e7;

  if (!thread->tid) {
    thread->tid = ++run->totals->n_unnumbered_threads;
    run->has_unnumbered_threads = TRUE;
  }

  PtThread *row = pt_snapshot_add_thread (interval->snapshot, run->pid, thread->tid, thread->name);

  row->v[PT_THREAD_CPU_PCT] = cpu_pct;
  if (thread->driver && thread->driver->is_active) {
    row->role = PT_THREAD_STREAMING;
    row->block = id_of (run, thread->driver);
  }
}

static void
add_devices (const Interval *interval)
{
  for (guint i = 0; i < interval->run->devices->len; i++) {
    PtLogDevice *device = interval->run->devices->pdata[i];
    double load_pct = pt_log_periodic_close (&device->load_pct, interval->end_s);
    PtDevice *row = NULL;

    /* Each process of a log reports the same cores. */
    PT_EACH (PtDevice, other, interval->snapshot->devices) {
      if (g_str_equal (other->name, device->name))
        row = other;
    }
    if (!row)
      row = pt_snapshot_add_device (interval->snapshot, device->kind, device->name);
    if (pt_known (load_pct))
      row->v[PT_DEVICE_LOAD_PCT] = load_pct;
  }
}

void
pt_log_rows_add (PtSnapshot *snapshot, PtLogRun *run, const char *name)
{
  Interval interval = { snapshot, run, snapshot->time_s - snapshot->interval_s, snapshot->time_s };

  retire_silent_rows (&interval);
  add_blocks (&interval);
  for (guint i = 0; i < run->active_threads->len; i++) {
    PtLogThread *thread = run->active_threads->pdata[i];

    if (thread->cpu_ns.seen || thread->cpu_pct.seen)
      add_thread (&interval, thread);
  }
  add_devices (&interval);

  PtProcess *process = pt_snapshot_add_process (snapshot, run->pid, name);

  process->kind = PT_KIND_GSTREAMER;
  process->traced = TRUE;
  process->note =
      run->has_unnumbered_threads
          ? "A log has no CPU by element, and this one no thread ids: its threads are numbered"
          : "A log has no CPU by element; pipetop -- COMMAND measures it";
  process->v[PT_PROCESS_CPU_PCT] =
      pt_log_counter_close (&run->cpu_ns, interval.start_s, interval.end_s) / 1e7;
  if (run->cpu_ns.seen)
    process->v[PT_PROCESS_CPU_NS] = run->cpu_ns.total;
}
