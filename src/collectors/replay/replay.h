/* Reads recordings, and the output of --json. */
#pragma once

#include "collectors/reader.h"

/* @path "-" is standard input. */
PtReader *pt_replay_reader_new (const char *path, GError **error);

/* Whether the reader skipped a damaged part of the file to get to @snapshot. */
gboolean pt_replay_follows_damage (const PtSnapshot *snapshot);
