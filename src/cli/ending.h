/* The end of a watched process, and what the user is told of it. */
#pragma once

#include "target/launcher.h"

/* Only for a child does a @wait_status of 0 mean success; for others it may be unknown. */
char *pt_ending_describe (const char *name, int pid, int wait_status, gboolean is_child);

/* If the command failed and its output went to the screen, repeats the last lines of it. */
void pt_ending_show_failure (const PtLauncher *launcher);
void pt_ending_leave (const PtLauncher *launcher);
void pt_ending_stop (PtLauncher *launcher);
