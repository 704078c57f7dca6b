#include "collectors/log/tracers.h"

#include <string.h>

#define NO_INDEX "4294967295"
#define PAD_DIRECTION_SINK 2

/* The latency tracer gives a name and, from 1.16, an address; addresses recur. */
static PtLogElement *
latency_element (PtLogRun *run, PtLogRecord *record, const char *id_key, const char *name_key,
                 double time_s)
{
  const char *id = pt_log_record_text (record, id_key),
             *name = pt_log_record_text (record, name_key);

  if (!id || !name)
    return NULL;

  PtLogElement *element = g_hash_table_lookup (run->elements_by_id, id);

  if (!element || strcmp (element->name, name) != 0) {
    element = pt_log_run_element (run, name);
    if (element->has_address)
      element = pt_log_run_add_element (run, name);
    element->has_address = TRUE;
    g_hash_table_insert (run->elements_by_id, g_strdup (id), element);
  }
  pt_log_element_touch (element, time_s);
  return element;
}

/* Before 1.16 an end is "ELEMENT_PAD". */
static PtLogElement *
old_latency_element (PtLogRun *run, PtLogRecord *record, const char *key, double time_s)
{
  PtLogPad *pad = pt_log_run_pad_by_name (run, pt_log_record_text (record, key), '_');

  if (pad)
    pt_log_element_touch (pad->element, time_s);
  return pad ? pad->element : NULL;
}

/* A record follows a probe, not a buffer, so their number is no rate: a payloader's 248 packets/s
 * give 30. */
static void
handle_latency (PtLogRun *run, PtLogRecord *record, double time_s)
{
  gboolean is_old = !pt_log_record_text (record, "src-element-id");
  PtLogElement *source =
      is_old ? old_latency_element (run, record, "src", time_s)
             : latency_element (run, record, "src-element-id", "src-element", time_s);
  PtLogElement *sink =
      is_old ? old_latency_element (run, record, "sink", time_s)
             : latency_element (run, record, "sink-element-id", "sink-element", time_s);

  if (!source || !sink)
    return;
  source->roles |= PT_ROLE_SOURCE;
  sink->roles |= PT_ROLE_SINK;
  pt_histogram_add (&sink->end_to_end, pt_log_record_ms (record, "time"), 1);
}

static void
handle_element_latency (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogElement *element = latency_element (run, record, "element-id", "element", time_s);

  if (!element)
    return;
  element->has_latency = TRUE;
  pt_histogram_add (&element->latency, pt_log_record_ms (record, "time"), 1);
}

static void
handle_reported_latency (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogElement *element = latency_element (run, record, "element-id", "element", time_s);

  if (element)
    element->reported_latency_ms = pt_log_record_ms (record, "min");
}

/* The loads in these records are capped, and the process's is divided by the number of cores. The
 * CPU time is neither. */
static void
handle_thread_rusage (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogThread *thread = pt_log_run_thread (run, record->thread, record->thread_is_tid);

  /* The main thread's first record alone has the time before gst_init() taken off. */
  if (thread->has_logged_cpu)
    pt_log_counter_add (&thread->cpu_ns, time_s, pt_log_record_number (record, "time"));
  thread->has_logged_cpu = TRUE;
  pt_log_thread_touch (run, thread, time_s);
}

static void
handle_process_rusage (PtLogRun *run, PtLogRecord *record, double time_s)
{
  pt_log_counter_add (&run->cpu_ns, time_s, pt_log_record_number (record, "time"));
}

static gboolean
is_index (const char *text)
{
  return text && g_ascii_isdigit (*text) && strcmp (text, NO_INDEX) != 0;
}

/* In a log whose beginning is missing, an element has only its index. */
static PtLogElement *
stats_element (PtLogRun *run, const char *index)
{
  if (!is_index (index))
    return NULL;

  PtLogElement *element = g_hash_table_lookup (run->elements_by_id, index);

  if (!element) {
    g_autofree char *name = g_strconcat ("#", index, NULL);

    element = pt_log_run_add_element (run, name);
    g_hash_table_insert (run->elements_by_id, g_strdup (index), element);
  }
  return element;
}

