/* What the preload and the tracer know of each other. */
#pragma once

#include <pthread.h>

typedef int PtCreateThread (pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*run) (void *), void *data);
typedef int PtCreateThreadHook (PtCreateThread *create, pthread_t *thread,
                                const pthread_attr_t *attributes, void *(*run) (void *),
                                void *data);

/* Starts the tracer. Returns NULL if another copy of it is active. */
typedef PtCreateThreadHook *PtLaunchEntry (void);
PtLaunchEntry pipetop_tracer_launch;
