/* Every buffer is counted once, on the right block, whatever way it travels. */
#include "support/cases.h"
#include "support/host.h"
#include "support/recordings.h"

#include <arpa/inet.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define median(name, path) pt_run_median (run, name, path)

static const char *
make_media (const char *name, const char *pipeline)
{
  const char *path = pt_scratch_path (name);
  g_autoptr (PtRun) run =
      pt_run_program (PT_CASE_LAUNCH "%s ! filesink 'location=%s'", pipeline, path);

  assert_int_equal (run->status, 0);
  return path;
}

static gboolean
is_inside (const PtRun *run, const char *name, const char *bin)
{
  return pt_case_last (run, name, "parent") == pt_case_last (run, bin, "id");
}

static void
players_count_frames_and_charge_the_decoder (void **state)
{
  const char *movie =
      make_media ("movie.mp4", "videotestsrc pattern=snow num-buffers=45 ! video/x-raw,format=I420"
                               " ! x264enc speed-preset=superfast bitrate=4000 ! mp4mux");
  static const struct {
    const char *before, *after, *bin;
  } players[] = {
    { "filesrc location=", " ! qtdemux ! h264parse ! avdec_h264 ! " PT_CASE_SINK, "pipeline" },
    { "filesrc location=", " ! decodebin ! " PT_CASE_SINK, "decodebin" },
    { "playbin uri=file://", " 'video-sink=" PT_CASE_SINK "'", "decodebin" },
    { "playbin3 uri=file://", " 'video-sink=" PT_CASE_SINK "'", "decodebin3" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (players); i++) {
    g_autoptr (PtRun) run =
        pt_case_run (0, PT_CASE_LAUNCH "%s'%s'%s", players[i].before, movie, players[i].after);
    double decoder_ns = pt_case_last (run, "avdec_h264", "cpu_ns");

    assert_between (pt_case_last (run, "qtdemux", "buffers"), 45, 45);
    assert_between (pt_case_last (run, "avdec_h264", "buffers"), 45, 45);
    assert_between (pt_case_last (run, "sink", "buffers"), 45, 45);
    assert_between (pt_case_last (run, "filesrc", "buffers"), 45, 200);
    assert_between (pt_case_last (run, "h264parse", "cpu_ns") / decoder_ns, 0, 0.5);
    assert_between (pt_case_last (run, "sink", "cpu_ns") / decoder_ns, 0, 0.2);
    assert_true (is_inside (run, "avdec_h264", players[i].bin));
  }
}

typedef struct {
  int socket;
  double packets, bytes;
} Receiver;

/* Counts up to an empty packet. */
static gpointer
receive (gpointer data)
{
  Receiver *receiver = data;
  char packet[2048];

  for (ssize_t size; (size = recv (receiver->socket, packet, sizeof packet, 0)) > 0;) {
    receiver->packets++;
    receiver->bytes += (double) size;
  }
  return NULL;
}

static void
buffer_lists_count_as_the_receiver_counts (void **state)
{
  struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl (INADDR_LOOPBACK) } };
  socklen_t size = sizeof address;
  Receiver receiver = { .socket = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0) };

  assert_int_equal (bind (receiver.socket, (struct sockaddr *) &address, size), 0);
  assert_int_equal (getsockname (receiver.socket, (struct sockaddr *) &address, &size), 0);

  GThread *thread = g_thread_new ("receiver", receive, &receiver);
  g_autoptr (PtRun) run = pt_case_run (
      0,
      PT_CASE_LAUNCH "videotestsrc is-live=true pattern=snow num-buffers=45 ! " PT_CASE_TINY
                     " ! x264enc tune=zerolatency bitrate=400 ! rtph264pay name=pay mtu=400"
                     " ! udpsink name=sink host=127.0.0.1 bind-address=127.0.0.1 port=%d",
      ntohs (address.sin_port));

  sendto (receiver.socket, "", 0, 0, (struct sockaddr *) &address, size);
  g_thread_join (thread);
  close (receiver.socket);
  assert_between (receiver.packets, 100, 2000);
  assert_between (pt_case_last (run, "pay", "buffers"), receiver.packets, receiver.packets);
  assert_between (pt_case_last (run, "sink", "buffers"), receiver.packets, receiver.packets);
  assert_between (pt_case_last (run, "sink", "bytes"), receiver.bytes, receiver.bytes);
  assert_between (median ("sink", "in_per_s") / (receiver.packets / 1.5), 0.6, 1.4);
}

