/* Writes one interval of a run into a snapshot. */
#pragma once

#include "collectors/log/run.h"

/* Closes the interval that the snapshot's times describe. The process is called @name. */
void pt_log_rows_add (PtSnapshot *snapshot, PtLogRun *run, const char *name);
