/* The tables of -b: findings, processes, blocks and threads. */
#pragma once

#include "export/writer.h"

/* @filter, which is borrowed and may be NULL, picks blocks and threads by name. */
PtWriter *pt_text_writer_new (int fd, const GRegex *filter);

/* Findings (!) with their cures, events (*) and the processes' notes (#), a line each. */
void pt_text_append_remarks (GString *out, const PtSnapshot *snapshot);
