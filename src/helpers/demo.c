/* pipetop-demo: a camera with a preview and a detector that cannot keep up.
 *
 * The detector waits 60 ms on each frame, as one does for an accelerator, so it passes about 16 of
 * 30 frames a second, and the queue before it fills, adds latency and drops the rest.
 *
 * With an argument it plays that description instead, as pipetop doctor needs. */
#include <glib-unix.h>
#include <gst/gst.h>

static const char description[] =
    "videotestsrc name=camera is-live=true pattern=ball"
    " ! capsfilter name=format caps=video/x-raw,format=I420,width=640,height=360,framerate=30/1"
    " ! tee name=split"
    " split. ! queue name=q_detect max-size-buffers=5 leaky=downstream"
    " ! videoscale name=shrink ! capsfilter name=size caps=video/x-raw,width=320,height=180"
    " ! identity name=detector sleep-time=60000 ! fakesink name=results sync=false"
    " split. ! queue name=q_view ! jpegenc name=encoder ! fakesink name=preview sync=false";

typedef struct {
  GMainLoop *loop;
  int status;
} Demo;

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Demo *demo = data;
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("pipetop-demo: %s: %s\n", GST_MESSAGE_SRC_NAME (message), error->message);
    demo->status = 1;
  }
  if (error || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_main_loop_quit (demo->loop);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_interrupt (gpointer data)
{
  g_main_loop_quit (data);
  return G_SOURCE_CONTINUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GError) error = NULL;
  Demo demo = { .loop = loop };

  g_unix_signal_add (SIGINT, on_interrupt, loop);
  gst_init (&argc, &argv);

  g_autoptr (GstElement) pipeline = gst_parse_launch_full (argc > 1 ? argv[1] : description, NULL,
                                                           GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!pipeline) {
    g_printerr ("pipetop-demo: %s; install GStreamer's base and good plugins\n", error->message);
    return 1;
  }
  g_object_ref_sink (pipeline);

  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  gst_object_set_name (GST_OBJECT (pipeline), "demo");
  gst_bus_add_watch (bus, on_message, &demo);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  if (argc <= 1)
    g_print ("A camera feeds a preview and a detector at 30 frames/s. One of them falls behind.\n");
  g_main_loop_run (loop);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return demo.status;
}
