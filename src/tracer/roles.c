#include "tracer/roles.h"

#include "feed/feed.h"

#include <gst/base/gstbasesrc.h>

gboolean
pt_element_is_a (GstElement *element, const char *type_name)
{
  GType type = g_type_from_name (type_name);

  return type && G_TYPE_CHECK_INSTANCE_TYPE (element, type);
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
pt_roles_of_type (GstElement *element, gboolean *blends)
{
  gboolean takes = FALSE, gives = FALSE, takes_many = FALSE;

  if (GST_IS_BIN (element))
    return PT_FEED_BIN;
  if (pt_element_is_a (element, "GstQueue") || pt_element_is_a (element, "GstQueue2") ||
      pt_element_is_a (element, "GstMultiQueue"))
    return PT_FEED_QUEUE | PT_FEED_COUNTS_DROPS;

  for (GList *item = gst_element_class_get_pad_template_list (GST_ELEMENT_GET_CLASS (element));
       item; item = item->next) {
    GstPadTemplate *template = item->data;

    gives = gives || template->direction == GST_PAD_SRC;
    takes = takes || template->direction == GST_PAD_SINK;
    takes_many = takes_many ||
                 (template->direction == GST_PAD_SINK && template->presence == GST_PAD_REQUEST);
  }
  *blends = pt_element_is_a (element, "GstVideoAggregator") ||
            pt_element_is_a (element, "GstAudioAggregator");
  if (gives && !takes)
    return PT_FEED_SOURCE;
  if (takes && !gives)
    return PT_FEED_SINK;
  if (takes_many || pt_element_is_a (element, "GstAggregator"))
    return PT_FEED_MIXER;
  return is_of_class (element, "Decoder") && is_of_class (element, "Video") ? PT_FEED_COUNTS_DROPS
                                                                            : 0;
}

guint32
pt_roles_of_settings (GstElement *element)
{
  guint32 flags = 0;

  if (pt_element_is_a (element, "GstBaseSrc") && pt_load (((GstBaseSrc *) element)->is_live))
    flags |= PT_FEED_LIVE;
  if (pt_element_is_a (element, "GstBaseSink") || pt_element_is_a (element, "GstIdentity") ||
      pt_element_is_a (element, "GstClockSync") || pt_element_is_a (element, "GstFakeSrc")) {
    /* A sound card sets the pace with or without the clock. */
    if (is_set (element, "sync") || pt_element_is_a (element, "GstAudioBaseSink"))
      flags |= PT_FEED_PACER;
  }
  if (pt_element_is_a (element, "GstQueue") && is_set (element, "leaky"))
    flags |= PT_FEED_LEAKY;
  if (pt_element_is_a (element, "GstAppSrc") && is_set (element, "leaky-type"))
    flags |= PT_FEED_LEAKY;
  return flags;
}
