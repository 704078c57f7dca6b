#include "target/system.h"

#include "config.h"
#include "model/error.h"

#include <stdio.h>
#include <unistd.h>

static gboolean list_processes (GArray *processes);

static void
clear_process (gpointer data)
{
  PtSystemProcess *process = data;

  g_free (process->name);
  g_free (process->command);
}

GArray *
pt_system_processes (GError **error)
{
  g_autoptr (GArray) processes = g_array_new (FALSE, FALSE, sizeof (PtSystemProcess));

  g_array_set_clear_func (processes, clear_process);
  if (!list_processes (processes)) {
    pt_fail (error, "Cannot list processes; is /proc mounted?");
    return NULL;
  }
  return g_steal_pointer (&processes);
}

static char *
join_arguments (char **arguments)
{
  return arguments ? g_strjoinv (" ", arguments) : g_strdup ("");
}

static double
seconds_of (guint64 ticks)
{
  return (double) ticks / (double) sysconf (_SC_CLK_TCK);
}

#if PT_HAVE_LIBPROC2

#include <libproc2/meminfo.h>
#include <libproc2/pids.h>
#include <libproc2/stat.h>

struct PtSystem {
  struct stat_info *stat;
  struct meminfo_info *meminfo;
};

static gboolean
list_processes (GArray *processes)
{
  enum pids_item items[] = { PIDS_ID_PID, PIDS_ID_PPID,  PIDS_ID_EUID, PIDS_NLWP,
                             PIDS_STATE,  PIDS_TICS_ALL, PIDS_CMD,     PIDS_CMDLINE_V };
  struct pids_info *info = NULL;

  if (procps_pids_new (&info, items, G_N_ELEMENTS (items)) < 0)
    return FALSE;
  for (struct pids_stack *row; (row = procps_pids_get (info, PIDS_FETCH_TASKS_ONLY));) {
    const struct pids_result *item = row->head;
    PtSystemProcess process = {
      .pid = item[0].result.s_int,
      .parent = item[1].result.s_int,
      .uid = item[2].result.u_int,
      .n_threads = item[3].result.s_int,
      .ended = item[4].result.s_ch == 'Z' && item[3].result.s_int <= 1,
      .cpu_s = seconds_of (item[5].result.ull_int),
      .name = g_strdup (item[6].result.str),
      .command = join_arguments (item[7].result.strv),
    };

    g_array_append_val (processes, process);
  }
  procps_pids_unref (&info);
  return processes->len > 0;
}

PtSystem *
pt_system_new (void)
{
  PtSystem *system = g_new0 (PtSystem, 1);

  procps_stat_new (&system->stat);
  procps_meminfo_new (&system->meminfo);
  return system;
}

void
pt_system_free (PtSystem *system)
{
  procps_stat_unref (&system->stat);
  procps_meminfo_unref (&system->meminfo);
  g_free (system);
}

GArray *
pt_system_cores (PtSystem *system)
{
  /* The id, the idle times, then the busy ones. */
  enum stat_item items[] = { STAT_TIC_ID,   STAT_TIC_IDLE,    STAT_TIC_IOWAIT,
                             STAT_TIC_USER, STAT_TIC_NICE,    STAT_TIC_SYSTEM,
                             STAT_TIC_IRQ,  STAT_TIC_SOFTIRQ, STAT_TIC_STOLEN };
  GArray *cores = g_array_new (FALSE, FALSE, sizeof (PtCoreTimes));
  struct stat_reaped *reaped =
      procps_stat_reap (system->stat, STAT_REAP_CPUS_ONLY, items, G_N_ELEMENTS (items));

  for (int i = 0; reaped && i < reaped->cpus->total; i++) {
    const struct stat_result *item = reaped->cpus->stacks[i]->head;
    PtCoreTimes core = { .id = item[0].result.s_int };

    for (guint k = 3; k < G_N_ELEMENTS (items); k++)
      core.busy_ticks += item[k].result.ull_int;
    core.total_ticks = core.busy_ticks + item[1].result.ull_int + item[2].result.ull_int;
    g_array_append_val (cores, core);
  }
  return cores;
}

