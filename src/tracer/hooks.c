#include "tracer/hooks.h"

#include "tracer/describe.h"
#include "tracer/pads.h"
#include "tracer/threads.h"
#include "tracer/workers.h"

static gboolean (*original_post_message) (GstElement *element, GstMessage *message);

static gboolean
pad_linked (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  if (pt_tracer_wake ())
    pt_pads_track (g_value_get_object (&values[0]));
  return TRUE;
}

static gboolean
pad_unlinked (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  if (pt_feed)
    pt_pads_unlink (g_value_get_object (&values[0]));
  return TRUE;
}

/* The element has just locked itself to post this, so its getters do not block either. */
static void
note_state_change (GstElement *element, GstMessage *message)
{
  GstState from, to;

  gst_message_parse_state_changed (message, &from, &to, NULL);
  /* On its way down an element may be in its dispose function, too late for a weak reference. */
  if (to < from ? !pt_feed || !pt_registry_find (element) : !pt_tracer_wake ())
    return;

  PtBlock *block = pt_registry_track_element (element);

  if (!block)
    return;
  if (from == GST_STATE_NULL)
    pt_describe_error (block->feed, NULL);
  if (to == GST_STATE_READY)
    pt_drops_note_emptied (block);
  if (!pt_load (pt_measuring))
    return;

  /* A run may be over before the inspector's first visit, and ends between two. */
  if (from == GST_STATE_READY && to == GST_STATE_PAUSED)
    pt_registry_set_flags (block, PT_ROLES_BY_SETTING,
                           pt_roles_of_settings (element, block->traits));
  if (from == GST_STATE_PLAYING)
    pt_drops_poll_counter (block, element);
}

static void
note_stream_status (GstMessage *message)
{
  GstStreamStatusType type;
  GstElement *owner = NULL;

  gst_message_parse_stream_status (message, &type, &owner);
  if (type == GST_STREAM_STATUS_TYPE_ENTER && owner)
    pt_thread_work_for (pt_thread_self (), pt_registry_find (owner), PT_FEED_TASK);
  else if (type == GST_STREAM_STATUS_TYPE_LEAVE && pt_this_thread)
    pt_thread_work_for (pt_this_thread, NULL, PT_FEED_TASK);
}

static void
note_trouble (GstElement *element, GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;
  gboolean fatal = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;
  PtBlock *block = pt_registry_track_element (element);

  (fatal ? gst_message_parse_error : gst_message_parse_warning) (message, &error, &debug);
  if (!block || !error)
    return;

  /* The first line of the details only names a place in the source. */
  const char *details = debug ? strchr (debug, '\n') : NULL;
  g_autofree char *text = g_strconcat (error->message, details, NULL);

  if (fatal && !block->feed->texts.error[0])
    pt_describe_error (block->feed, text);
  else
    pt_describe_warning (block->serial, text);
}

static void
note_message (GstMessage *message)
{
  GstElement *element = GST_IS_ELEMENT (GST_MESSAGE_SRC (message))
                            ? GST_ELEMENT_CAST (GST_MESSAGE_SRC (message))
                            : NULL;

  switch (GST_MESSAGE_TYPE (message)) {
  case GST_MESSAGE_STATE_CHANGED:
    if (element)
      note_state_change (element, message);
    break;
  case GST_MESSAGE_STREAM_STATUS:
    if (pt_feed)
      note_stream_status (message);
    break;
  case GST_MESSAGE_QOS:
    if (element && pt_feed && pt_registry_find (element))
      pt_drops_note_qos (pt_registry_find (element), message);
    break;
  case GST_MESSAGE_ERROR:
  case GST_MESSAGE_WARNING:
    if (element && pt_tracer_wake ())
      note_trouble (element, message);
    break;
  default:
    break;
  }
}

/* The bus belongs to the application, and its handlers may drop messages. Bins chain up to this
 * function, each as it passes a message on, so one is noted only at the top. */
static gboolean
post_message (GstElement *element, GstMessage *message)
{
  if (!pt_load (GST_OBJECT_PARENT (element)))
    note_message (message);
  /* What a bin or the application starts in answer is not the posting block's work. */
  pt_workers_ignore (TRUE);

  gboolean posted = original_post_message (element, message);

  pt_workers_ignore (FALSE);
  return posted;
}

void
pt_hooks_install (void)
{
  GstElementClass *element_class = g_type_class_ref (GST_TYPE_ELEMENT);

  g_type_class_ref (GST_TYPE_PAD);
  g_signal_add_emission_hook (g_signal_lookup ("linked", GST_TYPE_PAD), 0, pad_linked, NULL, NULL);
  g_signal_add_emission_hook (g_signal_lookup ("unlinked", GST_TYPE_PAD), 0, pad_unlinked, NULL,
                              NULL);
  original_post_message = element_class->post_message;
  pt_publish (element_class->post_message, post_message);
}