static void
an_element_that_replaces_its_chain_function_is_counted (void **state)
{
  const char *sound = make_media ("sound.ac3", "audiotestsrc num-buffers=50 samplesperbuffer=1536"
                                               " ! audio/x-raw,rate=48000 ! avenc_ac3");
  g_autoptr (GString) bytes = pt_file_contents (sound);
  /* The queue makes ac3parse take pushed buffers, and the caps make it set its chain function. */
  g_autoptr (PtRun) run = pt_case_run (0,
                                       PT_CASE_LAUNCH "filesrc name=src 'location=%s' blocksize=100"
                                                      " ! queue name=q ! audio/x-ac3"
                                                      " ! ac3parse name=parse ! " PT_CASE_SINK,
                                       sound);
  double blocks = ceil ((double) bytes->len / 100);

  assert_between (pt_case_last (run, "q", "buffers"), blocks, blocks);
  assert_between (pt_case_last (run, "capsfilter", "buffers"), blocks, blocks);
  assert_between (pt_case_last (run, "parse", "buffers"), 50, 51);
  assert_between (pt_case_last (run, "sink", "bytes"), bytes->len, bytes->len);
}

static void
like_names_and_two_pipelines_stay_apart (void **state)
{
  g_autoptr (PtRun) run = pt_case_run (
      5, "'" PT_TEST_BUILT ("probed") "' 30 '" PT_CASE_SRC
                                      " ! queue name=queue_of_camera_left ! " PT_CASE_SINK
                                      "' + 'videotestsrc name=src is-live=true ! video/x-raw,"
                                      "width=64,height=48,framerate=10/1"
                                      " ! queue name=queue_of_camera_right ! " PT_CASE_SINK "'");
  json_t *blocks = json_object_get (pt_run_snapshot (run, -1), "blocks");

  assert_between (median ("queue_of_camera_left", "out_per_s"), 27, 33);
  assert_between (median ("queue_of_camera_right", "out_per_s"), 9, 11);
  assert_true (pt_case_last (run, "queue_of_camera_left", "parent") !=
               pt_case_last (run, "queue_of_camera_right", "parent"));
  assert_int_equal (json_array_size (blocks), 10);
}

static void
a_python_program_with_a_slow_consumer (void **state)
{
  g_autoptr (PtRun) run =
      pt_case_run (8, "/usr/bin/python3 '" PT_TEST_FIXTURE ("slow_consumer.py") "'");
  g_autoptr (PtRun) appsrc = pt_run_program ("gst-inspect-1.0 appsrc");
  g_autofree char *estimated =
      json_dumps (json_object_get (pt_case_row (run, "src"), "estimated"), 0);

  assert_between (median ("pass", "out_per_s"), 7, 10.5);
  assert_between (median ("sink", "wait_pct"), 75, 101);
  assert_between (pt_case_last (run, "src", "queue.bytes"), 25, G_MAXINT);
  /* Before 1.20 it tells its level in bytes only. */
  if (g_strrstr (appsrc->out, "current-level-buffers"))
    assert_between (pt_case_last (run, "src", "queue.buffers"), 25, 200);
  assert_between (pt_case_last (run, "src", "latency_ms.p50"), 700, 20000);
  assert_contains (estimated, "latency_ms");
  assert_true (g_str_has_prefix (pt_case_verdict (run, -1), "bottleneck sink:"));
}

