/* Made-up snapshots, and files of them. */
#pragma once

#include "model/snapshot.h"
#include "support/test.h"

/* A path in a folder that is removed, with its files, when the test program ends. */
const char *pt_scratch_path (const char *name);
/* Writes a file there. @length may be -1. */
const char *pt_scratch_file (const char *name, const char *contents, gssize length);
GString *pt_file_contents (const char *path);

/* Up to @n_blocks blocks, and every field of every row drawn at random, awkward names included.
 * Blocks, links, caps and properties often stay the same from one call to the next. */
PtSnapshot *pt_random_snapshot (GRand *rand, double time_s, double interval_s, guint n_blocks);
GPtrArray *pt_random_run (guint32 seed, guint length, double interval_s, guint n_blocks);

/* Write a GPtrArray of snapshots to a scratch file, as --record and as --json do. */
const char *pt_save_recording (const char *name, const GPtrArray *run);
const char *pt_save_lines (const char *name, const GPtrArray *run);

/* The snapshots of a file, up to its end or the error. */
GPtrArray *pt_load_run (const char *path, GError **error);

/* All of a snapshot as JSON, caps and properties included. */
char *pt_whole_json (const PtSnapshot *snapshot);
void assert_same_snapshot (const PtSnapshot *a, const PtSnapshot *b);
