/* A timer on the default main context that is set to a moment, so that it does not drift. */
#pragma once

#include <glib.h>

/* Arm it with g_source_set_ready_time(). It calls @ring once each time, whatever that returns. */
GSource *pt_alarm_new (GSourceFunc ring, gpointer data);
void pt_alarm_free (GSource *alarm);