static void
an_appsink_that_nobody_empties_piles_up (void **state)
{
  g_autoptr (PtRun) run = pt_case_run (9, PT_CASE_LAUNCH "videotestsrc is-live=true pattern=black"
                                                         " ! appsink name=sink");

  assert_true (g_str_has_prefix (pt_case_verdict (run, -1), "bottleneck sink:"));
  assert_contains (pt_case_verdict (run, -1), "piles up frames");
}

static void
a_tee_without_queues_stalls_in_preroll (void **state)
{
#define TEE(queue)                                                                                 \
  PT_CASE_LAUNCH "videotestsrc ! " PT_CASE_TINY " ! tee name=t ! " queue "fakesink name=a"         \
                 " sync=true t. ! " queue "fakesink name=b sync=true"
  g_autoptr (PtRun) run = pt_case_run (8, TEE (""));
  g_autoptr (PtRun) cured = pt_case_run (6, TEE ("queue ! "));
  g_autoptr (PtRun) drawn = pt_run ("graph -o '%s' -- " TEE (""), pt_scratch_path ("stall.dot"));
  g_autoptr (GString) dot = pt_file_contents (pt_scratch_path ("stall.dot"));

  assert_true (g_str_has_prefix (pt_case_verdict (run, -1), "stall "));
  assert_contains (pt_case_verdict (run, -1), " in preroll for ");
  assert_contains (pt_case_verdict (run, -1), "Put a queue on each branch of t");
  assert_string_equal (pt_case_verdict (cured, -1), "");
  assert_int_equal (drawn->status, 0);
  assert_contains (dot->str, "<B>t</B>");
  assert_contains (dot->str, "going to");
}

static void
an_rtsp_client_is_measured (void **state)
{
  g_autoptr (PtTestHost) server =
      pt_test_host_start ("/usr/bin/python3 '" PT_TEST_FIXTURE ("rtsp_server.py") "'");
  const char *port = pt_test_host_await (server, "port ") + strlen ("port ");
  g_autoptr (PtRun) run = pt_case_run (
      9,
      PT_CASE_LAUNCH "rtspsrc location=rtsp://127.0.0.1:%d/test protocols=tcp latency=100"
                     " ! rtpjpegdepay name=depay ! jpegdec ! " PT_CASE_SINK,
      (int) g_ascii_strtoll (port, NULL, 10));

  assert_between (median ("sink", "in_per_s"), 25, 35);
  assert_between (pt_case_last (run, "rtpjitterbuffer", "buffers"), 30, 1000);
  assert_string_equal (pt_case_verdict (run, -1), "");
}

static void
branches_come_and_go (void **state)
{
  g_autoptr (PtRun) run = pt_case_run (0, "'" PT_TEST_BUILT ("branches") "'");

  assert_null (pt_json_row (pt_run_snapshot (run, 0), "blocks", "visitor"));
  assert_between (pt_case_last (run, "visitor", "buffers"), 10, 1000);
  assert_null (pt_json_row (pt_run_snapshot (run, -1), "blocks", "visitor"));
  assert_between (median ("sink", "in_per_s"), 27, 33);
  for (int i = 0; i < (int) json_array_size (run->snapshots); i++)
    assert_string_equal (pt_case_verdict (run, i), "");
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (players_count_frames_and_charge_the_decoder),
    cmocka_unit_test (buffer_lists_count_as_the_receiver_counts),
    cmocka_unit_test (an_element_that_replaces_its_chain_function_is_counted),
    cmocka_unit_test (like_names_and_two_pipelines_stay_apart),
    cmocka_unit_test (a_python_program_with_a_slow_consumer),
    cmocka_unit_test (an_appsink_that_nobody_empties_piles_up),
    cmocka_unit_test (a_tee_without_queues_stalls_in_preroll),
    cmocka_unit_test (an_rtsp_client_is_measured),
    cmocka_unit_test (branches_come_and_go),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
