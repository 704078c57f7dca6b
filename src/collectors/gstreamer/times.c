/* From the accounts to each block's CPU, wait and blocked time. */
#include "collectors/gstreamer/mirror.h"

#define EACH_OF_THREAD(account, owner)                                                             \
  for (PtMirrorAccount * (account) = (owner)->now.accounts; (account);                             \
       (account) = (account)->now.next_of_thread)
#define EACH_OF_BLOCK(account, owner)                                                              \
  for (PtMirrorAccount * (account) = (owner)->now.accounts; (account);                             \
       (account) = (account)->now.next_of_block)

static gboolean
is_worker (const PtMirrorAccount *account)
{
  return account->record.kind >= PT_FEED_WORKER;
}

static double
wall_ns (const PtMirrorAccount *account)
{
  return account->now.times.cpu_ns + account->now.times.off_ns;
}

static void
link_accounts (PtMirror *mirror)
{
  PT_EACH (PtMirrorAccount, account, mirror->tables[PT_FEED_ACCOUNTS]) {
    PtMirrorBlock *block = pt_mirror_find (mirror, PT_FEED_BLOCKS, account->record.block);
    PtMirrorThread *thread = pt_mirror_find (mirror, PT_FEED_THREADS, account->record.thread);

    if (thread) {
      account->now.thread = thread;
      account->now.next_of_thread = thread->now.accounts;
      thread->now.accounts = account;
    }
    if (block && block->now.row) {
      account->now.block = block;
      account->now.next_of_block = block->now.accounts;
      block->now.accounts = account;
    }
  }
}

/* Shares out the time of untimed calls, and takes back the short sleeps that passed for work. */
static void
settle_thread (PtMirrorThread *thread)
{
  PtMirrorTimes weights = thread->now.unowned, untimed = thread->now.untimed;
  double booked_ns = 0;

  EACH_OF_THREAD (account, thread) {
    weights.cpu_ns += account->now.sampled.cpu_ns;
    weights.off_ns += account->now.sampled.off_ns;
    booked_ns += account->now.times.cpu_ns;
  }

  double asleep = booked_ns > 0 ? MIN (thread->now.excess_ns / booked_ns, 1) : 0;

  EACH_OF_THREAD (account, thread) {
    PtMirrorTimes *times = &account->now.times;

    times->off_ns += times->cpu_ns * asleep;
    times->cpu_ns -= times->cpu_ns * asleep;
    if (weights.cpu_ns > 0)
      times->cpu_ns += untimed.cpu_ns * account->now.sampled.cpu_ns / weights.cpu_ns;
    if (weights.off_ns > 0)
      times->off_ns += untimed.off_ns * account->now.sampled.off_ns / weights.off_ns;
  }
}

/* The kernel tells how long a thread waited for a core, but not where. It is preempted where it
 * works, so that comes first; the rest is the delay of waking up, and goes by the time off the CPU.
 */
static void
share_runqueue (const PtMirror *mirror, PtMirrorThread *thread)
{
  double runqueue_ns =
      thread->now.row ? thread->now.row->v[PT_THREAD_RUNQUEUE_PCT] / 100 * mirror->span_ns : 0;
  double cpu_ns = 0, off_ns = 0;

  if (!(runqueue_ns > 0))
    return;
  EACH_OF_THREAD (account, thread)
    cpu_ns += account->now.times.cpu_ns;

  double left_ns = runqueue_ns;

  EACH_OF_THREAD (account, thread) {
    double share_ns = cpu_ns > 0 ? runqueue_ns * account->now.times.cpu_ns / cpu_ns : 0;

    account->now.runqueue_ns = MIN (share_ns, account->now.times.off_ns);
    left_ns -= account->now.runqueue_ns;
    off_ns += account->now.times.off_ns - account->now.runqueue_ns;
  }
  EACH_OF_THREAD (account, thread) {
    if (off_ns > 0)
      account->now.runqueue_ns +=
          (account->now.times.off_ns - account->now.runqueue_ns) * MIN (left_ns / off_ns, 1);
  }
}

/* Waiting for input is idleness, and a wait to enter a queue or a mixer is the upstream block's. */
static gboolean
waits_for_itself (const PtMirrorAccount *account)
{
  guint roles = account->now.block->now.row->roles;

  if (account->record.kind == PT_FEED_CALLED)
    return !(roles & (PT_ROLE_QUEUE | PT_ROLE_MIXER));
  return account->record.kind == PT_FEED_TASK && roles & PT_ROLE_SOURCE && !(roles & PT_ROLE_EOS);
}

static gboolean
is_pushed_by (const PtMirrorInlet *inlet, const PtMirrorThread *thread)
{
  return !inlet->flow.pulled && (inlet->flow.thread == thread->serial || !inlet->flow.thread);
}

/* The part of what @thread brings to a block that comes in by @link. */
static double
share_of_link (const PtMirrorInlet *link, const PtMirrorThread *thread)
{
  double buffers = 0, pads = 0;

  for (const PtMirrorInlet *input = link->now.block->now.inputs; input;
       input = input->now.next_input) {
    if (is_pushed_by (input, thread)) {
      buffers += input->now.buffers;
      pads++;
    }
  }
  return buffers > 0 ? link->now.buffers / buffers : 1 / MAX (pads, 1);
}

