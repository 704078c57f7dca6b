/* What part an element plays, as PtFeedBlockFlag bits. */
#pragma once

#include <gst/gst.h>

/* The flags that depend on settings. */
#define PT_ROLES_BY_SETTING (PT_FEED_LIVE | PT_FEED_PACER | PT_FEED_LEAKY)

/* Takes no lock. @blends: whether each output mixes the inputs that overlap it in time. */
guint32 pt_roles_of_type (GstElement *element, gboolean *blends);

/* Reads properties, so it may block. */
guint32 pt_roles_of_settings (GstElement *element);

/* Whether @element derives from the type of this name, which need not be linked or loaded. */
gboolean pt_element_is_a (GstElement *element, const char *type_name);

/* Whether @object has a readable, numeric property @name that is not negative; then gives it. */
gboolean pt_read_number (gpointer object, const char *name, guint64 *number);
