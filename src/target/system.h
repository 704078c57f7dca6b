/* The machine's processes and totals, from libproc2 or from the older libprocps. */
#pragma once

#include <glib.h>

typedef struct {
  int pid;
  int parent;
  guint uid;
  int n_threads;
  gboolean ended; /* it only waits to be reaped */
  double cpu_s;
  char *name;    /* any bytes, as is the next */
  char *command; /* its arguments, joined by spaces; empty for a kernel thread */
} PtSystemProcess;

/* A GArray of PtSystemProcess that owns their strings. */
GArray *pt_system_processes (GError **error);

/* Running totals, in clock ticks. Waiting for I/O is not busy; time stolen by a hypervisor is. */
typedef struct {
  int id;
  guint64 busy_ticks;
  guint64 total_ticks;
} PtCoreTimes;

typedef struct {
  guint64 total_bytes;
  guint64 available_bytes;
  guint64 swap_total_bytes;
  guint64 swap_used_bytes;
} PtMemoryTotals;

/* Keeps the files of the totals open. */
typedef struct PtSystem PtSystem;

PtSystem *pt_system_new (void);
void pt_system_free (PtSystem *system);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtSystem, pt_system_free)

/* A new GArray of PtCoreTimes, one for each core that is online; empty if they cannot be read. */
GArray *pt_system_cores (PtSystem *system);
gboolean pt_system_memory (PtSystem *system, PtMemoryTotals *memory);
