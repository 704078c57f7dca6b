/* Builds the files of a board in a temporary folder, and reads them as the monitor would. */
#pragma once

#include "collectors/board/probe.h"
#include "support/test.h"

/* A test with an empty board of its own, to which PIPETOP_BOARD_ROOT points. */
#define pt_board_test(function)                                                                    \
  cmocka_unit_test_setup_teardown (function, pt_board_setup, pt_board_teardown)
int pt_board_setup (void **state);
int pt_board_teardown (void **state);

/* Where @path ("/sys/class/thermal") lies, with its parent folders made. */
const char *pt_board_path (const char *path);
void pt_board_put (const char *path, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Gives process PT_BOARD_PID an open @device whose fdinfo is @info. */
void pt_board_open (int fd, const char *device, const char *info);
#define PT_BOARD_PID 4312

/* Takes a reading of one format, a second after the last, with PT_BOARD_PID watched. Returns the
 * rows as lines such as "4312:nvidia0 load_pct=30 used_bytes=1024 (a note)". */
const char *pt_board_read (const char *format_name);
const char *pt_board_describe (const PtSnapshot *snapshot);
