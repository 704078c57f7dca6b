/* Finds the process to watch. pipetop itself is never found by name or listed. */
#pragma once

#include "model/snapshot.h"

typedef struct {
  int pid;
  PtProcessKind kind;
  int n_threads;
  double cpu_s; /* since it started */
  char *name;   /* printable, as are the next two */
  char *user;
  char *command;
} PtCandidate;

/* The GStreamer and GNU Radio processes, by rising pid: a GArray of PtCandidate that owns their
 * strings. To watch one, give the session PT_SOURCE_PROCESS with its pid as text. */
GArray *pt_find_candidates (GError **error);

/* The only candidate. With none or several, the error says what to do. Returns 0 on failure. */
int pt_find_only_candidate (GError **error);

/* The process that -p means: a pid, one of its tids, or the name of a program or of the script
 * that it interprets. Of several with that name, only one may be a candidate. 0 on failure. */
int pt_find_process (const char *pid_or_name, GError **error);

/* Follows the kind of a process that may load its libraries late. It starts zeroed. */
typedef struct {
  PtProcessKind kind;
  gboolean forbidden; /* it is not ours to read */
  gint64 library_kib;
} PtKindProbe;

/* Costs one small read unless the process has mapped code since the last call. */
PtProcessKind pt_find_kind_again (int pid, PtKindProbe *probe);

/* Whether a thread is named after a pad, as GStreamer's streaming threads are. */
gboolean pt_find_streaming_thread (int pid);
