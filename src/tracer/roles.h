/* What part an element plays, and which of its properties are worth reading. */
#pragma once

#include <gst/gst.h>

/* The PtFeedBlockFlag bits that depend on settings. */
#define PT_ROLES_BY_SETTING (PT_FEED_LIVE | PT_FEED_PACER | PT_FEED_LEAKY)

/* What an element derives from, found once by the names of types that need not be loaded. */
typedef enum {
  PT_IS_QUEUE = 1 << 0,
  PT_IS_QUEUE2 = 1 << 1,
  PT_IS_MULTIQUEUE = 1 << 2,
  PT_IS_BASE_SRC = 1 << 3,
  PT_IS_APP_SRC = 1 << 4,
  PT_IS_BASE_SINK = 1 << 5,
  PT_IS_APP_SINK = 1 << 6,
  PT_IS_AUDIO_SINK = 1 << 7,
  PT_IS_VIDEO_RATE = 1 << 8,
  PT_IS_JITTER_BUFFER = 1 << 9,
  PT_IS_AGGREGATOR = 1 << 10,
  PT_IS_BLENDER = 1 << 11, /* each output mixes the inputs that overlap it in time */
  PT_HAS_SYNC = 1 << 12,
  PT_HAS_LEVEL = 1 << 13,
} PtTrait;

/* These two take no lock. */
guint32 pt_traits_of (GstElement *element);
guint32 pt_roles_of_type (GstElement *element, guint32 traits);

/* Reads properties, so it may block. */
guint32 pt_roles_of_settings (GstElement *element, guint32 traits);

/* Whether @object has a readable, numeric property @name that is not negative; then gives it. */
gboolean pt_read_number (gpointer object, const char *name, guint64 *number);
