/* Has a process load the tracer and call its entry. */
#pragma once

#include "target/attach/host.h"

/* Borrows a thread, so it belongs in a process of its own; see borrow.h. @library is a path that
 * only we need to be able to read. */
gboolean pt_load (const PtHost *host, const char *library, GError **error);
