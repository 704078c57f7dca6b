/* Finds GNU Radio's block registry in a process, and the layout to read it with. */
#pragma once

#include "collectors/gnuradio/scan.h"

typedef struct {
  char *version;
  PtGrLayout layout;
  PtGrMemory *memory;
  guint64 registry;
  guint tid_offset; /* in what a pthread_t points to */
} PtGrProcess;

/* The error says why only thread names can be had, and how to get the rest. */
PtGrProcess *pt_gr_process_open (int pid, GError **error);
void pt_gr_process_free (PtGrProcess *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtGrProcess, pt_gr_process_free)
