/* Connects the applications that include pipetop-span.h. */
#pragma once

typedef void (*PtSpanHook) (const char *name);

/* Makes every loaded program and library call @hook, or nothing if that is NULL. */
void pt_spans_connect (PtSpanHook hook);
