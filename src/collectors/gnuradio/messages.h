/* Reads the message connections of GNU Radio blocks, and the depth of their queues. */
#pragma once

#include "collectors/gnuradio/scan.h"

/* The PtGrMessageLink between @blocks, an array of PtGrBlock. */
GArray *pt_gr_messages_read (PtGrMemory *memory, const PtGrLayout *layout, GArray *blocks);
