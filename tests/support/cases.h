/* For pipelines whose right figures follow from how they are built. */
#pragma once

#include "support/run.h"

#define PT_CASE_LAUNCH                                                                             \
  "gst-launch-1.0 -q --no-fault '--gst-plugin-load=" PT_TEST_BUILT ("libgstpttest.so") "' "
#define PT_CASE_TINY "video/x-raw,format=I420,width=64,height=48,framerate=30/1"
#define PT_CASE_SRC "videotestsrc name=src is-live=true ! " PT_CASE_TINY
#define PT_CASE_SINK "fakesink name=sink sync=false"

/* Watches a command for @count intervals of half a second, counted from its first block, or to its
 * end if @count is 0. A critical warning is fatal to both programs, and fails the test. */
PtRun *pt_case_run (int count, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The last row of the block with this name, or else of one with this type. Fails without one. */
json_t *pt_case_row (const PtRun *run, const char *name);
const char *pt_case_name (const PtRun *run, const char *type);
/* The number at @path in that row. */
double pt_case_last (const PtRun *run, const char *name, const char *path);

/* The findings of snapshot @index, one a line, as "KIND BLOCK: TEXT (CURE)". "starved" is left out,
 * since it is true of any pipeline on a loaded machine. Valid until the next call. */
const char *pt_case_verdict (const PtRun *run, int index);