static void
handle_new_element (PtLogRun *run, PtLogRecord *record, double time_s)
{
  const char *index = pt_log_record_text (record, "ix"),
             *name = pt_log_record_text (record, "name");
  const char *type = pt_log_record_text (record, "type");

  if (!is_index (index) || !name || !type)
    return;

  PtLogElement *element = pt_log_run_element (run, name);

  if (element->has_index)
    element = pt_log_run_add_element (run, name);
  element->has_index = TRUE;
  g_free (element->type);
  element->type = g_strdup (type);
  if (pt_log_record_number (record, "is-bin") == 1)
    element->roles |= PT_ROLE_BIN;
  if (strstr (type, "Queue") || strcmp (type, "GstRtpJitterBuffer") == 0)
    element->roles |= PT_ROLE_QUEUE;
  g_hash_table_insert (run->elements_by_id, g_strdup (index), element);
}

/* A pad may be announced before it has a parent, so a buffer's record is what joins the two. */
static void
handle_new_pad (PtLogRun *run, PtLogRecord *record, double time_s)
{
  const char *index = pt_log_record_text (record, "ix"),
             *name = pt_log_record_text (record, "name");
  const char *direction = pt_log_record_text (record, "pad-direction");

  if (!is_index (index) || !name || !direction)
    return;

  PtLogStatsPad *known = pt_log_run_stats_pad (run, index);

  g_free (known->name);
  known->name = g_strdup (name);
  known->is_input = strcmp (direction, G_STRINGIFY (PAD_DIRECTION_SINK)) == 0 ||
                    g_str_has_suffix (direction, "sink") || g_str_has_suffix (direction, "SINK");
}

static PtLogPad *
stats_pad (PtLogRun *run, PtLogRecord *record, const char *pad_key, const char *element_key,
           gboolean is_input)
{
  const char *index = pt_log_record_text (record, pad_key);

  if (!is_index (index))
    return NULL;

  PtLogStatsPad *known = pt_log_run_stats_pad (run, index);
  PtLogElement *element =
      known->pad ? NULL : stats_element (run, pt_log_record_text (record, element_key));

  if (element) {
    g_autofree char *number = g_strconcat ("#", index, NULL);

    known->pad = known->name ? pt_log_run_pad (run, element, known->name, known->is_input)
                             : pt_log_run_pad (run, element, number, is_input);
  }
  return known->pad;
}

static void
count_buffer (PtLogPad *pad, PtLogRecord *record, double time_s)
{
  pt_log_pad_add_buffer (pad, PT_LOG_BY_STATS, time_s,
                         pt_log_record_number (record, "buffer-size"));
  pad->last_duration_ms = pt_log_record_ms (record, "buffer-duration");
  if (pad->is_input) {
    pad->pts_ms = pt_log_record_ms (record, "buffer-pts");
    pad->dts_ms = pt_log_record_ms (record, "buffer-dts");
  } else {
    pt_log_mean_add (&pad->duration_ms, pad->last_duration_ms);
  }
}

static void
note_output (PtLogThread *thread, PtLogPad *pad, double time_s)
{
  if (thread->entered == pad->element)
    pt_histogram_add (&pad->element->processing, 1e3 * (time_s - thread->entered_s), 1);
  thread->entered = NULL;
  thread->origin = pad;
  if (!thread->driver) {
    thread->driver = pad->element;
    g_free (thread->name);
    thread->name = g_strconcat (pad->element->name, ":", pad->name, NULL);
  }
}

