/* Reads GstShark, Hailo and core tracer logs. */
#pragma once

#include "collectors/reader.h"

/* @path "-" is standard input. With @follow, the end of a file gives PT_READ_AGAIN. */
PtReader *pt_log_reader_new (const char *path, double interval_s, gboolean follow, GError **error);
