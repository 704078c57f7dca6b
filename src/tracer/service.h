/* The tracer's own thread. It answers monitors, wraps and unwraps pads, and keeps an inspector at
 * work while the feed is watched. It takes no object's lock, so no pipeline can hold it up, and it
 * sleeps without a timer while nobody watches. */
#pragma once

#include <glib.h>

gboolean pt_service_start (void);
/* While it is held, monitors get no answer. */
void pt_service_hold (gboolean hold);
/* In a forked child. */
void pt_service_forget (void);
