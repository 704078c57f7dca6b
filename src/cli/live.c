#include "cli/live.h"

#include "cli/alarm.h"
#include "cli/ending.h"
#include "cli/message.h"
#include "collectors/board/board.h"
#include "feed/clock.h"
#include "model/filter.h"

#include <glib-unix.h>
#include <sys/wait.h>

/* While a command starts, its flowgraphs are looked for more often than once an interval. */
#define SEARCH_US (100 * G_TIME_SPAN_MILLISECOND)
#define SEARCH_FOR_US (5 * G_TIME_SPAN_SECOND)
/* A command that ends may have left a pipeline in the background, which takes a while to start. */
#define LINGER_US (2 * G_TIME_SPAN_SECOND)

struct PtLive {
  PtOutlet *outlet;
  PtTargets *targets;
  PtCollector *board;
  PtSnapshot *preview;

  GSource *tick;
  GSource *search;
  guint end_source;
  guint announce_source;

  gint64 interval_us;
  gint64 start_us;
  gint64 due_us;   /* the end of this interval */
  gint64 limit_us; /* the end of the run, by -t or after a signal */
  gint64 linger_until_us;
  guint64 own_cpu_ns;

  gboolean ended;
  gboolean leave_running;
  int signal_number;
};

static gboolean
source_has_ended (PtLive *live)
{
  /* A command's status is there once its end has been reported. */
  if (!pt_targets_have_ended (live->targets) || (live->targets->launcher && live->end_source != 0))
    return FALSE;
  return g_get_monotonic_time () >= live->linger_until_us ||
         !pt_targets_have_newcomer (live->targets, LINGER_US);
}

static PtSnapshot *
new_snapshot (const PtLive *live, gint64 now_us)
{
  PtSnapshot *snapshot = pt_snapshot_new ();

  snapshot->time_s = (double) (now_us - live->start_us) / G_TIME_SPAN_SECOND;
  snapshot->interval_s =
      (double) MAX (now_us - live->targets->interval_start_us, 1) / G_TIME_SPAN_SECOND;
  snapshot->unix_time_s = (double) g_get_real_time () / G_TIME_SPAN_SECOND;
  return snapshot;
}

static void
take_snapshot (PtLive *live, gint64 now_us, gboolean partial)
{
  g_autoptr (PtSnapshot) snapshot = new_snapshot (live, now_us);
  guint64 cpu_ns = pt_clock_ns (CLOCK_PROCESS_CPUTIME_ID);

  snapshot->partial = partial;
  snapshot->monitor_cpu_pct = (double) (cpu_ns - live->own_cpu_ns) / 1e7 / snapshot->interval_s;
  live->own_cpu_ns = cpu_ns;
  pt_targets_collect (live->targets, snapshot, now_us);
  live->board->collect (live->board, snapshot);
  g_clear_pointer (&live->preview, pt_snapshot_unref);
  pt_outlet_deliver (live->outlet, snapshot, FALSE);
}

static void
end_source (PtLive *live)
{
  PtOutlet *outlet = live->outlet;
  int wait_status;
  g_autofree char *how = pt_targets_describe_end (live->targets, &wait_status);

  if (live->targets->launcher)
    outlet->status =
        WIFSIGNALED (wait_status) ? 128 + WTERMSIG (wait_status) : WEXITSTATUS (wait_status);
  live->ended = TRUE;
  pt_live_finish (live);
  if (!outlet->for_screen && !live->signal_number && (wait_status != 0 || !live->targets->launcher))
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
  if (!live->outlet->done)
    pt_targets_update (live->targets);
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
    pt_targets_update (live->targets);
  if (orphaned && source_has_ended (live))
    return on_tick (live);
  if (orphaned || (!live->targets->saw_pipeline && now_us < live->start_us + SEARCH_FOR_US))
    g_source_set_ready_time (live->search, now_us + SEARCH_US);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_announcement (int fd, GIOCondition condition, gpointer targets)
{
  pt_targets_accept_feeds (targets);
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
  if (live->targets->launcher) {
    pt_launcher_signal (live->targets->launcher, number);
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
  live->due_us = live->targets->interval_start_us + live->interval_us;
  schedule (live);
}

PtLive *
pt_live_new (PtOutlet *outlet, GError **error)
{
  PtTargets *targets = pt_targets_new (outlet, error);

  if (!targets)
    return NULL;

  PtLive *live = g_new0 (PtLive, 1);

  live->outlet = outlet;
  live->targets = targets;
  return live;
}

gboolean
pt_live_start (PtLive *live, GError **error)
{
  const PtOptions *options = live->outlet->options;

  live->board = pt_board_collector_new ();
  if (!pt_targets_start (live->targets, error))
    return FALSE;
  live->start_us = live->targets->interval_start_us;
  live->limit_us = options->duration_s > 0
                       ? live->start_us + llround (options->duration_s * G_TIME_SPAN_SECOND)
                       : G_MAXINT64;
  pt_live_set_interval (live, options->interval_s);
  if (live->outlet->for_screen) {
    live->preview = new_snapshot (live, live->start_us);
    pt_watch_preview (live->targets->watches->pdata[0], live->preview);
    live->board->collect (live->board, live->preview);
    pt_filter_forget_rates (live->preview);
  }
  live->own_cpu_ns = pt_clock_ns (CLOCK_PROCESS_CPUTIME_ID);
  return TRUE;
}

void
pt_live_begin (PtLive *live)
{
  int end_fd = live->targets->end_fd;

  live->tick = pt_alarm_new (on_tick, live);
  live->search = pt_alarm_new (on_search, live);
  schedule (live);
  if (end_fd >= 0)
    live->end_source = g_unix_fd_add (end_fd, G_IO_IN | G_IO_HUP, on_end, live);
  if (live->targets->launcher) {
    live->announce_source =
        g_unix_fd_add_full (G_PRIORITY_HIGH, live->targets->launcher->announce_fd, G_IO_IN,
                            on_announcement, live->targets, NULL);
    g_source_set_ready_time (live->search, live->start_us + SEARCH_US);
  }
  pt_watch_introduce (live->targets->watches->pdata[0]);
}

void
pt_live_finish (PtLive *live)
{
  g_clear_pointer (&live->tick, pt_alarm_free);
  g_clear_pointer (&live->search, pt_alarm_free);
  g_clear_handle_id (&live->end_source, g_source_remove);
  g_clear_handle_id (&live->announce_source, g_source_remove);
  g_ptr_array_set_size (live->targets->watches, 0);
}

void
pt_live_free (PtLive *live)
{
  PtLauncher *launcher = live->targets->launcher;

  pt_live_finish (live);
  if (launcher && live->ended && !live->signal_number)
    pt_ending_show_failure (launcher);
  else if (launcher && live->leave_running)
    pt_ending_leave (launcher);
  else if (launcher)
    pt_ending_stop (launcher);
  pt_targets_free (live->targets);
  g_clear_pointer (&live->board, pt_collector_free);
  g_clear_pointer (&live->preview, pt_snapshot_unref);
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

const PtTargets *
pt_live_targets (const PtLive *live)
{
  return live->targets;
}
