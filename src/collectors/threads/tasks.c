#include "collectors/threads/tasks.h"

#include "model/snapshot.h"
#include "target/descriptors.h"
#include "target/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Descriptors that are left for everything else. */
#define SPARE_FDS 64
/* A thread that has not run for this many intervals is resting. */
#define REST_INTERVALS 2
/* Fewer resting threads than this are cheaper to read than to prove at rest. */
#define FEW_RESTING 32
/* Names re-read in each interval, of threads that ran and again of those that did not. */
#define NAMES_PER_INTERVAL 16

static gboolean
parse_schedstat (const char *text, PtTaskCounters *counters)
{
  char *at;

  counters->cpu_ns = strtoull (text, &at, 10);
  counters->runqueue_ns = strtoull (at, &at, 10);
  counters->runs = strtoull (at, &at, 10);
  return *at == '\n';
}

gboolean
pt_tasks_kernel_has_schedstat (void)
{
  char text[80];
  PtTaskCounters own;

  /* Some kernels have the file and leave it at zero. */
  return pt_proc_read (AT_FDCWD, text, sizeof text, "/proc/self/schedstat") &&
         parse_schedstat (text, &own) && own.runs > 0;
}

PtTasks *
pt_tasks_new (int pid, gboolean use_schedstat)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task", pid);
  int fd_limit = pt_descriptors_raise ();
  int dir_fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  clockid_t clock;

  if (dir_fd < 0)
    return NULL;
  if (clock_getcpuclockid (pid, &clock) != 0) {
    close (dir_fd);
    errno = ESRCH;
    return NULL;
  }

  PtTasks *tasks = g_new0 (PtTasks, 1);
  char status[8192];
  const char *ids = pt_proc_read (dir_fd, status, sizeof status, "%d/status", pid)
                        ? strstr (status, "\nNSpid:\t")
                        : NULL;

  tasks->list = g_array_new (FALSE, FALSE, sizeof (PtTask));
  tasks->has_schedstat = use_schedstat;
  tasks->pid = pid;
  tasks->dir_fd = dir_fd;
  tasks->fd_ceiling = fd_limit - SPARE_FDS;
  tasks->clock = clock;
  tasks->nested = ids && *strpbrk (strchr (ids, '\t') + 1, "\t\n") == '\t';
  return tasks;
}

void
pt_tasks_free (PtTasks *tasks)
{
  PT_EACH (PtTask, task, tasks->list) {
    if (task->fd >= 0)
      close (task->fd);
  }
  close (tasks->dir_fd);
  g_array_unref (tasks->list);
  g_free (tasks);
}

gboolean
pt_tasks_total (const PtTasks *tasks, guint64 *cpu_ns)
{
  struct timespec time;

  if (clock_gettime (tasks->clock, &time) != 0)
    return FALSE;
  *cpu_ns = (guint64) time.tv_sec * 1000000000 + time.tv_nsec;
  return TRUE;
}

static void
read_counters (const PtTasks *tasks, PtTask *task)
{
  char text[PT_PROC_STAT_SIZE], path[32];
  PtTaskCounters counters = { 0 };
  PtProcStat stat;

  if (task->fd < 0) {
    g_snprintf (path, sizeof path, "%d/%s", task->tid, tasks->has_schedstat ? "schedstat" : "stat");
    task->fd = openat (tasks->dir_fd, path, O_RDONLY | O_CLOEXEC);
  }
  task->gone = task->fd < 0 || !pt_proc_reread (task->fd, text, sizeof text) ||
               !(tasks->has_schedstat ? parse_schedstat (text, &counters)
                                      : pt_proc_stat_parse (text, &stat));
  if (!task->gone && !tasks->has_schedstat)
    counters.cpu_ns = stat.cpu_ns;
  /* A clock that went back is another thread's, under the same tid. */
  task->gone |= counters.cpu_ns < task->now.cpu_ns;
  if (!task->gone)
    task->now = counters;
  if (task->fd >= 0 && (task->gone || task->fd >= tasks->fd_ceiling)) {
    close (task->fd);
    task->fd = -1;
  }
}

static void
read_name (const PtTasks *tasks, PtTask *task)
{
  char text[sizeof task->name + 1];

  if (pt_proc_read (tasks->dir_fd, text, sizeof text, "%d/comm", task->tid) && text[0])
    g_strlcpy (task->name, text, strlen (text)); /* without its newline */
}

static gboolean
is_resting (const PtTask *task)
{
  return task->rest >= REST_INTERVALS;
}

static gboolean
has_run (const PtTask *task)
{
  return task->now.cpu_ns != task->before.cpu_ns || task->now.runs != task->before.runs;
}

/* Reads the threads that are not resting. If the process's total stood still meanwhile, the rest of
 * that total is exactly the time of the resting and the ended threads. */
