#include "cli/live.h"

#include "cli/alarm.h"
#include "cli/ending.h"
#include "cli/message.h"
#include "collectors/board/board.h"
#include "model/error.h"
#include "model/filter.h"
#include "target/paths.h"

#include <glib-unix.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* While a command starts, its flowgraphs are looked for more often than once an interval. */
#define SEARCH_US (100 * G_TIME_SPAN_MILLISECOND)
#define SEARCH_FOR_US (5 * G_TIME_SPAN_SECOND)
/* A command that ends may have left a pipeline in the background, which takes a while to start. */
#define LINGER_US (2 * G_TIME_SPAN_SECOND)

struct PtLive {
  PtOutlet *outlet;
  char **command;       /* or NULL */
  PtLauncher *launcher; /* or NULL */
  int pid;
  char *name;
  int pid_fd; /* of a process that was not launched, if the kernel has them; else -1 */
  GPtrArray *watches;
  PtCollector *board;
  PtSnapshot *preview;

  GSource *tick;
  GSource *search;
  guint end_source;
  guint announce_source;

  gint64 interval_us;
  gint64 start_us;
  gint64 last_us;  /* the end of the last interval */
  gint64 due_us;   /* the end of this one */
  gint64 limit_us; /* the end of the run, by -t or after a signal */
  gint64 linger_until_us;
  gint64 own_cpu_us;

  gboolean saw_pipeline;
  gboolean ended;
  gboolean leave_running;
  int signal_number;
};

static gint64
own_cpu_us (void)
{
  struct timespec time;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * G_TIME_SPAN_SECOND + time.tv_nsec / 1000;
}

PtWatch *
pt_live_find_watch (const PtLive *live, int pid)
{
  for (guint i = 0; i < live->watches->len; i++) {
    PtWatch *watch = live->watches->pdata[i];

    if (watch->pid == pid)
      return watch;
  }
  return NULL;
}

static PtWatch *
add_watch (PtLive *live, int pid, GError **error)
{
  PtThreadsSettings settings = { .from_start = live->launcher != NULL,
                                 .interval_start_us = live->last_us };
  PtWatch *watch = pt_watch_new (live->outlet, pid, &settings,
                                 live->launcher ? live->launcher->untraced : NULL, error);

  if (watch)
    g_ptr_array_add (live->watches, watch);
  return watch;
}

