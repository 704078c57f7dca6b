/* The pads' part of the registry. */
#pragma once

#include "tracer/registry.h"

gboolean pt_pads_open (PtFeed *feed);
/* In a forked child. */
void pt_pads_forget (void);

/* Records @pad with its owner and its peer. Locks as pt_registry_track_element() does. */
PtPad *pt_pads_track (GstPad *pad);
void pt_pads_unlink (GstPad *pad);

/* Wraps or unwraps every pad to match pt_measuring, and publishes which thread has its stream lock.
 * Takes no object lock. */
void pt_pads_sweep (void);
