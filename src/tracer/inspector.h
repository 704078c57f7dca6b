/* The thread that asks elements what counting cannot tell: levels, settings, states. It blocks when
 * an element is stuck with its lock held, so it is expendable: another takes over and passes that
 * element by, whose figures then grow stale. */
#pragma once

#include <glib.h>

/* From the service thread: keeps one inspector at work, or none. Waits up to @wait_ms for the first
 * round of a new one. */
void pt_inspector_keep (gboolean wanted, long wait_ms);
/* Waits, briefly, until it is between rounds, and keeps it there. No getter may run while libraries
 * are torn down at exit, and a forked child must not inherit a lock of GLib's that it holds. */
void pt_inspector_pause (void);
void pt_inspector_resume (void);

/* In a forked child. */
void pt_inspector_forget (void);
