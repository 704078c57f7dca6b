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
#define MAX_PROOFS 6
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

static void
read_some (PtTasks *tasks, gboolean resting)
{
  PT_EACH (PtTask, task, tasks->list) {
    if (is_resting (task) == resting && !task->gone)
      read_counters (tasks, task);
  }
}

/* The part of the process's @total_ns that the threads, as last read, do not account for. */
static gint64
unexplained_ns (const PtTasks *tasks, guint64 total_ns)
{
  PT_EACH (PtTask, task, tasks->list)
    total_ns -= task->gone ? 0 : task->now.cpu_ns;
  return (gint64) total_ns;
}

/* Most threads of a large process sleep. If the total, taken after the others are read, leaves only
 * the ended threads' time unexplained, no resting one has run and none needs reading. An active
 * thread that runs in between spoils that proof, so it is tried again while that is cheap.
 * @total_ns becomes the latest total that is older than every reading. */
static void
read_known (PtTasks *tasks, guint64 *total_ns)
{
  guint n_resting = 0;
  guint64 after_ns;

  PT_EACH (PtTask, task, tasks->list)
    n_resting += is_resting (task);
  read_some (tasks, FALSE);
  for (guint tries = 1;
       tasks->has_schedstat && n_resting >= FEW_RESTING && pt_tasks_total (tasks, &after_ns);
       tries++) {
    gint64 rest_ns = unexplained_ns (tasks, after_ns);

    if (rest_ns == tasks->ended_ns)
      return;
    if (rest_ns < tasks->ended_ns) /* it held a living thread that a listing skipped */
      tasks->ended_ns = 0;
    if (after_ns == *total_ns || tries == MAX_PROOFS ||
        tries * (tasks->list->len - n_resting) > n_resting / 8)
      break;
    *total_ns = after_ns;
    read_some (tasks, FALSE);
  }
  read_some (tasks, TRUE);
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
pt_tasks_read (PtTasks *tasks, guint64 total_ns)
{
  struct stat dir;

  read_known (tasks, &total_ns);
  drop_gone (tasks);
  /* The folder has a link for each thread. A listing can skip threads while others end. */
  for (guint attempt = 0; attempt < 2; attempt++) {
    if (fstat (tasks->dir_fd, &dir) != 0 || dir.st_nlink <= tasks->list->len + 2)
      break;
    reserve_descriptors (tasks, dir.st_nlink);
    add_newborn (tasks);
  }

  gint64 ended_ns = unexplained_ns (tasks, total_ns);

  tasks->ended_ns = MAX (tasks->ended_ns, ended_ns);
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
    task->rest = has_run (task) ? 0 : MIN (task->rest + 1, REST_INTERVALS);
    task->age++;
    task->before = task->now;
  }
}
