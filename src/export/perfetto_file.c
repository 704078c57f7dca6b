#include "export/perfetto_file.h"

#include "config.h"

#if PT_HAVE_PERFETTO
#include "perfetto.pb-c.h"

#include <errno.h>
#include <string.h>

/* Traces of one packet each, end to end, are one trace. */
static void
write_packet (PtPerfettoFile *file, Pt__Perfetto__Packet *packet)
{
  guint8 room[256];
  Pt__Perfetto__Trace trace = PT__PERFETTO__TRACE__INIT;

  if (!file->stream || file->failure)
    return;
  packet->sequence_id = 1;
  trace.n_packets = 1;
  trace.packets = &packet;

  /* Sizing a packet costs as much as packing it. Less its name, an event takes under 100 bytes. */
  const char *name = packet->event ? packet->event->name : NULL;
  gboolean small = packet->event && (!name || strlen (name) < sizeof room / 2);
  g_autofree guint8 *large =
      small ? NULL : g_malloc (pt__perfetto__trace__get_packed_size (&trace));
  guint8 *bytes = small ? room : large;
  size_t size = pt__perfetto__trace__pack (&trace, bytes);

  if (fwrite_unlocked (bytes, 1, size, file->stream) != size)
    file->failure = errno;
  file->bytes += size;
}

void
pt_perfetto_file_track (PtPerfettoFile *file, const PtPerfettoTrack *track)
{
  Pt__Perfetto__Packet packet = PT__PERFETTO__PACKET__INIT;
  Pt__Perfetto__Track message = PT__PERFETTO__TRACK__INIT;
  Pt__Perfetto__Process process = PT__PERFETTO__PROCESS__INIT;
  Pt__Perfetto__Thread thread = PT__PERFETTO__THREAD__INIT;
  Pt__Perfetto__Counter counter = PT__PERFETTO__COUNTER__INIT;

  message.has_uuid = process.has_pid = thread.has_pid = thread.has_tid = TRUE;
  message.uuid = track->uuid;
  process.pid = thread.pid = track->pid;
  thread.tid = track->tid;
  process.process_name = thread.thread_name = (char *) track->name;
  counter.unit_name = (char *) track->unit;
  if (track->parent) {
    message.has_parent_uuid = TRUE;
    message.parent_uuid = track->parent;
    message.name = (char *) track->name;
    message.counter = track->unit ? &counter : NULL;
  } else if (track->tid) {
    message.thread = &thread;
  } else {
    message.process = &process;
  }
  packet.track = &message;
  write_packet (file, &packet);
}

void
pt_perfetto_file_event (PtPerfettoFile *file, const PtPerfettoEvent *event)
{
  Pt__Perfetto__Packet packet = PT__PERFETTO__PACKET__INIT;
  Pt__Perfetto__Event message = PT__PERFETTO__EVENT__INIT;
  Pt__Perfetto__Annotation buffers = PT__PERFETTO__ANNOTATION__INIT, *annotations = &buffers;
  uint64_t flow_in = event->flow_in, flow_out = event->flow_out;

  message.type = (Pt__Perfetto__Event__Type) event->type;
  message.track_uuid = event->track;
  message.name = (char *) event->name;
  message.has_value = event->type == PT_PERFETTO_COUNTER;
  message.value = event->value;
  message.n_terminating_flow_ids = flow_in != 0;
  message.terminating_flow_ids = &flow_in;
  message.n_flow_ids = flow_out != 0;
  message.flow_ids = &flow_out;
  buffers.name = (char *) "buffers";
  buffers.has_uint_value = TRUE;
  buffers.uint_value = event->buffers;
  message.n_annotations = event->buffers > 1;
  message.annotations = &annotations;
  packet.has_timestamp = TRUE;
  packet.timestamp = event->time_ns;
  packet.event = &message;
  write_packet (file, &packet);
}

#else

void
pt_perfetto_file_track (PtPerfettoFile *file, const PtPerfettoTrack *track)
{
}

void
pt_perfetto_file_event (PtPerfettoFile *file, const PtPerfettoEvent *event)
{
}

#endif
