#include "collectors/log/run.h"

#include <string.h>

/* Either name may hold underscores, so the pad is taken to be of a usual form, or else one word. */
#define ELEMENT_AND_PAD                                                                            \
  "^(.+?)_((?:recv|send)_(?:rtp|rtcp|fec)_(?:src|sink)(?:_\\d+)*|"                                 \
  "(?:src|sink|video|audio|subtitle|text)(?:_\\d+)+|[^_]+)$"

static guint
hash_name (gconstpointer name)
{
  guint hash = 5381;

  for (const char *at = name; *at; at++)
    hash = hash * 33 + (*at == '-' ? '_' : *at);
  return hash;
}

static gboolean
names_are_alike (gconstpointer first, gconstpointer second)
{
  const char *a = first, *b = second;

  for (; *a && (*a == *b || (strchr ("-_", *a) && *b && strchr ("-_", *b))); a++)
    b++;
  return *a == *b;
}

static void
free_pad (gpointer data)
{
  PtLogPad *pad = data;

  g_free (pad->name);
  g_free (pad);
}

static void
free_stats_pad (gpointer data)
{
  PtLogStatsPad *pad = data;

  g_free (pad->name);
  g_free (pad);
}

static void
free_element (gpointer data)
{
  PtLogElement *element = data;

  g_clear_pointer (&element->latency, g_array_unref);
  g_clear_pointer (&element->processing, g_array_unref);
  g_clear_pointer (&element->end_to_end, g_array_unref);
  g_ptr_array_unref (element->pads);
  g_free (element->name);
  g_free (element->type);
  g_free (element->error);
  g_free (element);
}

static void
free_thread (gpointer data)
{
  PtLogThread *thread = data;

  g_free (thread->name);
  g_free (thread);
}

static void
free_device (gpointer data)
{
  PtLogDevice *device = data;

  g_free (device->name);
  g_free (device);
}

PtLogRun *
pt_log_run_new (int pid, double offset_s, PtLogTotals *totals)
{
  PtLogRun *run = g_new0 (PtLogRun, 1);

  run->pid = pid;
  run->offset_s = offset_s;
  run->totals = totals;
  run->elements = g_ptr_array_new_with_free_func (free_element);
  run->threads = g_ptr_array_new_with_free_func (free_thread);
  run->devices = g_ptr_array_new_with_free_func (free_device);
  run->active_elements = g_ptr_array_new ();
  run->active_threads = g_ptr_array_new ();
  run->elements_by_name = g_hash_table_new (hash_name, names_are_alike);
  run->elements_by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  run->pads_by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_stats_pad);
  run->pads_by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  run->threads_by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  run->threads_by_number = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  return run;
}

void
pt_log_run_free (PtLogRun *run)
{
  g_hash_table_unref (run->elements_by_name);
  g_hash_table_unref (run->elements_by_id);
  g_hash_table_unref (run->pads_by_id);
  g_hash_table_unref (run->pads_by_name);
  g_hash_table_unref (run->threads_by_name);
  g_hash_table_unref (run->threads_by_number);
  g_ptr_array_unref (run->active_elements);
  g_ptr_array_unref (run->active_threads);
  g_ptr_array_unref (run->elements);
  g_ptr_array_unref (run->threads);
  g_ptr_array_unref (run->devices);
  g_free (run);
}

PtLogElement *
pt_log_run_add_element (PtLogRun *run, const char *name)
{
  PtLogElement *element = g_new0 (PtLogElement, 1);

  element->run = run;
  element->number = run->totals->n_elements++;
  element->name = g_strdup (name);
  element->last_s = element->reported_latency_ms = PT_UNKNOWN;
  element->pads = g_ptr_array_new_with_free_func (free_pad);
  g_ptr_array_add (run->elements, element);
  g_hash_table_replace (run->elements_by_name, element->name, element);
  run->totals->n_objects++;
  return element;
}

PtLogElement *
pt_log_run_find_element (const PtLogRun *run, const char *name)
{
  return g_hash_table_lookup (run->elements_by_name, name);
}

PtLogElement *
pt_log_run_element (PtLogRun *run, const char *name)
{
  PtLogElement *element = pt_log_run_find_element (run, name);

  if (!element)
    return pt_log_run_add_element (run, name);
  /* Only the true spelling has a '-'. Both are of one length and one hash. */
  if (strchr (name, '-') && !strchr (element->name, '-'))
    memcpy (element->name, name, strlen (name) + 1);
  return element;
}