/* A buffer that crosses ghost pads is logged at each, by one thread, from its origin onwards. */
static void
handle_buffer (PtLogRun *run, PtLogRecord *record, double time_s)
{
  if (!pt_log_record_text (record, "thread-id")) {
    pt_log_shark_buffer (run, record, time_s);
    return;
  }

  PtLogPad *pad = stats_pad (run, record, "pad-ix", "element-ix", FALSE);
  PtLogPad *peer = stats_pad (run, record, "peer-pad-ix", "peer-element-ix", TRUE);
  gboolean is_pulled = pad && pad->is_input;
  PtLogPad *from = is_pulled ? peer : pad, *to = is_pulled ? pad : peer;
  PtLogThread *thread = pt_log_run_thread (run, record->thread, record->thread_is_tid);

  if (!pt_known (pt_log_record_number (record, "buffer-size")))
    return;
  if (!from) {
    thread->origin = NULL;
  } else if (!(from->element->roles & PT_ROLE_BIN)) {
    count_buffer (from, record, time_s);
    if (is_pulled)
      thread->origin = from;
    else
      note_output (thread, from, time_s);
  }
  if (to && !(to->element->roles & PT_ROLE_BIN)) {
    count_buffer (to, record, time_s);
    to->peer = thread->origin;
    thread->entered = to->element;
    thread->entered_s = time_s;
  }
}

static void
handle_event (PtLogRun *run, PtLogRecord *record, double time_s)
{
  const char *name = pt_log_record_text (record, "name");
  gboolean ends = g_strcmp0 (name, "eos") == 0;

  if (!ends && g_strcmp0 (name, "segment") != 0)
    return;

  PtLogElement *element = stats_element (run, pt_log_record_text (record, "element-ix"));

  if (element)
    element->roles = ends ? element->roles | PT_ROLE_EOS : element->roles & ~PT_ROLE_EOS;
}

static void
take_state (PtLogElement *element, PtLogRecord *message, double time_s)
{
  static const char *const states[] = { "NULL", "READY", "PAUSED", "PLAYING" };
  const char *state = pt_log_record_text (message, "new-state");

  for (guint i = 0; state && i < G_N_ELEMENTS (states); i++) {
    const char *underscore = strrchr (state, '_');

    if (g_ascii_strcasecmp (underscore ? underscore + 1 : state, states[i]) != 0)
      continue;
    element->state = states[i];
    /* Autopluggers try many elements in READY and drop them. */
    if (i >= 2 || pt_known (element->last_s))
      pt_log_element_touch (element, time_s);
    if (i < 2)
      element->roles &= ~PT_ROLE_EOS;
  }
}

/* Bins post their children's messages again as their own, so theirs say nothing of them. */
static void
handle_message (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogElement *element = stats_element (run, pt_log_record_text (record, "element-ix"));
  const char *name = pt_log_record_text (record, "name");
  PtLogRecord message;

  if (!element || !name || (element->roles & PT_ROLE_BIN) || !element->has_index)
    return;
  if (strcmp (name, "eos") == 0)
    element->roles |= PT_ROLE_EOS | PT_ROLE_SINK;
  if (!pt_log_record_open (record, "structure", &message))
    return;
  if (strcmp (name, "state-changed") == 0) {
    take_state (element, &message, time_s);
  } else if (strcmp (name, "qos") == 0) {
    const char *format = pt_log_record_text (&message, "format");

    if (format && (strstr (format, "buffers") || strstr (format, "BUFFERS")))
      pt_log_element_set_dropped (element, time_s, pt_log_record_number (&message, "dropped"));
  } else if (strcmp (name, "error") == 0 && !element->error) {
    const char *debug = pt_log_record_text (&message, "debug");
    const char *last_line = debug ? strrchr (debug, '\n') : NULL;

    /* That is a source passing on an error that another element has posted. */
    if (debug && g_str_has_suffix (debug, "reason error (-5)"))
      return;
    element->error =
        g_strdup (last_line && last_line[1] ? last_line + 1 : "the log does not say why");
    pt_log_element_touch (element, time_s);
  }
}

const PtLogTracer pt_log_core_tracers[] = {
  { "buffer", handle_buffer },
  { "element-latency", handle_element_latency },
  { "latency", handle_latency },
  { "thread-rusage", handle_thread_rusage },
  { "proc-rusage", handle_process_rusage },
  { "event", handle_event },
  { "message", handle_message },
  { "element-reported-latency", handle_reported_latency },
  { "new-element", handle_new_element },
  { "new-pad", handle_new_pad },
  { NULL, NULL },
};
