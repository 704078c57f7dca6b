/* The tracer: the library that runs inside the observed process. This is its life cycle. */
#pragma once

#include "feed/feed.h"

#include <gst/gst.h>

#define PT_EXPORT __attribute__ ((visibility ("default")))

typedef enum {
  PT_TRACER_PLUGIN,   /* by GST_TRACERS: measures always, so that a later monitor sees the past */
  PT_TRACER_LAUNCHED, /* by the preload: opens its feed with the first pipeline */
  PT_TRACER_ATTACHED, /* monitors wait until pt_tracer_ready() */
} PtTracerMode;

/* GStreamer must be initialised. Returns FALSE if another copy of the tracer is active in the
 * process, or if no feed can be made. May be called again. */
gboolean pt_tracer_start (PtTracerMode mode);
void pt_tracer_ready (void);

/* Opens the feed unless it is open, as it is not in a launched or a forked process before its first
 * pipeline. Returns whether it is. */
gboolean pt_tracer_wake (void);

/* Starts a detached thread of the tracer's own, with all signals blocked. */
gboolean pt_tracer_spawn (const char *name, void *(*run) (void *), void *data);

/* Whether a monitor holds its lock on the feed. */
gboolean pt_tracer_is_watched (void);

/* NULL until the feed is open. */
extern PtFeed *pt_feed;
extern PtTracerMode pt_tracer_mode;

/* 0 while pads are unwrapped, and otherwise different for each spell of measuring. */
extern guint32 pt_measuring;

/* The next of a cheap random sequence, below @sides. GLib's generator is the application's. */
static inline guint32
pt_dice_roll (guint32 *dice, guint32 sides)
{
  *dice = *dice * 1664525 + 1013904223;
  return (*dice >> 8) % sides;
}
