#include "collectors/log/tracers.h"

#include <string.h>

#define MAX_DEVICES 1024
#define MAX_SCHEDULE_NAME 63
/* Rows of one run of top are logged at once. */
#define ONE_REPORT_S 0.1
#define MAX_NAMESAKES 1024

static PtLogElement *
touch_element (PtLogRun *run, PtLogRecord *record, const char *key, double time_s)
{
  const char *name = pt_log_record_text (record, key);
  PtLogElement *element = name ? pt_log_run_element (run, name) : NULL;

  if (element)
    pt_log_element_touch (element, time_s);
  return element;
}

static PtLogPad *
touch_pad (PtLogRun *run, PtLogRecord *record, const char *key, double time_s)
{
  PtLogPad *pad = pt_log_run_pad_by_name (run, pt_log_record_text (record, key), '_');

  if (pad)
    pt_log_element_touch (pad->element, time_s);
  return pad;
}

static void
add_load (PtLogRun *run, PtLogRecord *record, double time_s, PtDeviceKind kind)
{
  double number = pt_log_record_number (record, "number");
  double load_pct = pt_log_record_number (record, "load");
  char name[16];

  if (!(number < MAX_DEVICES && load_pct <= 100))
    return;
  g_snprintf (name, sizeof name, kind == PT_DEVICE_CORE ? PT_CORE_NAME_FORMAT : "gpu%d",
              (int) number);
  pt_log_periodic_add_level (&pt_log_run_device (run, kind, name)->load_pct, time_s, load_pct);
}

/* It is per core, and its first value is the mean since the machine booted. */
static void
handle_cpuusage (PtLogRun *run, PtLogRecord *record, double time_s)
{
  add_load (run, record, time_s, PT_DEVICE_CORE);
}

static void
handle_gpuusage (PtLogRun *run, PtLogRecord *record, double time_s)
{
  add_load (run, record, time_s, PT_DEVICE_ACCELERATOR);
}

static void
handle_proctime (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogElement *element = touch_element (run, record, "element", time_s);

  if (element)
    pt_histogram_add (&element->processing, pt_log_record_ms (record, "time"), 1);
}

/* It is logged at the input of a sink, and at the output of every other element. */
static void
handle_interlatency (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogPad *from = touch_pad (run, record, "from_pad", time_s);
  PtLogPad *to = touch_pad (run, record, "to_pad", time_s);

  if (!from || !to)
    return;
  from->element->roles |= PT_ROLE_SOURCE;
  if (to->is_input)
    to->element->roles |= PT_ROLE_SINK;
  to->element->end_to_end_is_at_output = !to->is_input;
  pt_histogram_add (&to->element->end_to_end, pt_log_record_ms (record, "time"), 1);
}

/* Despite its name, `fps` is the count since the last report; `bitrate` likewise. */
static void
handle_framerate (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogPad *pad = touch_pad (run, record, "pad", time_s);

  if (pad)
    pt_log_periodic_add_count (&pad->frames, time_s, pt_log_record_number (record, "fps"));
}

static void
handle_bitrate (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogPad *pad = touch_pad (run, record, "pad", time_s);

  if (pad)
    pt_log_periodic_add_count (&pad->bits, time_s, pt_log_record_number (record, "bitrate"));
}

static void
handle_scheduletime (PtLogRun *run, PtLogRecord *record, double time_s)
{
  const char *name = pt_log_record_text (record, "pad");

  /* A name that was cut no longer says whose pad it is. */
  if (!name || strlen (name) == MAX_SCHEDULE_NAME)
    return;

  PtLogPad *pad = pt_log_run_pad_by_name (run, name, '_');

  if (pad)
    pt_log_pad_add_buffer (pad, PT_LOG_BY_SCHEDULE, time_s, PT_UNKNOWN);
}

