/* The living descendants of a launched command. */
#pragma once

#include "target/find.h"

typedef struct {
  int pid;
  int n_threads;
  gboolean in_session; /* FALSE for one that has made itself a daemon */
  guint64 start_ns;
  PtKindProbe probe; /* for the caller */
} PtRelative;

typedef struct PtFamily PtFamily;

/* Call it just before the launch: no process that exists now is ever looked at. */
PtFamily *pt_family_new (void);
void pt_family_free (PtFamily *family);

/* Looks again. Returns a GArray of PtRelative, without @leader, which holds until the next call.
 * @leader leads its own session and has not been reaped. */
GArray *pt_family_update (PtFamily *family, int leader);
