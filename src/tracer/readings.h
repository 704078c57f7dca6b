/* What the inspector reads each round: queue levels, drop counters and the age of buffers. */
#pragma once

#include "tracer/registry.h"

/* Publishes the limits of @element. Returns which readings it has, or 0 if none. */
guint pt_readings_prepare (PtBlock *block, GstElement *element);
void pt_readings_take (PtBlock *block, GstElement *element);
