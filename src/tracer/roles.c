#include "tracer/roles.h"

#include "feed/feed.h"

#include <gst/base/gstbasesrc.h>

guint32
pt_traits_of (GstElement *element)
{
  static const struct {
    const char *type_name;
    guint32 traits;
  } types[] = {
    { "GstQueue", PT_IS_QUEUE },
    { "GstQueue2", PT_IS_QUEUE2 },
    { "GstMultiQueue", PT_IS_MULTIQUEUE },
    { "GstBaseSrc", PT_IS_BASE_SRC },
    { "GstAppSrc", PT_IS_APP_SRC },
    { "GstFakeSrc", PT_HAS_SYNC },
    { "GstBaseSink", PT_IS_BASE_SINK | PT_HAS_SYNC },
    { "GstAppSink", PT_IS_APP_SINK },
    { "GstAudioBaseSink", PT_IS_AUDIO_SINK },
    { "GstIdentity", PT_HAS_SYNC },
    { "GstClockSync", PT_HAS_SYNC },
    { "GstVideoRate", PT_IS_VIDEO_RATE },
    { "GstRtpJitterBuffer", PT_IS_JITTER_BUFFER },
    { "GstAggregator", PT_IS_AGGREGATOR },
    { "GstVideoAggregator", PT_IS_BLENDER },
    { "GstAudioAggregator", PT_IS_BLENDER },
  };
  guint32 traits = 0;

  for (GType type = G_OBJECT_TYPE (element); type != GST_TYPE_ELEMENT;
       type = g_type_parent (type)) {
    for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
      traits |= strcmp (g_type_name (type), types[i].type_name) == 0 ? types[i].traits : 0;
  }
  if (!GST_IS_BIN (element) &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), "current-level-bytes"))
    traits |= PT_HAS_LEVEL;
  return traits;
}

gboolean
pt_read_number (gpointer object, const char *name, guint64 *number)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);

  if (!spec || !(spec->flags & G_PARAM_READABLE) || spec->flags & G_PARAM_DEPRECATED ||
      !g_value_type_transformable (spec->value_type, G_TYPE_INT64))
    return FALSE;

  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, G_TYPE_INT64);
  g_object_get_property (object, name, &value);
  if (g_value_get_int64 (&value) < 0)
    return FALSE;
  *number = (guint64) g_value_get_int64 (&value);
  return TRUE;
}

static gboolean
is_set (GstElement *element, const char *name)
{
  guint64 number = 0;

  return pt_read_number (element, name, &number) && number != 0;
}

static gboolean
is_of_class (GstElement *element, const char *word)
{
  const char *words =
      gst_element_class_get_metadata (GST_ELEMENT_GET_CLASS (element), GST_ELEMENT_METADATA_KLASS);

  return words && strstr (words, word);
}

guint32
pt_roles_of_type (GstElement *element, guint32 traits)
{
  gboolean takes = FALSE, gives = FALSE, takes_many = FALSE;

  if (GST_IS_BIN (element))
    return PT_FEED_BIN;
  if (traits & (PT_IS_QUEUE | PT_IS_QUEUE2 | PT_IS_MULTIQUEUE))
    return PT_FEED_QUEUE | PT_FEED_COUNTS_DROPS;

  for (GList *item = gst_element_class_get_pad_template_list (GST_ELEMENT_GET_CLASS (element));
       item; item = item->next) {
    GstPadTemplate *template = item->data;

    gives = gives || template->direction == GST_PAD_SRC;
    takes = takes || template->direction == GST_PAD_SINK;
    takes_many = takes_many ||
                 (template->direction == GST_PAD_SINK && template->presence == GST_PAD_REQUEST);
  }
  if (gives && !takes)
    return PT_FEED_SOURCE;
  if (takes && !gives)
    return PT_FEED_SINK;
  if (takes_many || traits & PT_IS_AGGREGATOR)
    return PT_FEED_MIXER;
  return is_of_class (element, "Decoder") && is_of_class (element, "Video") ? PT_FEED_COUNTS_DROPS
                                                                            : 0;
}

guint32
pt_roles_of_settings (GstElement *element, guint32 traits)
{
  guint32 flags = 0;

  if (traits & PT_IS_BASE_SRC && pt_load (((GstBaseSrc *) element)->is_live))
    flags |= PT_FEED_LIVE;
  /* A sound card sets the pace with or without the clock. */
  if (traits & PT_IS_AUDIO_SINK || (traits & PT_HAS_SYNC && is_set (element, "sync")))
    flags |= PT_FEED_PACER;
  if (traits & (PT_IS_QUEUE | PT_IS_APP_SRC) &&
      is_set (element, traits & PT_IS_QUEUE ? "leaky" : "leaky-type"))
    flags |= PT_FEED_LEAKY;
  return flags;
}
