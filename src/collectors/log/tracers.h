/* What each kind of record means. */
#pragma once

#include "collectors/log/record.h"
#include "collectors/log/run.h"

/* @time_s is the record's, on the log's clock. A malformed record changes nothing. */
typedef void (*PtLogHandler) (PtLogRun *run, PtLogRecord *record, double time_s);

typedef struct {
  const char *record;
  PtLogHandler handle;
} PtLogTracer;

/* Each ends with a NULL record. */
extern const PtLogTracer pt_log_shark_tracers[]; /* GstShark's, Hailo's and NNShark's */
extern const PtLogTracer pt_log_core_tracers[];  /* latency, rusage and stats */

/* The core tracer `stats` logs a `buffer` too. */
void pt_log_shark_buffer (PtLogRun *run, PtLogRecord *record, double time_s);
