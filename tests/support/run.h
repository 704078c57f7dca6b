/* Runs pipetop and the programs that it observes, and reads its JSON. */
#pragma once

#include "support/test.h"

#include <jansson.h>

typedef struct {
  int status; /* the exit status, or 128 plus the signal */
  char *out;
  char *err;
  json_t *snapshots; /* an array of the lines of `out` that are JSON objects */
} PtRun;

/* Runs pipetop to its end, for two minutes at most. @format is split as a shell would split it,
 * and no shell runs. */
PtRun *pt_run (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* The same for any program. */
PtRun *pt_run_program (const char *format, ...) G_GNUC_PRINTF (1, 2);
void pt_run_free (PtRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtRun, pt_run_free)

/* Starts a program in the background. It is killed when the test program ends. */
GPid pt_start (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* The same, with its output on these descriptors. */
GPid pt_start_with_output (const char *line, int out_fd, int err_fd);
/* Sends @signal unless it is 0, waits, and returns the status as in PtRun. */
int pt_finish (GPid pid, int signal);

/* Snapshot @index; a negative one counts from the end. Fails the test if there is none. */
json_t *pt_run_snapshot (const PtRun *run, int index);
/* The row of @snapshot's array @table ("blocks", "threads") with this name, or NULL. */
json_t *pt_json_row (json_t *snapshot, const char *table, const char *name);
/* The number at @path ("queue.fill_pct") in @object, or NAN. */
double pt_json_number (json_t *object, const char *path);
/* The median of that number for the block @name, over the whole intervals after the first. */
double pt_run_median (const PtRun *run, const char *name, const char *path);
