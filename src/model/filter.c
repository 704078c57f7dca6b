#include "model/filter.h"

gboolean
pt_filter_matches (const GRegex *filter, const char *name)
{
  return !filter || g_regex_match (filter, name, 0, NULL);
}

static void
append_all (GArray *to, const GArray *from)
{
  g_array_append_vals (to, from->data, from->len);
}

static void
share_block (PtSnapshot *snapshot, const PtBlock *block)
{
  PtBlock *copy = pt_snapshot_add_block (snapshot, block->pid, block->id, NULL, NULL);
  GArray *owned[] = { block->latency, block->end_to_end, block->inputs, block->properties,
                      block->tids };

  *copy = *block;
  for (guint i = 0; i < G_N_ELEMENTS (owned); i++) {
    if (owned[i])
      g_array_ref (owned[i]);
  }
}

PtSnapshot *
pt_filter_snapshot (const PtSnapshot *snapshot, const GRegex *filter)
{
  if (!filter)
    return pt_snapshot_ref (snapshot);

  PtSnapshot *kept = pt_snapshot_new ();

  kept->time_s = snapshot->time_s;
  kept->interval_s = snapshot->interval_s;
  kept->unix_time_s = snapshot->unix_time_s;
  kept->monitor_cpu_pct = snapshot->monitor_cpu_pct;
  kept->partial = snapshot->partial;
  append_all (kept->processes, snapshot->processes);
  append_all (kept->findings, snapshot->findings);
  append_all (kept->events, snapshot->events);
  append_all (kept->devices, snapshot->devices);
  PT_EACH (PtThread, thread, snapshot->threads) {
    if (pt_filter_matches (filter, thread->name))
      g_array_append_val (kept->threads, *thread);
  }
  PT_EACH (PtBlock, block, snapshot->blocks) {
    if (pt_filter_matches (filter, block->name))
      share_block (kept, block);
  }
  PT_EACH (PtLink, link, snapshot->links) {
    if (pt_snapshot_find_block (kept, link->from) && pt_snapshot_find_block (kept, link->to))
      g_array_append_val (kept->links, *link);
  }
  return kept;
}

static void
forget (double *values, const PtMetric *metrics, guint n_metrics)
{
  for (guint i = 0; i < n_metrics; i++) {
    if (metrics[i].merge != PT_MERGE_LAST)
      values[i] = PT_UNKNOWN;
  }
}

void
pt_filter_forget_rates (PtSnapshot *snapshot)
{
  PT_EACH (PtProcess, process, snapshot->processes)
    forget (process->v, pt_process_metrics, PT_N_PROCESS_METRICS);
  PT_EACH (PtThread, thread, snapshot->threads)
    forget (thread->v, pt_thread_metrics, PT_N_THREAD_METRICS);
  PT_EACH (PtBlock, block, snapshot->blocks) {
    forget (block->v, pt_block_metrics, PT_N_BLOCK_METRICS);
    g_clear_pointer (&block->latency, g_array_unref);
    g_clear_pointer (&block->end_to_end, g_array_unref);
    PT_EACH (PtInput, input, block->inputs)
      forget (input->v, pt_input_metrics, PT_N_INPUT_METRICS);
  }
  PT_EACH (PtLink, link, snapshot->links)
    forget (link->v, pt_link_metrics, PT_N_LINK_METRICS);
  PT_EACH (PtDevice, device, snapshot->devices)
    device->v[PT_DEVICE_LOAD_PCT] = PT_UNKNOWN;
}
