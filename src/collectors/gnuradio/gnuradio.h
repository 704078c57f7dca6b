/* Reads a GNU Radio flowgraph from outside its process. */
#pragma once

#include "collectors/collector.h"

/* Never fails: without a layout or permission it works from thread names, and says why. */
PtCollector *pt_gnuradio_collector_new (int pid);
