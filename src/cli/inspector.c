#include "cli/inspector.h"

#include "cli/message.h"
#include "cli/profiling.h"
#include "cli/tracing.h"
#include "collectors/gstreamer/gstreamer.h"
#include "feed/clock.h"
#include "model/error.h"

#include <unistd.h>

/* The pool holds 200 ms of the fastest pipeline. */
#define TIMELINE_INTERVAL_MS 50
/* A sample may reach its ring this long after its time. */
#define SAMPLE_DELAY_NS 20000000

typedef struct {
  int pid;
  PtCollector *gstreamer;
  PtTimeline *timeline; /* while something needs it */
  guint64 dropped;      /* what the traces have been told of */
  PtSampler *sampler;   /* the profiling's */
  guint64 sampled_ns;   /* the samples up to this time have been read */
} Process;

struct PtInspector {
  PtSession *session;
  const PtOptions *options;
  const PtSessionHandlers *handlers;
  gpointer data;
  GArray *processes;
  PtProfiling *profiling;
  PtTracing *trace;
  PtTracing *slow_trace;
  guint timer;
  guint64 snapshot_ns; /* when the latest was taken */
  gboolean had_timeline;
  GError *failure; /* of a process that came later */
  GString *farewell;
};

static void
clear_process (gpointer data)
{
  g_clear_pointer (&((Process *) data)->timeline, pt_timeline_free);
}

PtInspector *
pt_inspector_new (PtSession *session, const PtOptions *options)
{
  PtInspector *self = g_new0 (PtInspector, 1);

  self->session = session;
  self->options = options;
  self->processes = g_array_new (FALSE, FALSE, sizeof (Process));
  g_array_set_clear_func (self->processes, clear_process);
  self->farewell = g_string_new (NULL);
  return self;
}

void
pt_inspector_free (PtInspector *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  g_array_unref (self->processes);
  g_clear_pointer (&self->profiling, pt_profiling_free);
  g_clear_pointer (&self->trace, pt_tracing_free);
  g_clear_pointer (&self->slow_trace, pt_tracing_free);
  g_clear_error (&self->failure);
  g_string_free (self->farewell, TRUE);
  g_free (self);
}

static void
on_moment (const PtMoment *moment, gpointer data)
{
  PtInspector *self = data;

  if (self->trace)
    pt_tracing_add_moment (self->trace, moment);
  if (self->slow_trace)
    pt_tracing_add_moment (self->slow_trace, moment);
}

static void
on_slow_call (const PtSlowCall *call, gpointer data)
{
  pt_tracing_add_slow_call (((PtInspector *) data)->slow_trace, call);
}

static PtBlockId
block_at (int tid, guint64 time_ns, gpointer data)
{
  const Process *process = data;

  return process->timeline ? pt_timeline_block_at (process->timeline, tid, time_ns) : PT_NO_BLOCK;
}

static gboolean
joins_samples (const PtInspector *self, const Process *process)
{
  return process->sampler && pt_profiling_is_of_block (self->profiling);
}

static void
read_timeline (PtInspector *self, Process *process)
{
  PtTimelineSink sink = {
    .moment = self->trace || self->slow_trace ? on_moment : NULL,
    .slow_call = on_slow_call,
    .slow_ns = self->slow_trace ? (guint64) (self->options->slow_call_s * 1e9) : 0,
    .remember_from_ns = joins_samples (self, process) ? process->sampled_ns - SAMPLE_DELAY_NS : 0,
    .data = self,
  };

  pt_timeline_read (process->timeline, &sink);

  guint64 dropped = pt_timeline_dropped (process->timeline) - process->dropped;

  process->dropped += dropped;
  if (self->trace)
    pt_tracing_add_dropped (self->trace, dropped);
  if (self->slow_trace)
    pt_tracing_add_dropped (self->slow_trace, dropped);
}

static void
read_process (PtInspector *self, Process *process)
{
  guint64 marked_ns = pt_clock_ns (CLOCK_MONOTONIC);

  if (process->sampler)
    pt_sampler_mark (process->sampler);
  if (process->timeline)
    read_timeline (self, process);
  if (process->sampler)
    pt_sampler_read (process->sampler, block_at, process);
  process->sampled_ns = marked_ns;
}

static gboolean
read_all (gpointer data)
{
  PtInspector *self = data;

  PT_EACH (Process, process, self->processes)
    read_process (self, process);
  return G_SOURCE_CONTINUE;
}

