/* Follows a program that prints JSON snapshots while the test acts on it. */
#pragma once

#include "support/run.h"

#include <stdio.h>

#define PT_JSON "'" PT_TEST_PROGRAM "' --json "

typedef struct {
  GPid pid;
  FILE *out;
  json_t *snapshot; /* the last one read */
  char *err;        /* once it has finished */

  /*< private >*/
  int err_fd;
} PtFollow;

/* @format is as for pt_start(). */
PtFollow *pt_follow (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Waits for the next snapshot. Fails the test if the output ends. */
json_t *pt_follow_next (PtFollow *follow);
/* Waits for a snapshot with the row @name in @table, and returns that row. */
json_t *pt_follow_until_row (PtFollow *follow, const char *table, const char *name);
/* As pt_finish(); reads the output to its end, unless `out` has been closed and cleared. */
int pt_follow_finish (PtFollow *follow, int signal);
void pt_follow_free (PtFollow *follow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtFollow, pt_follow_free)

/* The string @key of @row, or "". */
const char *pt_json_text (json_t *row, const char *key);
/* Whether @pid exists and is no zombie. */
gboolean pt_is_running (int pid);
/* Waits until process @pid has at least @count threads. */
void pt_wait_for_threads (int pid, int count);

/* Fails the test unless @condition comes to hold within a minute. */
#define assert_soon(condition)                                                                     \
  for (gint64 until_us_ = g_get_monotonic_time () + G_TIME_SPAN_MINUTE; !(condition);              \
       g_usleep (10000))                                                                           \
    if (g_get_monotonic_time () > until_us_)                                                       \
  fail_msg ("waited in vain for %s", #condition)
