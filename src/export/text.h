/* The tables of -b: findings, processes, blocks and threads. */
#pragma once

#include "export/writer.h"

/* @filter, which is borrowed and may be NULL, picks blocks and threads by name. */
PtWriter *pt_text_writer_new (int fd, const GRegex *filter);