static gboolean
on_announcement (int fd, GIOCondition condition, gpointer data)
{
  PtLive *live = data;

  for (int pid; (pid = pt_launcher_next_announced (live->launcher));) {
    PtWatch *known = pt_live_find_watch (live, pid);
    PtWatch *watch = known ? known : add_watch (live, pid, NULL);

    if (watch)
      pt_watch_accept_feed (watch);
    if (watch && !known)
      pt_watch_introduce (watch);
    live->saw_pipeline = TRUE;
  }
  return G_SOURCE_CONTINUE;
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

static void
look_around (PtLive *live)
{
  GArray *descendants = live->launcher ? pt_launcher_descendants (live->launcher) : NULL;

  if (live->launcher)
    on_announcement (-1, 0, live);
  PT_EACH (PtRelative, relative, descendants) {
    PtWatch *watch = !pt_live_find_watch (live, relative->pid) && deserves_watch (relative)
                         ? add_watch (live, relative->pid, NULL)
                         : NULL;

    if (watch)
      pt_watch_introduce (watch);
  }
  for (guint i = 0; i < live->watches->len; i++) {
    PtWatch *watch = live->watches->pdata[i];

    pt_watch_look (watch);
    live->saw_pipeline |= watch->gnuradio || watch->gstreamer;
  }
}

static gboolean
has_young_descendant (PtLive *live)
{
  GArray *descendants = pt_launcher_descendants (live->launcher);

  PT_EACH (PtRelative, relative, descendants) {
    if (pt_proc_age_ns (relative->start_ns) / 1000 < LINGER_US)
      return TRUE;
  }
  return FALSE;
}

static gboolean
source_has_ended (PtLive *live)
{
  for (guint i = 0; i < live->watches->len; i++) {
    if (!pt_watch_has_ended (live->watches->pdata[i]))
      return FALSE;
  }
  if (!live->launcher)
    return TRUE;
  if (live->end_source != 0)
    return FALSE;
  return g_get_monotonic_time () >= live->linger_until_us || !has_young_descendant (live);
}

static PtSnapshot *
new_snapshot (const PtLive *live, gint64 now_us)
{
  PtSnapshot *snapshot = pt_snapshot_new ();

  snapshot->time_s = (double) (now_us - live->start_us) / G_TIME_SPAN_SECOND;
  snapshot->interval_s = (double) MAX (now_us - live->last_us, 1) / G_TIME_SPAN_SECOND;
  snapshot->unix_time_s = (double) g_get_real_time () / G_TIME_SPAN_SECOND;
  return snapshot;
}

static void
take_snapshot (PtLive *live, gint64 now_us, gboolean partial)
{
  g_autoptr (PtSnapshot) snapshot = new_snapshot (live, now_us);
  gint64 cpu_us = own_cpu_us ();

  snapshot->partial = partial;
  snapshot->monitor_cpu_pct = (double) (cpu_us - live->own_cpu_us) / 1e4 / snapshot->interval_s;
  live->own_cpu_us = cpu_us;
  for (guint i = 0; i < live->watches->len; i++)
    pt_watch_collect (live->watches->pdata[i], snapshot);
  live->board->collect (live->board, snapshot);
  live->last_us = now_us;

  const PtProcess *first = pt_snapshot_find_process (snapshot, live->pid);

  if (first) {
    g_free (live->name);
    live->name = g_strdup (first->name);
  }
  g_clear_pointer (&live->preview, pt_snapshot_unref);
  pt_outlet_deliver (live->outlet, snapshot, FALSE);
}

static void
end_source (PtLive *live)
{
  PtOutlet *outlet = live->outlet;
  PtWatch *first = pt_live_find_watch (live, live->pid);
  int wait_status = first ? pt_threads_collector_stat (first->threads)->wait_status : 0;

  if (live->launcher && pt_launcher_has_ended (live->launcher, &wait_status))
    outlet->status =
        WIFSIGNALED (wait_status) ? 128 + WTERMSIG (wait_status) : WEXITSTATUS (wait_status);

  g_autofree char *how =
      pt_ending_describe (live->name, live->pid, wait_status, live->launcher != NULL);

  live->ended = TRUE;
  pt_live_finish (live);
  if (!outlet->for_screen && !live->signal_number && (wait_status != 0 || !live->launcher))
    pt_message ("%s", how);
  pt_outlet_end (outlet, how);
}

static void
schedule (PtLive *live)
{
  if (live->tick)
    g_source_set_ready_time (live->tick, MIN (live->due_us, live->limit_us));
}

static gboolean
on_tick (gpointer data)
{
  PtLive *live = data;

  if (live->outlet->done)
    return G_SOURCE_CONTINUE;

  gboolean ended = source_has_ended (live);
  gint64 now_us = g_get_monotonic_time ();
  gboolean at_limit = now_us >= live->limit_us;

  take_snapshot (live, now_us, ended || now_us < live->due_us);
  if (at_limit || (ended && live->signal_number))
    live->outlet->done = TRUE;
  if (ended) {
    end_source (live);
    return G_SOURCE_CONTINUE;
  }
  for (guint i = live->watches->len; i-- > 0;) {
    if (((PtWatch *) live->watches->pdata[i])->finished && live->watches->len > 1)
      g_ptr_array_remove_index (live->watches, i);
  }
  if (!live->outlet->done)
    look_around (live);
  /* After a delay the beat starts anew, and no short interval makes up for it. */
  live->due_us += live->interval_us;
  if (live->due_us - now_us < live->interval_us * 9 / 10)
    live->due_us = now_us + live->interval_us;
  schedule (live);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_search (gpointer data)
{
  PtLive *live = data;
  gint64 now_us = g_get_monotonic_time ();
  gboolean orphaned = live->end_source == 0;

  if (!orphaned || now_us < live->linger_until_us)
    look_around (live);
  if (orphaned && source_has_ended (live))
    return on_tick (live);
  if (orphaned || (!live->saw_pipeline && now_us < live->start_us + SEARCH_FOR_US))
    g_source_set_ready_time (live->search, now_us + SEARCH_US);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_end (int fd, GIOCondition condition, gpointer data)
{
  PtLive *live = data;

  live->end_source = 0;
  live->linger_until_us = g_get_monotonic_time () + LINGER_US;
  on_search (live);
  return G_SOURCE_REMOVE;
}

void
pt_live_interrupt (PtLive *live, int number)
{
  gint64 patience_us = 0;

  if (live->ended) {
    live->outlet->done = TRUE;
    return;
  }
  /* The command is watched to its end, unless the user insists. */
  if (live->launcher) {
    pt_launcher_signal (live->launcher, number);
    patience_us = live->signal_number ? 0 : PT_LAUNCHER_PATIENCE_MS * G_TIME_SPAN_MILLISECOND;
    live->outlet->status = 128 + number;
    live->leave_running = number == SIGHUP;
  }
  live->signal_number = number;
  live->limit_us = MIN (live->limit_us, g_get_monotonic_time () + patience_us);
  schedule (live);
}

void
pt_live_set_interval (PtLive *live, double interval_s)
{
  live->interval_us = llround (interval_s * G_TIME_SPAN_SECOND);
  live->due_us = live->last_us + live->interval_us;
  schedule (live);
}

static gboolean
find_target (PtLive *live, const PtOptions *options, GError **error)
{
  if (options->source == PT_SOURCE_PROCESS)
    return (live->pid = pt_find_process (options->process, error)) > 0;
  if (options->source == PT_SOURCE_PICK)
    return (live->pid = pt_find_only_candidate (error)) > 0;
  if (options->source == PT_SOURCE_COMMAND) {
    live->command = g_strdupv (options->command);
  } else {
    live->command = g_new0 (char *, 2);
    live->command[0] = pt_path_find (PT_PATH_DEMO, error);
  }
  return live->command[0] && pt_launcher_check (live->command[0], error);
}

PtLive *
pt_live_new (PtOutlet *outlet, GError **error)
{
  PtLive *live = g_new0 (PtLive, 1);

  live->outlet = outlet;
  live->pid_fd = -1;
  live->watches = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_watch_free);
  if (!find_target (live, outlet->options, error))
    g_clear_pointer (&live, pt_live_free);
  return live;
}

static gboolean
launch (PtLive *live, GError **error)
{
  live->last_us = g_get_monotonic_time ();
  live->launcher = pt_launcher_new (live->command, live->outlet->for_screen, error);
  if (!live->launcher)
    return FALSE;
  live->pid = live->launcher->pid;
  return add_watch (live, live->pid, error) != NULL;
}

static gboolean
join (PtLive *live, GError **error)
{
#ifdef SYS_pidfd_open
  live->pid_fd = (int) syscall (SYS_pidfd_open, live->pid, 0);
#endif
  PtWatch *watch = add_watch (live, live->pid, error);

  if (!watch)
    return FALSE;
  if (pt_watch_has_ended (watch)) {
    g_set_error (error, PT_ERROR, PT_ERROR_FAILED,
                 "Process %d has ended and only waits for its parent; choose another", live->pid);
    return FALSE;
  }
  pt_watch_look (watch);
  if (live->outlet->options->attach && !pt_watch_attach (watch, error))
    return FALSE;
  live->last_us = g_get_monotonic_time ();
  return TRUE;
}

gboolean
pt_live_start (PtLive *live, GError **error)
{
  const PtOptions *options = live->outlet->options;

  live->board = pt_board_collector_new ();
  if (!(live->command ? launch (live, error) : join (live, error)))
    return FALSE;
  live->start_us = live->last_us;
  live->limit_us = options->duration_s > 0
                       ? live->start_us + llround (options->duration_s * G_TIME_SPAN_SECOND)
                       : G_MAXINT64;
  pt_live_set_interval (live, options->interval_s);
  if (live->outlet->for_screen) {
    live->preview = new_snapshot (live, live->start_us);
    pt_watch_preview (live->watches->pdata[0], live->preview);
    live->board->collect (live->board, live->preview);
    pt_filter_forget_rates (live->preview);
  }
  live->own_cpu_us = own_cpu_us ();
  return TRUE;
}

void
pt_live_begin (PtLive *live)
{
  int end_fd = live->launcher ? live->launcher->end_fd : live->pid_fd;

  live->tick = pt_alarm_new (on_tick, live);
  live->search = pt_alarm_new (on_search, live);
  schedule (live);
  if (end_fd >= 0)
    live->end_source = g_unix_fd_add (end_fd, G_IO_IN | G_IO_HUP, on_end, live);
  if (live->launcher) {
    live->announce_source = g_unix_fd_add_full (G_PRIORITY_HIGH, live->launcher->announce_fd,
                                                G_IO_IN, on_announcement, live, NULL);
    g_source_set_ready_time (live->search, live->start_us + SEARCH_US);
  }
  pt_watch_introduce (live->watches->pdata[0]);
}

void
pt_live_finish (PtLive *live)
{
  g_clear_pointer (&live->tick, pt_alarm_free);
  g_clear_pointer (&live->search, pt_alarm_free);
  g_clear_handle_id (&live->end_source, g_source_remove);
  g_clear_handle_id (&live->announce_source, g_source_remove);
  g_ptr_array_set_size (live->watches, 0);
}

void
pt_live_free (PtLive *live)
{
  pt_live_finish (live);
  if (live->launcher && live->ended && !live->signal_number)
    pt_ending_show_failure (live->launcher);
  else if (live->launcher && live->leave_running)
    pt_ending_leave (live->launcher);
  else if (live->launcher)
    pt_ending_stop (live->launcher);
  if (live->pid_fd >= 0)
    close (live->pid_fd);
  g_clear_pointer (&live->launcher, pt_launcher_free);
  g_clear_pointer (&live->board, pt_collector_free);
  g_clear_pointer (&live->preview, pt_snapshot_unref);
  g_ptr_array_unref (live->watches);
  g_strfreev (live->command);
  g_free (live->name);
  g_free (live);
}

void
pt_live_leave_running (PtLive *live)
{
  live->leave_running = TRUE;
}

PtSnapshot *
pt_live_preview (PtLive *live)
{
  return live->preview ? pt_snapshot_ref (live->preview) : NULL;
}

const GPtrArray *
pt_live_watches (const PtLive *live)
{
  return live->watches;
}

const PtLauncher *
pt_live_launcher (const PtLive *live)
{
  return live->launcher;
}