/* A block is held up for as long as its thread is in the blocks downstream. */
static double
blocked_ns (PtMirrorAccount *account)
{
  const PtMirrorThread *thread = account->now.thread;

  if (account->now.visited || !thread)
    return account->now.blocked_ns;
  account->now.visited = TRUE;

  double sum_ns = 0;

  for (const PtMirrorInlet *link = account->now.block->now.links; link;
       link = link->now.next_link) {
    if (!is_pushed_by (link, thread))
      continue;
    EACH_OF_BLOCK (called, link->now.block) {
      if (called->now.thread == thread && called->record.kind == PT_FEED_CALLED)
        sum_ns += (wall_ns (called) + blocked_ns (called)) * share_of_link (link, thread);
    }
  }
  account->now.blocked_ns = sum_ns;
  return sum_ns;
}

static void
raise_share (const PtMirror *mirror, double *percent, double ns)
{
  *percent = MAX (*percent, MIN (pt_mirror_percent (mirror, ns), 100));
}

static gboolean
is_guessed (const PtMirror *mirror, const PtMirrorAccount *account)
{
  const PtMirrorThread *thread = account->now.thread;

  return account->now.times.cpu_ns > 0 &&
         (account->record.kind == PT_FEED_PLACED_WORKER ||
          (thread && pt_mirror_percent (mirror, thread->now.untimed.cpu_ns) > 1));
}

static void
add_block_times (PtMirror *mirror, PtMirrorBlock *block)
{
  PtBlock *row = block->now.row;
  double cpu_ns = 0, worker_ns = 0, own_ns = 0, wait_pct = 0, blocked_pct = 0, runqueue_pct = 0;

  EACH_OF_BLOCK (account, block) {
    double waited_ns =
        waits_for_itself (account) ? account->now.times.off_ns - account->now.runqueue_ns : 0;

    cpu_ns += account->now.times.cpu_ns;
    raise_share (mirror, &wait_pct, waited_ns);
    raise_share (mirror, &runqueue_pct, account->now.runqueue_ns);
    if (is_worker (account)) {
      worker_ns += account->now.times.cpu_ns;
    } else {
      own_ns += account->now.times.cpu_ns + waited_ns;
      raise_share (mirror, &blocked_pct, blocked_ns (account));
    }
    if (is_guessed (mirror, account))
      row->estimated |= PT_METRIC_BIT (PT_BLOCK_CPU_PCT);
  }
  if (mirror->counting)
    block->cpu_ns += cpu_ns;
  row->v[PT_BLOCK_CPU_NS] = block->cpu_ns;
  row->v[PT_BLOCK_CPU_PCT] = pt_mirror_percent (mirror, cpu_ns);
  if (worker_ns > 0)
    row->v[PT_BLOCK_WORKER_CPU_PCT] = pt_mirror_percent (mirror, worker_ns);
  if (row->roles & PT_ROLE_BIN)
    return;
  row->v[PT_BLOCK_WAIT_PCT] = wait_pct;
  row->v[PT_BLOCK_BLOCKED_PCT] = blocked_pct;
  row->v[PT_BLOCK_RUNQUEUE_PCT] = runqueue_pct;
  if (block->now.handled > 0)
    row->v[PT_BLOCK_PROC_MS] = own_ns / block->now.handled / 1e6;
}

/* The kernel updates the clocks of running threads only at its tick, so the blocks may be a few
 * milliseconds ahead of the process. */
static void
add_up_to_process (PtMirror *mirror, PtProcess *process)
{
  double total_pct = process->v[PT_PROCESS_CPU_PCT], sum_pct = 0;

  PT_EACH (PtMirrorBlock, block, mirror->tables[PT_FEED_BLOCKS])
    sum_pct += block->now.row ? block->now.row->v[PT_BLOCK_CPU_PCT] : 0;
  if (!pt_known (total_pct)) {
    /* It ended unseen, having used at least what its blocks did. */
    process->v[PT_PROCESS_CPU_NS] += sum_pct / 100 * mirror->span_ns;
    return;
  }
  process->v[PT_PROCESS_UNATTRIBUTED_CPU_PCT] = MAX (total_pct - sum_pct, 0);
  PT_EACH (PtMirrorBlock, block, mirror->tables[PT_FEED_BLOCKS]) {
    if (block->now.row && sum_pct > total_pct) {
      block->now.row->v[PT_BLOCK_CPU_PCT] *= total_pct / sum_pct;
      block->now.row->v[PT_BLOCK_WORKER_CPU_PCT] *= total_pct / sum_pct;
    }
  }
}

void
pt_mirror_add_times (PtMirror *mirror)
{
  PtProcess *process = pt_snapshot_find_process (mirror->snapshot, mirror->pid);

  link_accounts (mirror);
  PT_EACH (PtMirrorThread, thread, mirror->tables[PT_FEED_THREADS]) {
    settle_thread (thread);
    share_runqueue (mirror, thread);
  }
  PT_EACH (PtMirrorBlock, block, mirror->tables[PT_FEED_BLOCKS]) {
    if (block->now.row)
      add_block_times (mirror, block);
  }
  if (process)
    add_up_to_process (mirror, process);
}
