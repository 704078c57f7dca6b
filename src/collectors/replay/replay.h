/* Reads recordings, and the output of --json. */
#pragma once

#include "collectors/reader.h"

/* @path "-" is standard input. */
PtReader *pt_replay_reader_new (const char *path, GError **error);
