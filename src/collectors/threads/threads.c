#include "collectors/threads/threads.h"

#include "collectors/threads/tasks.h"
#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The kernel's counters and start times lag by up to a clock tick. */
#define TICK_NS 10000000

typedef struct {
  PtCollector collector;
  int pid;
  int stat_fd; /* of the first thread; the process's own file sums over all of them */
  PtProcStat stat;
  PtTasks *tasks;
  gint64 interval_start_us;
  guint64 first_cpu_ns;
  guint64 interval_start_cpu_ns;
  guint64 cpu_ns;
  guint64 exit_cpu_ns;
} Threads;

const PtProcStat *
pt_threads_collector_stat (PtCollector *collector)
{
  Threads *self = (Threads *) collector;
  char line[PT_PROC_STAT_SIZE];

  if (!pt_proc_reread (self->stat_fd, line, sizeof line) ||
      !pt_proc_stat_parse (line, &self->stat)) {
    self->stat.state = 'X';
    self->stat.n_threads = 0;
  }
  return &self->stat;
}

/* Returns FALSE if the process is gone. */
static gboolean
read_process (Threads *self)
{
  guint64 cpu_ns;
  gboolean has_total = pt_tasks_total (self->tasks, &cpu_ns);

  /* The clock goes by pid. If the held file can still be read, it was this process's clock. */
  if (pt_threads_collector_stat (&self->collector)->state == 'X' || !has_total)
    return FALSE;
  self->cpu_ns = MAX (cpu_ns, self->cpu_ns);
  pt_tasks_read (self->tasks, cpu_ns);
  return TRUE;
}

static void
rate_thread (PtThread *row, const PtTask *task, gboolean has_schedstat, double elapsed_ns)
{
  double cpu_ns = (double) (task->now.cpu_ns - task->before.cpu_ns);

  /* More than the interval holds: an older thread that a listing skipped. */
  if (task->before.cpu_ns == 0 && cpu_ns > 1.1 * elapsed_ns + 2 * TICK_NS)
    return;
  row->v[PT_THREAD_CPU_PCT] = MIN (100 * cpu_ns / elapsed_ns, 100);
  if (!has_schedstat)
    return;
  row->v[PT_THREAD_RUNQUEUE_PCT] =
      MIN (100 * (double) (task->now.runqueue_ns - task->before.runqueue_ns) / elapsed_ns, 100);
  row->v[PT_THREAD_WAKEUPS_PER_S] =
      (double) (task->now.runs - task->before.runs) * 1e9 / elapsed_ns;
}

/* An @elapsed_ns of 0 leaves the rates unknown. */
static void
add_rows (Threads *self, PtSnapshot *snapshot, gboolean was_read, double elapsed_ns)
{
  PtProcess *process = pt_snapshot_add_process (snapshot, self->pid, self->stat.name);

  if (pt_proc_stat_has_ended (&self->stat))
    process->state = "ended";
  else if (self->stat.state == 'T' || self->stat.state == 't')
    process->state = "stopped";
  process->v[PT_PROCESS_CPU_NS] = (double) (self->cpu_ns - self->first_cpu_ns);
  if (elapsed_ns > 0 && (was_read || self->exit_cpu_ns > 0))
    process->v[PT_PROCESS_CPU_PCT] =
        100 * (double) (self->cpu_ns - self->interval_start_cpu_ns) / elapsed_ns;
  if (!was_read)
    return;
  process->v[PT_PROCESS_UPTIME_S] = (double) pt_proc_age_ns (self->stat.start_ns) / 1e9;
  if (self->stat.rss_bytes > 0)
    process->v[PT_PROCESS_RSS_BYTES] = (double) self->stat.rss_bytes;

  PT_EACH (PtTask, task, self->tasks->list) {
    PtThread *row = pt_snapshot_add_thread (snapshot, self->pid, task->tid, task->name);

    row->serial = task->serial;
    row->own_tid = task->own_tid;
    row->cpu_clock_ns = task->now.cpu_ns;
    if (elapsed_ns > 0)
      rate_thread (row, task, self->tasks->has_schedstat, elapsed_ns);
  }
}

static void
start_interval (Threads *self, gint64 now_us)
{
  pt_tasks_advance (self->tasks);
  self->interval_start_us = now_us;
  self->interval_start_cpu_ns = self->cpu_ns;
}

static void
collect (PtCollector *collector, PtSnapshot *snapshot)
{
  Threads *self = (Threads *) collector;
  gint64 now_us = g_get_monotonic_time ();
  gboolean was_read = read_process (self);

  if (was_read)
    pt_tasks_read_names (self->tasks);
  else
    self->cpu_ns = MAX (self->cpu_ns, self->exit_cpu_ns);
  add_rows (self, snapshot, was_read, 1e3 * (double) (now_us - self->interval_start_us));
  start_interval (self, now_us);
}

void
pt_threads_collector_peek (PtCollector *collector, PtSnapshot *snapshot)
{
  Threads *self = (Threads *) collector;

  add_rows (self, snapshot, read_process (self), 0);
}

void
pt_threads_collector_set_exit_cpu (PtCollector *collector, guint64 cpu_ns)
{
  ((Threads *) collector)->exit_cpu_ns = cpu_ns;
}

guint32
pt_threads_collector_n_born (PtCollector *collector)
{
  return ((Threads *) collector)->tasks->n_born;
}

static void
free_threads (PtCollector *collector)
{
  Threads *self = (Threads *) collector;

  if (self->stat_fd >= 0)
    close (self->stat_fd);
  g_clear_pointer (&self->tasks, pt_tasks_free);
  g_free (self);
}

static gboolean
open_process (Threads *self, const PtThreadsSettings *settings)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task/%d/stat", self->pid, self->pid);

  self->stat_fd = open (path, O_RDONLY | O_CLOEXEC);
  if (self->stat_fd < 0)
    return FALSE;
  self->tasks =
      pt_tasks_new (self->pid, !settings->without_schedstat && pt_tasks_kernel_has_schedstat ());
  return self->tasks && read_process (self);
}

PtCollector *
pt_threads_collector_new (int pid, const PtThreadsSettings *settings, GError **error)
{
  Threads *self = g_new0 (Threads, 1);

  self->collector = (PtCollector){ collect, free_threads };
  self->pid = pid;
  if (!open_process (self, settings)) {
    const char *remedy = errno == EMFILE                     ? "raise the limit with ulimit -n"
                         : errno == EACCES || errno == EPERM ? "run pipetop as its owner or as root"
                                                             : "it may have ended";

    pt_fail (error, "Cannot read process %d: %s; %s", pid, g_strerror (errno), remedy);
    free_threads (&self->collector);
    return NULL;
  }

  gint64 now_us = g_get_monotonic_time ();
  guint64 interval_so_far_ns = (guint64) (now_us - settings->interval_start_us) * 1000;

  self->first_cpu_ns = settings->from_start ? 0 : self->cpu_ns;
  if (settings->from_start &&
      pt_proc_age_ns (self->stat.start_ns) <= interval_so_far_ns + 2 * TICK_NS)
    self->interval_start_us = settings->interval_start_us;
  else
    start_interval (self, now_us);
  return &self->collector;
}
