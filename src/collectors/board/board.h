/* The machine: cores, memory, temperatures and accelerators, as PtDevice rows.
 *
 * Cores are named "cpu0" and so on. A core or an accelerator that is being slowed down has a
 * throttle step above 0. */
#pragma once

#include "collectors/collector.h"

/* Runs after the other collectors, to report the accelerator use of the snapshot's processes.
 * `collect` gives the drivers 10 ms in all; a late one's last figures are marked stale. */
PtCollector *pt_board_collector_new (void);
