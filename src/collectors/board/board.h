/* The machine: cores, memory, temperatures and accelerators, as PtDevice rows. */
#pragma once

#include "collectors/collector.h"

/* Runs after the other collectors, to report the accelerator use of the snapshot's processes. */
PtCollector *pt_board_collector_new (void);