static gboolean
equip (PtInspector *self, Process *process, GError **error)
{
  if (!self->profiling)
    process->sampler = NULL;
  if (self->profiling && !process->sampler && pt_profiling_covers (self->profiling, process->pid)) {
    process->sampled_ns = pt_clock_ns (CLOCK_MONOTONIC);
    process->sampler = pt_profiling_add_process (self->profiling, process->pid, error);
    if (!process->sampler)
      return FALSE;
  }
  if (!self->trace && !self->slow_trace && !joins_samples (self, process)) {
    clear_process (process);
  } else if (process->gstreamer && !process->timeline) {
    PtPool *pool = pt_pool_open (process->pid, error);

    if (!pool)
      return FALSE;
    process->timeline =
        pt_timeline_new (process->pid, pool, pt_gstreamer_collector_name, process->gstreamer);
    process->dropped = 0;
    pt_gstreamer_collector_ring (process->gstreamer);
    self->had_timeline = TRUE;
  }
  return TRUE;
}

/* Gives each process the sampler and the timeline that are needed now, and takes the others. */
static gboolean
equip_all (PtInspector *self, GError **error)
{
  guint interval_ms = G_MAXUINT;
  gboolean ok = TRUE;

  PT_EACH (Process, process, self->processes) {
    ok &= equip (self, process, ok ? error : NULL);
    if (process->timeline)
      interval_ms = MIN (interval_ms, TIMELINE_INTERVAL_MS);
    if (process->sampler)
      interval_ms = MIN (interval_ms, pt_sampler_interval_ms (process->sampler));
  }
  g_clear_handle_id (&self->timer, g_source_remove);
  if (interval_ms != G_MAXUINT)
    self->timer = g_timeout_add (interval_ms, read_all, self);
  return ok;
}

static Process *
find_process (const PtInspector *self, int pid)
{
  PT_EACH (Process, process, self->processes) {
    if (process->pid == pid)
      return process;
  }
  return NULL;
}

/* Whether the run has no other purpose than what the inspector does. */
static gboolean
is_command (const PtInspector *self)
{
  return self->handlers == NULL;
}

