/* The records that the sampler asks the kernel for, and how to read them. */
#pragma once

#include "profile/event.h"
#include "profile/space.h"

#define PT_SAMPLE_PERIOD_NS 1003009 /* 997 a second: in step with no frame rate and no timer */
#define PT_SAMPLE_STACK_BYTES 16384

typedef enum {
  PT_RECORD_OTHER, /* or malformed */
  PT_RECORD_SAMPLE,
  PT_RECORD_MAPPING,
  PT_RECORD_LOST,
} PtRecordKind;

typedef struct {
  int pid;
  int tid;
  guint64 time_ns;  /* CLOCK_MONOTONIC */
  guint64 event_id; /* of the descriptor that it came from */
  gboolean in_kernel;
  PtMachine machine; /* in user space */
  PtMapping mapping;
  guint64 lost;
} PtRecord;

struct perf_event_attr pt_record_attr (void);

/* Fills the fields that the record's kind has. They point into @bytes. */
PtRecordKind pt_record_parse (const guint8 *bytes, gsize size, PtRecord *record);
