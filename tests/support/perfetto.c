#include "support/perfetto.h"

#include "config.h"
#include "model/snapshot.h"

#if PT_HAVE_PERFETTO
#include "perfetto.pb-c.h"

typedef struct {
  const Pt__Perfetto__Track *declaration;
  GArray *open; /* guint, places among the slices */
  guint64 last_ns;
} Track;

static void
free_track (gpointer track)
{
  g_array_unref (((Track *) track)->open);
  g_free (track);
}

static void
read_track (PtTrace *trace, GHashTable *tracks, const Pt__Perfetto__Track *declaration)
{
  Track *track = g_hash_table_lookup (tracks, &declaration->uuid);

  if (!track) {
    track = g_new0 (Track, 1);
    track->open = g_array_new (FALSE, FALSE, sizeof (guint));
    g_hash_table_insert (tracks, (gpointer) &declaration->uuid, track);
  }
  track->declaration = declaration;
  assert_true (!declaration->has_parent_uuid ||
               g_hash_table_contains (tracks, &declaration->parent_uuid));
  if (declaration->thread && declaration->thread->thread_name)
    g_string_append_printf (trace->threads, "%s\n", declaration->thread->thread_name);
  if (declaration->counter)
    g_hash_table_insert (trace->counters, g_strdup (declaration->name),
                         g_array_new (FALSE, FALSE, sizeof (double)));
}

static void
read_event (PtTrace *trace, Track *track, const Pt__Perfetto__Event *event, guint64 time_ns)
{
  const Pt__Perfetto__Thread *thread = track->declaration->thread;
  GArray *open = track->open;

  if (event->type == PT__PERFETTO__EVENT__TYPE__INSTANT) {
    g_string_append_printf (trace->instants, "%s\n", event->name);
    return;
  }
  assert_true (time_ns >= track->last_ns);
  track->last_ns = time_ns;
  if (event->type == PT__PERFETTO__EVENT__TYPE__COUNTER) {
    g_array_append_vals (g_hash_table_lookup (trace->counters, track->declaration->name),
                         &event->value, 1);
  } else if (event->type == PT__PERFETTO__EVENT__TYPE__BEGIN) {
    PtTraceSlice slice = {
      .name = g_strdup (event->name),
      .tid = thread ? thread->tid : 0,
      .depth = open->len,
      .begin_ns = time_ns,
      .buffers = event->n_annotations ? event->annotations[0]->uint_value : 1,
      .flow_in = event->n_terminating_flow_ids ? event->terminating_flow_ids[0] : 0,
      .flow_out = event->n_flow_ids ? event->flow_ids[0] : 0,
    };

    g_array_append_val (open, trace->slices->len);
    g_array_append_val (trace->slices, slice);
  } else {
    assert_true (open->len > 0);
    g_array_index (trace->slices, PtTraceSlice, g_array_index (open, guint, open->len - 1)).end_ns =
        time_ns;
    g_array_set_size (open, open->len - 1);
  }
}

static void
decode (PtTrace *trace, const char *bytes, gsize size)
{
  Pt__Perfetto__Trace *file = pt__perfetto__trace__unpack (NULL, size, (const guint8 *) bytes);
  g_autoptr (GHashTable) tracks =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_track);

  assert_non_null (file);
  for (size_t i = 0; file && i < file->n_packets; i++) {
    const Pt__Perfetto__Packet *packet = file->packets[i];
    Track *track = packet->event ? g_hash_table_lookup (tracks, &packet->event->track_uuid) : NULL;

    assert_int_not_equal (packet->sequence_id, 0);
    if (packet->track)
      read_track (trace, tracks, packet->track);
    else if (track)
      read_event (trace, track, packet->event, packet->timestamp);
    else
      fail_msg ("Packet %zu is on no track", i);
  }
  pt__perfetto__trace__free_unpacked (file, NULL);
}
#else
static void
decode (PtTrace *trace, const char *bytes, gsize size)
{
}
#endif

void
pt_trace_require (void)
{
  if (!PT_HAVE_PERFETTO)
    skip ();
}

PtTrace *
pt_trace_read (const char *path)
{
  PtTrace *trace = g_new0 (PtTrace, 1);
  g_autofree char *bytes = NULL;
  gsize size;

  trace->slices = g_array_new (FALSE, FALSE, sizeof (PtTraceSlice));
  trace->instants = g_string_new (NULL);
  trace->threads = g_string_new (NULL);
  trace->counters =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  decode (trace, bytes, size);
  return trace;
}

void
pt_trace_free (PtTrace *trace)
{
  PT_EACH (PtTraceSlice, slice, trace->slices)
    g_free (slice->name);
  g_array_unref (trace->slices);
  g_string_free (trace->instants, TRUE);
  g_string_free (trace->threads, TRUE);
  g_hash_table_unref (trace->counters);
  g_free (trace);
}

guint
pt_trace_count (const PtTrace *trace, const char *name)
{
  guint count = 0;

  PT_EACH (PtTraceSlice, slice, trace->slices)
    count += g_str_equal (slice->name, name);
  return count;
}

const PtTraceSlice *
pt_trace_longest (const PtTrace *trace, const char *name)
{
  const PtTraceSlice *longest = NULL;

  PT_EACH (PtTraceSlice, slice, trace->slices) {
    if (g_str_equal (slice->name, name) &&
        (!longest || slice->end_ns - slice->begin_ns > longest->end_ns - longest->begin_ns))
      longest = slice;
  }
  if (!longest)
    fail_msg ("No slice is named %s", name);
  return longest;
}

guint
pt_trace_count_flows (const PtTrace *trace, const char *from, const char *to)
{
  g_autoptr (GHashTable) starts = g_hash_table_new (g_int64_hash, g_int64_equal);
  guint count = 0;

  PT_EACH (PtTraceSlice, slice, trace->slices) {
    if (slice->flow_out && g_str_equal (slice->name, from))
      g_hash_table_insert (starts, &slice->flow_out, slice);
  }
  PT_EACH (PtTraceSlice, slice, trace->slices) {
    const PtTraceSlice *start = g_hash_table_lookup (starts, &slice->flow_in);

    if (start && g_str_equal (slice->name, to) && start->tid != slice->tid &&
        start->begin_ns <= slice->begin_ns)
      count += g_hash_table_remove (starts, &slice->flow_in);
  }
  return count;
}
