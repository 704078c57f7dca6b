#include "cli/watch.h"

#include "collectors/gnuradio/gnuradio.h"
#include "collectors/gstreamer/gstreamer.h"
#include "model/error.h"
#include "target/attach.h"

/* A tracer comes with a thread, so a feed is looked for only this many times after one is born. */
#define LOOKS_AFTER_BIRTH 3

PtWatch *
pt_watch_new (PtOutlet *outlet, int pid, const PtThreadsSettings *settings, const char *untraced,
              GError **error)
{
  PtCollector *threads = pt_threads_collector_new (pid, settings, error);

  if (!threads)
    return NULL;

  PtWatch *watch = g_new0 (PtWatch, 1);

  watch->pid = pid;
  watch->threads = threads;
  watch->outlet = outlet;
  watch->launched = settings->from_start;
  watch->untraced = untraced;
  return watch;
}

void
pt_watch_introduce (PtWatch *watch)
{
  watch->introduced = TRUE;
  if (watch->outlet->handlers.process)
    watch->outlet->handlers.process (watch->pid, watch->gstreamer, watch->outlet->data);
}

static void
take_leave (PtWatch *watch)
{
  if (watch->introduced && watch->outlet->handlers.process_ended)
    watch->outlet->handlers.process_ended (watch->pid, watch->outlet->data);
}

void
pt_watch_free (PtWatch *watch)
{
  take_leave (watch);
  g_clear_pointer (&watch->gstreamer, pt_collector_free);
  g_clear_pointer (&watch->gnuradio, pt_collector_free);
  pt_collector_free (watch->threads);
  g_free (watch->feed_problem);
  g_free (watch);
}

gboolean
pt_watch_has_ended (PtWatch *watch)
{
  return pt_proc_stat_has_ended (pt_threads_collector_stat (watch->threads));
}

static void
open_feed (PtWatch *watch, gboolean from_start)
{
  g_autoptr (GError) error = NULL;

  watch->gstreamer = pt_gstreamer_collector_new (watch->pid, from_start, &error);
  g_free (watch->feed_problem);
  watch->feed_problem = error ? g_strdup (error->message) : NULL;
  if (!watch->gstreamer)
    return;
  if (!from_start) {
    g_autoptr (PtSnapshot) baseline = pt_snapshot_new ();

    pt_threads_collector_peek (watch->threads, baseline);
    watch->gstreamer->collect (watch->gstreamer, baseline);
  }
  if (watch->introduced)
    pt_watch_introduce (watch);
}

void
pt_watch_accept_feed (PtWatch *watch)
{
  /* A second announcement comes from another program, which the process has become. */
  if (watch->announced && watch->gstreamer) {
    take_leave (watch);
    g_clear_pointer (&watch->gstreamer, pt_collector_free);
  }
  watch->announced = TRUE;
  if (!watch->gstreamer)
    open_feed (watch, TRUE);
}

void
pt_watch_look (PtWatch *watch)
{
  guint32 n_born = pt_threads_collector_n_born (watch->threads);

  if (n_born != watch->n_born)
    watch->looks_left = LOOKS_AFTER_BIRTH;
  watch->n_born = n_born;
  if (watch->gnuradio || pt_watch_has_ended (watch))
    return;

  gboolean is_first_look = watch->probe.library_kib == 0;
  PtProcessKind kind = pt_find_kind_again (watch->pid, &watch->probe);

  if (kind == PT_KIND_GNURADIO)
    watch->gnuradio = pt_gnuradio_collector_new (watch->pid);
  if (watch->gstreamer || watch->looks_left == 0)
    return;
  watch->looks_left--;
  /* The first look also finds a GStreamer that is linked into the program. */
  if (kind == PT_KIND_GSTREAMER || (is_first_look && !watch->launched))
    open_feed (watch, FALSE);
  if (kind == PT_KIND_GSTREAMER && watch->launched && !watch->streams)
    watch->streams = pt_find_streaming_thread (watch->pid);
}

gboolean
pt_watch_attach (PtWatch *watch, GError **error)
{
  if (pt_watch_has_ended (watch))
    return pt_fail (error, "Cannot attach to process %d: it has ended", watch->pid);
  if (!watch->gstreamer)
    open_feed (watch, FALSE);
  /* A flowgraph is read from outside. */
  if (watch->gstreamer || watch->gnuradio)
    return TRUE;
  if (!pt_attach (watch->pid, error))
    return FALSE;
  open_feed (watch, FALSE);
  if (!watch->gstreamer)
    pt_fail (error, "%s",
             watch->feed_problem ? watch->feed_problem
                                 : "The process ended while pipetop attached to it");
  return watch->gstreamer != NULL;
}

/* Why the process has no blocks, if it should have some. */
static const char *
explain_missing_blocks (const PtWatch *watch)
{
  if (watch->gstreamer || watch->gnuradio)
    return NULL;
  if (watch->probe.forbidden)
    return "Only threads are measured: it is not ours to read; run pipetop as root";
  if (watch->feed_problem)
    return watch->feed_problem;
  /* A launched process is traced from its first pipeline on. */
  if (watch->probe.kind != PT_KIND_GSTREAMER || (watch->launched && !watch->streams))
    return NULL;
  if (watch->untraced)
    return watch->untraced;
  return "Only threads are measured; --attach, or the key a on the screen, adds each element's "
         "CPU, rates, queues and latency";
}

/* Completes the process that the threads collector has just added. */
static void
collect_blocks (PtWatch *watch, PtSnapshot *snapshot)
{
  guint place = snapshot->processes->len - 1;
  PtProcess *process = &g_array_index (snapshot->processes, PtProcess, place);
  const char *kernel_state = process->state;

  watch->finished = g_strcmp0 (kernel_state, "ended") == 0;
  process->kind = watch->probe.kind;
  /* The feed stays mapped after the end; a flowgraph is read by a pid that may be another's. */
  if (watch->gstreamer)
    watch->gstreamer->collect (watch->gstreamer, snapshot);
  if (watch->gnuradio && !watch->finished)
    watch->gnuradio->collect (watch->gnuradio, snapshot);

  process = &g_array_index (snapshot->processes, PtProcess, place);
  if (kernel_state)
    process->state = kernel_state;
  if (!process->note && !watch->finished)
    process->note = pt_snapshot_text (snapshot, explain_missing_blocks (watch));
}

void
pt_watch_collect (PtWatch *watch, PtSnapshot *snapshot)
{
  if (watch->gstreamer)
    pt_threads_collector_set_exit_cpu (watch->threads,
                                       pt_gstreamer_collector_exit_cpu_ns (watch->gstreamer));
  watch->threads->collect (watch->threads, snapshot);
  collect_blocks (watch, snapshot);
}

void
pt_watch_preview (PtWatch *watch, PtSnapshot *snapshot)
{
  pt_threads_collector_peek (watch->threads, snapshot);
  collect_blocks (watch, snapshot);
  watch->finished = FALSE;
}
