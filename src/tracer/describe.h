/* Puts caps, properties and messages into the feed as text. Secrets are left out, since snapshots
 * end up in recordings and bug reports. */
#pragma once

#include "feed/feed.h"

#include <gst/gst.h>

/* Copies @text, which may be NULL. If it does not fit it ends in "...". */
void pt_copy_text (char *to, gsize size, const char *text);

void pt_describe_type (GstElement *element, char *to, gsize size);
void pt_describe_caps (PtFeedInlet *inlet, const GstCaps *caps);

/* The settable properties that differ from their defaults. May block. */
void pt_describe_properties (PtFeedBlock *block, GstElement *element);

/* An error or a warning. @text may be NULL, to clear an error. */
void pt_describe_error (PtFeedBlock *block, const char *text);
void pt_describe_warning (PtFeedSerial block, const char *text);
