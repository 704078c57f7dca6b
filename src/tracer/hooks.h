/* How the tracer learns of elements, links and messages. The hooks are never removed. */
#pragma once

void pt_hooks_install (void);
