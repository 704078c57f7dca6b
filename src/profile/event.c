#include "profile/event.h"

#include "model/snapshot.h"
#include "target/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct perf_event_attr
pt_event_clock (void)
{
  return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
                                   .size = PERF_ATTR_SIZE_VER3,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .disabled = 1,
                                   .exclude_hv = 1 };
}

int
pt_event_open (const struct perf_event_attr *attr, int tid, int cpu)
{
  return (int) syscall (SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static const char *
explain_refusal (void)
{
  g_autofree char *paranoia = NULL;
  struct perf_event_attr attr = pt_event_clock ();

  attr.exclude_kernel = 1;

  int own = pt_event_open (&attr, 0, -1);

  if (own >= 0) {
    close (own);
    return "it is not yours to read; run pipetop as its user or with sudo";
  }
  if (g_file_get_contents ("/proc/sys/kernel/perf_event_paranoid", &paranoia, NULL, NULL) &&
      strtol (paranoia, NULL, 10) > 2)
    return "perf events are forbidden; run sudo sysctl kernel.perf_event_paranoid=2";
  return "perf events are blocked here; give a container --cap-add PERFMON, or run on its host";
}

void
pt_event_explain (int code, int pid, GError **error)
{
  const char *reason = g_strerror (code);

  if (code == EACCES || code == EPERM)
    reason = explain_refusal ();
  else if (code == ENOSYS || code == ENOENT)
    reason = "this kernel has no perf events; build it with CONFIG_PERF_EVENTS";
  else if (code == ESRCH)
    reason = "the threads to sample have ended";
  else if (code == EMFILE)
    reason = "each thread needs a descriptor per core; raise ulimit -n, or pick one thread";
  g_set_error (error, G_FILE_ERROR, code == ESRCH ? G_FILE_ERROR_NOENT : G_FILE_ERROR_FAILED,
               "Cannot profile process %d: %s", pid, reason);
}

static gboolean
is_alive (int pid, int tid)
{
  PtProcStat stat;

  return pt_proc_thread_stat (pid, tid, &stat) && stat.state != 'Z' && stat.state != 'X';
}

GArray *
pt_event_live_threads (int pid, const GArray *tids)
{
  g_autoptr (GArray) listed = tids ? NULL : pt_proc_tids (pid);
  GArray *live = g_array_new (FALSE, FALSE, sizeof (int));

  PT_EACH (int, tid, listed ? listed : tids) {
    /* Only the first thread stays listed after its end. */
    if ((listed && *tid != pid) || is_alive (pid, *tid))
      g_array_append_val (live, *tid);
  }
  return live;
}
