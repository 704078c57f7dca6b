/* The threads of one process and their counters, read as cheaply as the kernel allows. */
#pragma once

#include <glib.h>
#include <time.h>

typedef struct {
  guint64 cpu_ns;
  guint64 runqueue_ns; /* this and the next come from schedstat only */
  guint64 runs;
} PtTaskCounters;

typedef struct {
  int tid;
  int own_tid;
  guint32 serial;
  char name[16];
  PtTaskCounters now;
  PtTaskCounters before; /* at the start of the interval; zero for a thread born in it */

  /*< private >*/
  int fd;     /* its counters, or -1 when descriptors are short */
  guint age;  /* in intervals, as is the next */
  guint rest; /* since it last ran */
  gboolean gone;
} PtTask;

typedef struct {
  GArray *list; /* PtTask, oldest first */
  gboolean has_schedstat;
  guint32 n_born;

  /*< private >*/
  int pid;
  int dir_fd;
  int fd_ceiling;
  clockid_t clock;
  gboolean nested; /* in a pid namespace below ours */
  guint round;
  gint64 ended_ns; /* the CPU time of ended threads is at least this */
} PtTasks;

/* Whether this kernel keeps schedstat files. */
gboolean pt_tasks_kernel_has_schedstat (void);

/* Raises the soft descriptor limit. NULL leaves the cause in errno. */
PtTasks *pt_tasks_new (int pid, gboolean use_schedstat);
void pt_tasks_free (PtTasks *tasks);

/* Brings the list and each `now` up to date. @total_ns is from pt_tasks_total(), just before. */
void pt_tasks_read (PtTasks *tasks, guint64 total_ns);
/* Re-reads the names that are most likely to have changed, and some of the others. */
void pt_tasks_read_names (PtTasks *tasks);
/* Starts the next interval at the last reading. */
void pt_tasks_advance (PtTasks *tasks);

/* The CPU time of the whole process, ended threads included. The caller checks afterwards that the
 * pid was not reused. */
gboolean pt_tasks_total (const PtTasks *tasks, guint64 *cpu_ns);