static void
on_process (int pid, PtCollector *gstreamer, gpointer data)
{
  PtInspector *self = data;

  if (!find_process (self, pid))
    g_array_append_vals (self->processes, &(Process){ .pid = pid }, 1);
  find_process (self, pid)->gstreamer = gstreamer;
  equip_all (self, self->failure ? NULL : &self->failure);
  /* It was too short-lived to be sampled. */
  if (g_error_matches (self->failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    g_clear_error (&self->failure);
  if (self->failure && is_command (self))
    pt_session_quit (self->session, FALSE);
  if (self->handlers && self->handlers->process)
    self->handlers->process (pid, gstreamer, self->data);
}

static void
on_process_ended (int pid, gpointer data)
{
  PtInspector *self = data;
  Process *process = find_process (self, pid);

  if (process) {
    read_process (self, process);
    if (process->sampler)
      pt_sampler_stop (process->sampler);
    g_array_remove_index (self->processes, process - &g_array_index (self->processes, Process, 0));
  }
  if (self->processes->len == 0)
    g_clear_handle_id (&self->timer, g_source_remove);
  if (self->processes->len == 0 && self->profiling)
    pt_profiling_end (self->profiling);
  if (self->handlers && self->handlers->process_ended)
    self->handlers->process_ended (pid, self->data);
}

static void
on_annotate (PtSnapshot *snapshot, gpointer data)
{
  PtInspector *self = data;

  self->snapshot_ns = pt_clock_ns (CLOCK_MONOTONIC);
  read_all (self);
  if (self->slow_trace)
    pt_tracing_annotate (self->slow_trace, snapshot);
  if (self->failure && !is_command (self)) {
    pt_snapshot_add_event (snapshot, PT_NO_BLOCK, self->failure->message);
    g_clear_error (&self->failure);
  }
  if (self->handlers && self->handlers->annotate)
    self->handlers->annotate (snapshot, self->data);
}

/* A process that was running already has all its blocks and threads by its first snapshot. */
static gboolean
check_command (PtInspector *self, GError **error)
{
  gboolean launched =
      self->options->source == PT_SOURCE_COMMAND || self->options->source == PT_SOURCE_DEMO;

  return (!self->trace || pt_tracing_check (self->trace, error)) &&
         (!self->slow_trace || pt_tracing_check (self->slow_trace, error)) &&
         (!self->profiling || launched || pt_profiling_check_scope (self->profiling, error));
}

static gboolean
on_snapshot (const PtSnapshot *snapshot, gpointer data, GError **error)
{
  PtInspector *self = data;
  guint64 end_ns = pt_session_is_live (self->session)
                       ? self->snapshot_ns
                       : (guint64) (CLAMP (snapshot->time_s, 0, 1e9) * 1e9);

  if (self->profiling)
    pt_profiling_add_snapshot (self->profiling, snapshot);
  if (self->trace)
    pt_tracing_add_snapshot (self->trace, snapshot, end_ns);
  if (self->slow_trace)
    pt_tracing_add_snapshot (self->slow_trace, snapshot, end_ns);
  if (is_command (self))
    return check_command (self, error);
  return !self->handlers->snapshot || self->handlers->snapshot (snapshot, self->data, error);
}

static void
on_ended (const char *how, gpointer data)
{
  PtInspector *self = data;

  if (self->handlers && self->handlers->ended)
    self->handlers->ended (how, self->data);
}

static char *
finish (PtInspector *self, PtTracing **tracing, GError **error)
{
  read_all (self);

  g_autofree char *line = pt_tracing_finish (*tracing, error);

  g_clear_pointer (tracing, pt_tracing_free);
  equip_all (self, NULL);
  if (line && !self->had_timeline && pt_session_is_live (self->session))
    return g_strconcat (line, "; calls are seen only in GStreamer, launched or with --attach",
                        NULL);
  return g_steal_pointer (&line);
}

static gboolean
finish_for_farewell (PtInspector *self, PtTracing **tracing, GError **error)
{
  g_autofree char *line = finish (self, tracing, error);

  if (line)
    g_string_append_printf (self->farewell, "%s%s", self->farewell->len ? "\n" : "", line);
  return line != NULL;
}

int
pt_inspector_run (PtInspector *self, const PtSessionHandlers *handlers, gpointer data,
                  GError **error)
{
  static const PtSessionHandlers own = { .snapshot = on_snapshot,
                                         .process = on_process,
                                         .process_ended = on_process_ended,
                                         .annotate = on_annotate,
                                         .ended = on_ended };
  const PtOptions *options = self->options;
  g_autoptr (GError) failure = NULL;

  self->handlers = handlers;
  self->data = data;
  if (options->slow_call_s > 0) {
    self->slow_trace =
        pt_tracing_new (is_command (self) && self->profiling ? NULL : options->output, TRUE,
                        options->interval_s, error);
    if (!self->slow_trace)
      return 1;
  }

  if (is_command (self) && pt_session_is_live (self->session) && options->duration_s == 0 &&
      options->count == 0 && isatty (STDERR_FILENO))
    pt_message ("%s until the process ends or you press Ctrl-C",
                self->profiling ? "Sampling" : "Tracing");

  int status = pt_session_run (self->session, &own, self, &failure);

  if (!failure && is_command (self))
    failure = g_steal_pointer (&self->failure);
  if (!failure && is_command (self) && self->profiling)
    pt_profiling_check_scope (self->profiling, &failure);
  if (self->trace)
    finish_for_farewell (self, &self->trace, failure ? NULL : &failure);
  if (self->slow_trace)
    finish_for_farewell (self, &self->slow_trace, failure ? NULL : &failure);
  if (!failure)
    return status;
  g_propagate_error (error, g_steal_pointer (&failure));
  return 1;
}

const char *
pt_inspector_farewell (PtInspector *self)
{
  return self->farewell->len ? self->farewell->str : NULL;
}

gboolean
pt_inspector_start_profile (PtInspector *self, PtProfileScope scope, GError **error)
{
  const PtSnapshot *latest = pt_session_history (self->session)->snapshots[0];

  pt_inspector_stop_profile (self);
  if (!pt_sampler_check (error))
    return FALSE;
  if (!pt_session_is_live (self->session) || (latest && self->processes->len == 0))
    return pt_fail (error, "Only a running process can be profiled");
  self->profiling = pt_profiling_new (scope);
  if (!equip_all (self, error)) {
    pt_inspector_stop_profile (self);
    return FALSE;
  }
  if (latest)
    pt_profiling_add_snapshot (self->profiling, latest);
  return TRUE;
}

PtProfile *
pt_inspector_profile (PtInspector *self)
{
  read_all (self);
  return self->profiling ? pt_profiling_profile (self->profiling) : NULL;
}

void
pt_inspector_stop_profile (PtInspector *self)
{
  g_clear_pointer (&self->profiling, pt_profiling_free);
  equip_all (self, NULL);
}

gboolean
pt_inspector_start_trace (PtInspector *self, const char *path, GError **error)
{
  g_return_val_if_fail (!self->trace, FALSE);
  read_all (self);
  self->trace = pt_tracing_new (path, FALSE, self->options->interval_s, error);
  if (!self->trace)
    return FALSE;
  if (!equip_all (self, error)) {
    g_clear_pointer (&self->trace, pt_tracing_free);
    equip_all (self, NULL);
    return FALSE;
  }
  PT_EACH (Process, process, self->processes) {
    if (process->timeline)
      pt_timeline_introduce_threads (process->timeline);
  }
  return TRUE;
}

gboolean
pt_inspector_is_tracing (PtInspector *self)
{
  return self->trace != NULL;
}

char *
pt_inspector_finish_trace (PtInspector *self, GError **error)
{
  g_return_val_if_fail (self->trace, NULL);
  return finish (self, &self->trace, error);
}
