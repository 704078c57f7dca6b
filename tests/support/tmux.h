/* A real terminal: one pane of a private tmux server, with a shell in an empty folder. `pipetop` is
 * on its PATH, and its settings are under that folder. One is open at a time. */
#pragma once

#include "support/run.h"

/* Types the command line into the shell. When that ends, the shell prints "status N". */
void pt_tmux_start (int width, int height, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Types another one into the same shell. */
void pt_tmux_run (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* A cmocka teardown. It hangs up on whatever still runs, and removes the folder. */
int pt_tmux_stop (void **state);
const char *pt_tmux_folder (void);

/* Runs a tmux command, and returns its output. */
char *pt_tmux (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Keys as `tmux send-keys` names them. */
void pt_tmux_keys (const char *keys);
void pt_tmux_resize (int width, int height);

/* These wait until the screen matches the regular expression @pattern, or no longer does, or is
 * @expected, and fail the test after a long time. The first returns the screen, which holds until
 * the next call. */
const char *pt_tmux_await (const char *pattern);
void pt_tmux_await_gone (const char *pattern);
void pt_tmux_await_exactly (const char *expected);
/* The number that the first group of @pattern matches. */
int pt_tmux_await_number (const char *pattern);

/* Waits for the shell, then checks the status and that the terminal is as it was. */
void pt_tmux_await_exit (int status);
void pt_tmux_assert_restored (void);