gboolean
pt_system_memory (PtSystem *system, PtMemoryTotals *memory)
{
  enum meminfo_item items[] = { MEMINFO_MEM_TOTAL, MEMINFO_MEM_AVAILABLE, MEMINFO_SWAP_TOTAL,
                                MEMINFO_SWAP_USED };
  struct meminfo_stack *kib = procps_meminfo_select (system->meminfo, items, G_N_ELEMENTS (items));

  if (!kib)
    return FALSE;
  *memory = (PtMemoryTotals){ .total_bytes = (guint64) kib->head[0].result.ul_int * 1024,
                              .available_bytes = (guint64) kib->head[1].result.ul_int * 1024,
                              .swap_total_bytes = (guint64) kib->head[2].result.ul_int * 1024,
                              .swap_used_bytes = (guint64) kib->head[3].result.ul_int * 1024 };
  return TRUE;
}

#else

#include <proc/readproc.h>
#include <proc/sysinfo.h>

/* libprocps has no times for single cores. */
struct PtSystem {
  FILE *stat;
};

static gboolean
list_processes (GArray *processes)
{
  PROCTAB *table = openproc (PROC_FILLSTAT | PROC_FILLCOM);

  if (!table)
    return FALSE;
  for (proc_t *row; (row = readproc (table, NULL)); freeproc (row)) {
    PtSystemProcess process = {
      .pid = row->tgid,
      .parent = row->ppid,
      .uid = row->euid,
      .n_threads = row->nlwp,
      .ended = row->state == 'Z' && row->nlwp <= 1,
      .cpu_s = seconds_of (row->utime + row->stime),
      .name = g_strdup (row->cmd),
      .command = join_arguments (row->cmdline),
    };

    g_array_append_val (processes, process);
  }
  closeproc (table);
  return processes->len > 0;
}

PtSystem *
pt_system_new (void)
{
  PtSystem *system = g_new0 (PtSystem, 1);

  system->stat = fopen ("/proc/stat", "re");
  return system;
}

void
pt_system_free (PtSystem *system)
{
  g_clear_pointer (&system->stat, fclose);
  g_free (system);
}

GArray *
pt_system_cores (PtSystem *system)
{
  GArray *cores = g_array_new (FALSE, FALSE, sizeof (PtCoreTimes));
  char line[512];

  if (!system->stat)
    return cores;
  fflush (system->stat);
  rewind (system->stat);
  while (fgets (line, sizeof line, system->stat) && g_str_has_prefix (line, "cpu")) {
    enum {
      IDLE = 3,
      IO_WAIT = 4,
      N_TIMES = 8
    };
    char *at = line + 3;

    if (!g_ascii_isdigit (*at))
      continue;

    PtCoreTimes core = { .id = (int) g_ascii_strtoull (at, &at, 10) };

    for (guint k = 0; k < N_TIMES; k++) {
      guint64 ticks = g_ascii_strtoull (at, &at, 10);

      core.total_ticks += ticks;
      core.busy_ticks += k == IDLE || k == IO_WAIT ? 0 : ticks;
    }
    g_array_append_val (cores, core);
  }
  return cores;
}

gboolean
pt_system_memory (PtSystem *system, PtMemoryTotals *memory)
{
  /* meminfo() exits if it cannot open its file. */
  if (access ("/proc/meminfo", R_OK) != 0)
    return FALSE;
  meminfo ();
  *memory = (PtMemoryTotals){ .total_bytes = (guint64) kb_main_total * 1024,
                              .available_bytes = (guint64) kb_main_available * 1024,
                              .swap_total_bytes = (guint64) kb_swap_total * 1024,
                              .swap_used_bytes = (guint64) kb_swap_used * 1024 };
  return TRUE;
}

#endif