static gboolean
read_active (PtTasks *tasks, gboolean want_rest, guint64 *resting_ns)
{
  guint64 first = 0, last = 0, active_ns = 0;

  want_rest = want_rest && pt_tasks_total (tasks, &first);
  PT_EACH (PtTask, task, tasks->list) {
    if (!is_resting (task) && !task->gone) {
      read_counters (tasks, task);
      active_ns += task->gone ? 0 : task->now.cpu_ns;
    }
  }
  *resting_ns = first - active_ns;
  return want_rest && pt_tasks_total (tasks, &last) && first == last;
}

/* Most threads of a large process sleep. While the time of the resting ones adds up to what it did
 * before they were last read, none of them has run, and none needs reading. */
static void
read_known (PtTasks *tasks)
{
  guint n_resting = 0;
  guint64 resting_ns;

  PT_EACH (PtTask, task, tasks->list)
    n_resting += is_resting (task);

  gboolean worth_proving = tasks->has_schedstat && n_resting >= FEW_RESTING;
  gboolean worth_retrying = worth_proving && tasks->list->len - n_resting < n_resting / 8;
  gboolean known = read_active (tasks, worth_proving, &resting_ns) ||
                   (worth_retrying && read_active (tasks, TRUE, &resting_ns));

  if (known && tasks->resting_known && resting_ns == tasks->resting_ns)
    return;
  tasks->resting_known = known;
  tasks->resting_ns = resting_ns;
  PT_EACH (PtTask, task, tasks->list) {
    if (is_resting (task))
      read_counters (tasks, task);
  }
}

static void
drop_gone (PtTasks *tasks)
{
  guint n_kept = 0;

  PT_EACH (PtTask, task, tasks->list) {
    if (!task->gone)
      g_array_index (tasks->list, PtTask, n_kept++) = *task;
  }
  g_array_set_size (tasks->list, n_kept);
}

static void
add_task (PtTasks *tasks, int tid)
{
  PtTask task = { .tid = tid, .own_tid = tid, .fd = -1 };

  read_counters (tasks, &task);
  if (task.gone)
    return;
  read_name (tasks, &task);
  if (tasks->nested)
    task.own_tid = (int) pt_proc_status_number (tasks->pid, tid, "NSpid");
  task.serial = ++tasks->n_born;
  g_array_append_val (tasks->list, task);
}

static void
add_newborn (PtTasks *tasks)
{
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  int fd = openat (tasks->dir_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *dir = fd >= 0 ? fdopendir (fd) : NULL;

  if (!dir)
    return;
  PT_EACH (PtTask, task, tasks->list)
    g_hash_table_add (known, GINT_TO_POINTER (task->tid));
  for (const struct dirent *entry; (entry = readdir (dir));) {
    int tid = (int) strtol (entry->d_name, NULL, 10);

    if (tid > 0 && g_hash_table_add (known, GINT_TO_POINTER (tid)))
      add_task (tasks, tid);
  }
  closedir (dir);
}

/* The kernel waits some milliseconds each time that it doubles the descriptor table of a process
 * with threads, so it is made to grow once. */
static void
reserve_descriptors (const PtTasks *tasks, guint count)
{
  int fd =
      fcntl (tasks->dir_fd, F_DUPFD_CLOEXEC, MIN (tasks->dir_fd + (int) count, tasks->fd_ceiling));

  if (fd >= 0)
    close (fd);
}

void
pt_tasks_read (PtTasks *tasks)
{
  struct stat dir;

  read_known (tasks);
  drop_gone (tasks);
  /* The folder has a link for each thread. A listing can skip threads while others end. */
  for (guint attempt = 0; attempt < 2; attempt++) {
    if (fstat (tasks->dir_fd, &dir) != 0 || dir.st_nlink <= tasks->list->len + 2)
      break;
    reserve_descriptors (tasks, dir.st_nlink);
    add_newborn (tasks);
  }
}

void
pt_tasks_read_names (PtTasks *tasks)
{
  guint n_ran = 0, n_urgent = 0;

  PT_EACH (PtTask, task, tasks->list)
    n_ran += has_run (task);

  guint periods[2] = { 2 + (tasks->list->len - n_ran) / NAMES_PER_INTERVAL,
                       1 + n_ran / NAMES_PER_INTERVAL };

  PT_EACH (PtTask, task, tasks->list) {
    /* A thread is named as it starts, and again when a pool wakes it for another job. */
    gboolean urgent = has_run (task) && (task->age <= 1 || is_resting (task));

    if ((urgent && ++n_urgent <= 4 * NAMES_PER_INTERVAL) ||
        (tasks->round + task->serial) % periods[has_run (task)] == 0)
      read_name (tasks, task);
  }
}

void
pt_tasks_advance (PtTasks *tasks)
{
  tasks->round++;
  PT_EACH (PtTask, task, tasks->list) {
    gboolean was_resting = is_resting (task);

    task->rest = has_run (task) ? 0 : MIN (task->rest + 1, REST_INTERVALS);
    task->age++;
    task->before = task->now;
    if (was_resting != is_resting (task))
      tasks->resting_ns += was_resting ? -task->now.cpu_ns : task->now.cpu_ns;
  }
}
