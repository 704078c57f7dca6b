#include "cli/targets.h"

#include "cli/ending.h"
#include "model/error.h"
#include "target/paths.h"

#include <sys/syscall.h>
#include <unistd.h>

PtWatch *
pt_targets_find (const PtTargets *targets, int pid)
{
  for (guint i = 0; i < targets->watches->len; i++) {
    PtWatch *watch = targets->watches->pdata[i];

    if (watch->pid == pid)
      return watch;
  }
  return NULL;
}

static PtWatch *
add_watch (PtTargets *targets, int pid, GError **error)
{
  PtThreadsSettings settings = { .from_start = targets->launcher != NULL,
                                 .interval_start_us = targets->interval_start_us };
  PtWatch *watch = pt_watch_new (targets->outlet, pid, &settings,
                                 targets->launcher ? targets->launcher->untraced : NULL, error);

  if (watch)
    g_ptr_array_add (targets->watches, watch);
  return watch;
}

static gboolean
find_target (PtTargets *targets, const PtOptions *options, GError **error)
{
  if (options->source == PT_SOURCE_PROCESS)
    return (targets->pid = pt_find_process (options->process, error)) > 0;
  if (options->source == PT_SOURCE_PICK)
    return (targets->pid = pt_find_only_candidate (error)) > 0;
  if (options->source == PT_SOURCE_COMMAND) {
    targets->command = g_strdupv (options->command);
  } else {
    targets->command = g_new0 (char *, 2);
    targets->command[0] = pt_path_find (PT_PATH_DEMO, error);
  }
  return targets->command[0] && pt_launcher_check (targets->command, error);
}

PtTargets *
pt_targets_new (PtOutlet *outlet, GError **error)
{
  PtTargets *targets = g_new0 (PtTargets, 1);

  targets->outlet = outlet;
  targets->end_fd = -1;
  targets->watches = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_watch_free);
  if (!find_target (targets, outlet->options, error))
    g_clear_pointer (&targets, pt_targets_free);
  return targets;
}

static gboolean
launch (PtTargets *targets, GError **error)
{
  targets->interval_start_us = g_get_monotonic_time ();
  targets->launcher = pt_launcher_new (targets->command, targets->outlet->for_screen, error);
  if (!targets->launcher)
    return FALSE;
  targets->pid = targets->launcher->pid;
  targets->end_fd = targets->launcher->end_fd;
  return add_watch (targets, targets->pid, error) != NULL;
}

static gboolean
join (PtTargets *targets, GError **error)
{
#ifdef SYS_pidfd_open
  targets->end_fd = (int) syscall (SYS_pidfd_open, targets->pid, 0);
#endif
  PtWatch *watch = add_watch (targets, targets->pid, error);

  if (!watch)
    return FALSE;
  if (pt_watch_has_ended (watch))
    return pt_fail (error, "Process %d has ended and only waits for its parent; choose another",
                    targets->pid);
  pt_watch_look (watch);
  if (targets->outlet->options->attach && !pt_watch_attach (watch, error))
    return FALSE;
  targets->interval_start_us = g_get_monotonic_time ();
  return TRUE;
}

gboolean
pt_targets_start (PtTargets *targets, GError **error)
{
  return targets->command ? launch (targets, error) : join (targets, error);
}

void
pt_targets_free (PtTargets *targets)
{
  g_ptr_array_unref (targets->watches);
  if (targets->launcher)
    pt_launcher_free (targets->launcher);
  else if (targets->end_fd >= 0)
    close (targets->end_fd);
  g_strfreev (targets->command);
  g_free (targets->name);
  g_free (targets);
}

void
pt_targets_accept_feeds (PtTargets *targets)
{
  for (int pid; (pid = pt_launcher_next_announced (targets->launcher));) {
    PtWatch *known = pt_targets_find (targets, pid);
    PtWatch *watch = known ? known : add_watch (targets, pid, NULL);

    if (watch)
      pt_watch_accept_feed (watch);
    if (watch && !known)
      pt_watch_introduce (watch);
    targets->saw_pipeline = TRUE;
  }
}

/* Flowgraphs, and pipelines that the tracer did not reach, do not announce themselves. */
static gboolean
deserves_watch (PtRelative *relative)
{
  if (relative->n_threads < 2)
    return FALSE;

  PtProcessKind kind = pt_find_kind_again (relative->pid, &relative->probe);

  return kind == PT_KIND_GNURADIO ||
         (kind == PT_KIND_GSTREAMER && pt_find_streaming_thread (relative->pid));
}

void
pt_targets_update (PtTargets *targets)
{
  GArray *descendants = targets->launcher ? pt_launcher_descendants (targets->launcher) : NULL;

  for (guint i = targets->watches->len; i-- > 0;) {
    if (((PtWatch *) targets->watches->pdata[i])->finished && targets->watches->len > 1)
      g_ptr_array_remove_index (targets->watches, i);
  }
  if (targets->launcher)
    pt_targets_accept_feeds (targets);
  PT_EACH (PtRelative, relative, descendants) {
    PtWatch *watch = !pt_targets_find (targets, relative->pid) && deserves_watch (relative)
                         ? add_watch (targets, relative->pid, NULL)
                         : NULL;

    if (watch)
      pt_watch_introduce (watch);
  }
  for (guint i = 0; i < targets->watches->len; i++) {
    PtWatch *watch = targets->watches->pdata[i];

    pt_watch_look (watch);
    targets->saw_pipeline |= watch->gnuradio || watch->gstreamer;
  }
}

void
pt_targets_collect (PtTargets *targets, PtSnapshot *snapshot, gint64 now_us)
{
  for (guint i = 0; i < targets->watches->len; i++)
    pt_watch_collect (targets->watches->pdata[i], snapshot);
  targets->interval_start_us = now_us;

  const PtProcess *first = pt_snapshot_find_process (snapshot, targets->pid);

  if (first) {
    g_free (targets->name);
    targets->name = g_strdup (first->name);
  }
}

gboolean
pt_targets_have_ended (PtTargets *targets)
{
  for (guint i = 0; i < targets->watches->len; i++) {
    if (!pt_watch_has_ended (targets->watches->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

gboolean
pt_targets_have_newcomer (PtTargets *targets, gint64 age_us)
{
  GArray *descendants = targets->launcher ? pt_launcher_descendants (targets->launcher) : NULL;

  PT_EACH (PtRelative, relative, descendants) {
    if ((gint64) (pt_proc_age_ns (relative->start_ns) / 1000) < age_us)
      return TRUE;
  }
  return FALSE;
}

char *
pt_targets_describe_end (PtTargets *targets, int *wait_status)
{
  PtWatch *first = pt_targets_find (targets, targets->pid);

  if (!targets->launcher || !pt_launcher_has_ended (targets->launcher, wait_status))
    *wait_status = first ? pt_threads_collector_stat (first->threads)->wait_status : 0;
  return pt_ending_describe (targets->name, targets->pid, *wait_status, targets->launcher != NULL);
}
