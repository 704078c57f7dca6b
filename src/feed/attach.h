/* How a monitor starts the tracer in a process that is already running.
 *
 * It has the process load the library, checks the exported status, calls the exported entry, and
 * reads the status from outside until the search for pipelines is over. */
#pragma once

#include <stdint.h>

#define PT_ATTACH_LIBRARY "libgstpipetop.so"
#define PT_ATTACH_STATUS "pipetop_attach_status"
#define PT_ATTACH_ENTRY "pipetop_attach"

typedef enum {
  PT_ATTACH_LOADING, /* the entry must not be called yet */
  PT_ATTACH_LOADED,
  PT_ATTACH_SEARCHING,
  PT_ATTACH_DONE,
  PT_ATTACH_UNINITIALISED, /* the process has not called gst_init() */
  PT_ATTACH_FAILED,        /* no thread or no feed could be made */
} PtAttachState;

/* Every version of pipetop keeps this layout. */
typedef struct {
  char version[28];
  int32_t state; /* a PtAttachState */
} PtAttachStatus;

extern PtAttachStatus pipetop_attach_status;

/* Only starts a thread. It may be called again after a failure. */
void pipetop_attach (void);
