/* The clock of a process that may live in a time namespace. */
#pragma once

#include <glib.h>

/* How far its CLOCK_MONOTONIC is ahead of the kernel's own. */
gint64 pt_clock_offset_ns (int pid);