void
pt_log_shark_buffer (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogPad *pad = pt_log_run_pad_by_name (run, pt_log_record_text (record, "pad"), ':');
  double bytes = pt_log_record_number (record, "size");

  if (!pad || !pt_known (bytes))
    return;
  pt_log_pad_add_buffer (pad, PT_LOG_BY_BUFFER, time_s, bytes);
  pt_log_mean_add (&pad->duration_ms, pt_log_record_ms (record, "duration"));
}

static void
handle_queuelevel (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogElement *queue = touch_element (run, record, "queue", time_s);
  double levels[] = { [PT_LOG_QUEUE_FILL_PCT] = PT_UNKNOWN,
                      [PT_LOG_QUEUE_BUFFERS] = pt_log_record_number (record, "size_buffers"),
                      [PT_LOG_QUEUE_BYTES] = pt_log_record_number (record, "size_bytes"),
                      [PT_LOG_QUEUE_TIME_MS] = pt_log_record_ms (record, "size_time") };

  if (!queue)
    return;
  queue->roles |= PT_ROLE_QUEUE;
  if (!queue->type)
    queue->type = g_strdup ("queue");
  queue->limits[PT_LOG_QUEUE_BUFFERS] = pt_log_record_number (record, "max_size_buffers");
  queue->limits[PT_LOG_QUEUE_BYTES] = pt_log_record_number (record, "max_size_bytes");
  queue->limits[PT_LOG_QUEUE_TIME_MS] = pt_log_record_ms (record, "max_size_time");
  for (guint i = PT_LOG_QUEUE_BUFFERS; i < PT_LOG_N_QUEUE_LEVELS; i++) {
    if (queue->limits[i] > 0 && pt_known (levels[i]))
      levels[PT_LOG_QUEUE_FILL_PCT] =
          fmax (levels[PT_LOG_QUEUE_FILL_PCT], MIN (100 * levels[i] / queue->limits[i], 100));
  }
  for (guint i = 0; i < PT_LOG_N_QUEUE_LEVELS; i++)
    pt_log_mean_add (&queue->levels[i], levels[i]);
}

/* Threads have only names here, and those repeat, so namesakes go by their place in a report. */
static void
handle_threadmonitor (PtLogRun *run, PtLogRecord *record, double time_s)
{
  const char *name = pt_log_record_text (record, "name");
  double cpu_pct = pt_log_record_number (record, "cpu_usage");

  for (guint place = 0; name && pt_known (cpu_pct) && place < MAX_NAMESAKES; place++) {
    g_autofree char *key = g_strdup_printf ("%u %s", place, name);
    PtLogThread *thread = g_hash_table_lookup (run->threads_by_name, key);

    if (thread && time_s - thread->last_s < ONE_REPORT_S)
      continue;
    if (!thread) {
      thread = pt_log_run_add_thread (run, name, 0);
      g_hash_table_insert (run->threads_by_name, g_steal_pointer (&key), thread);
    }
    if (!thread->driver && strchr (name, ':')) {
      g_autofree char *element = g_strndup (name, strrchr (name, ':') - name);

      thread->driver = pt_log_run_find_element (run, element);
    }
    pt_log_thread_touch (run, thread, time_s);
    pt_log_periodic_add_level (&thread->cpu_pct, time_s, cpu_pct);
    return;
  }
}

static void
handle_bufferdrop (PtLogRun *run, PtLogRecord *record, double time_s)
{
  PtLogElement *sink = touch_element (run, record, "name", time_s);

  if (sink)
    pt_log_element_set_dropped (sink, time_s, pt_log_record_number (record, "buffers_drop"));
}

const PtLogTracer pt_log_shark_tracers[] = {
  { "proctime", handle_proctime },           { "interlatency", handle_interlatency },
  { "queuelevel", handle_queuelevel },       { "scheduletime", handle_scheduletime },
  { "framerate", handle_framerate },         { "bitrate", handle_bitrate },
  { "cpuusage", handle_cpuusage },           { "gpuusage", handle_gpuusage },
  { "threadmonitor", handle_threadmonitor }, { "bufferdrop", handle_bufferdrop },
  { "proc_time", handle_proctime },          { NULL, NULL },
};