PtLogPad *
pt_log_run_pad (PtLogRun *run, PtLogElement *element, const char *name, gboolean is_input)
{
  for (guint i = 0; i < element->pads->len; i++) {
    if (names_are_alike (((PtLogPad *) element->pads->pdata[i])->name, name))
      return element->pads->pdata[i];
  }

  PtLogPad *pad = g_new0 (PtLogPad, 1);

  pad->element = element;
  pad->name = g_strdup (name);
  pad->is_input = is_input;
  pad->pts_ms = pad->dts_ms = pad->last_duration_ms = PT_UNKNOWN;
  g_ptr_array_add (element->pads, pad);
  run->totals->n_objects++;
  return pad;
}

static PtLogPad *
split_pad_name (PtLogRun *run, const char *name, char separator)
{
  static GRegex *regexes[2];
  GRegex **regex = &regexes[separator == ':'];
  g_autoptr (GMatchInfo) match = NULL;

  if (!*regex)
    *regex =
        g_regex_new (separator == ':' ? "^(.+):([^:]+)$" : ELEMENT_AND_PAD, G_REGEX_RAW, 0, NULL);
  if (!g_regex_match (*regex, name, 0, &match))
    return NULL;

  g_autofree char *element = g_match_info_fetch (match, 1);
  g_autofree char *pad = g_match_info_fetch (match, 2);

  if (g_str_has_prefix (pad, "proxypad") || strcmp (element, "''") == 0)
    return NULL;
  return pt_log_run_pad (run, pt_log_run_element (run, element), pad, strstr (pad, "sink") != NULL);
}

PtLogPad *
pt_log_run_pad_by_name (PtLogRun *run, const char *name, char separator)
{
  gpointer pad = NULL;

  if (name && !g_hash_table_lookup_extended (run->pads_by_name, name, NULL, &pad)) {
    pad = split_pad_name (run, name, separator);
    g_hash_table_insert (run->pads_by_name, g_strdup (name), pad);
    run->totals->n_objects++;
  }
  return pad;
}

PtLogStatsPad *
pt_log_run_stats_pad (PtLogRun *run, const char *index)
{
  PtLogStatsPad *pad = g_hash_table_lookup (run->pads_by_id, index);

  if (!pad) {
    pad = g_new0 (PtLogStatsPad, 1);
    g_hash_table_insert (run->pads_by_id, g_strdup (index), pad);
    run->totals->n_objects++;
  }
  return pad;
}

PtLogThread *
pt_log_run_add_thread (PtLogRun *run, const char *name, int tid)
{
  PtLogThread *thread = g_new0 (PtLogThread, 1);

  thread->tid = tid;
  thread->name = g_strdup (name);
  g_ptr_array_add (run->threads, thread);
  run->totals->n_objects++;
  return thread;
}

PtLogThread *
pt_log_run_thread (PtLogRun *run, guint64 number, gboolean is_tid)
{
  PtLogThread *thread = g_hash_table_lookup (run->threads_by_number, &number);

  if (!thread) {
    g_autofree char *name =
        g_strdup_printf (is_tid ? "%" G_GUINT64_FORMAT : "0x%" G_GINT64_MODIFIER "x", number);
    guint64 *key = g_new (guint64, 1);

    *key = number;
    thread = pt_log_run_add_thread (run, name, is_tid ? (int) number : 0);
    g_hash_table_insert (run->threads_by_number, key, thread);
  }
  return thread;
}

PtLogDevice *
pt_log_run_device (PtLogRun *run, PtDeviceKind kind, const char *name)
{
  for (guint i = 0; i < run->devices->len; i++) {
    if (strcmp (((PtLogDevice *) run->devices->pdata[i])->name, name) == 0)
      return run->devices->pdata[i];
  }

  PtLogDevice *device = g_new0 (PtLogDevice, 1);

  device->kind = kind;
  device->name = g_strdup (name);
  g_ptr_array_add (run->devices, device);
  return device;
}

void
pt_log_element_touch (PtLogElement *element, double time_s)
{
  if (!element->is_active)
    g_ptr_array_add (element->run->active_elements, element);
  element->is_active = TRUE;
  element->last_s = time_s;
}

void
pt_log_thread_touch (PtLogRun *run, PtLogThread *thread, double time_s)
{
  if (!thread->is_active)
    g_ptr_array_add (run->active_threads, thread);
  thread->is_active = TRUE;
  thread->last_s = time_s;
}

void
pt_log_pad_add_buffer (PtLogPad *pad, PtLogCounterKind kind, double time_s, double bytes)
{
  pt_arrivals_add (&pad->arrivals[kind].seen, time_s, bytes);
  pt_log_element_touch (pad->element, time_s);
}

void
pt_log_element_set_dropped (PtLogElement *element, double time_s, double total)
{
  if (!element->dropped.seen && pt_known (total))
    element->dropped.total = total;
  pt_log_counter_add (&element->dropped, time_s, total);
}
