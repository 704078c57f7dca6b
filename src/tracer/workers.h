/* Finds the owners of worker threads: the block in whose call a thread is created, or which hands a
 * job to one of GStreamer's shared pools. */
#pragma once

#include "tracer/preload.h"

#include <stdbool.h>

void pt_workers_install (void);

/* While this is on, threads that the calling thread creates have no owner. Calls nest. */
void pt_workers_ignore (bool ignore);

/* What the preload's pthread_create() calls. */
int pt_workers_create_thread (PtCreateThread *create, pthread_t *thread,
                              const pthread_attr_t *attributes, void *(*run) (void *), void *data);
