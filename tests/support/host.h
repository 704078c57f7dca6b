/* A running program for tests to attach to. */
#pragma once

#include "support/test.h"

#include <stdio.h>

#define PT_TEST_AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "
/* The exit status by which meson knows that a test program did not run. */
#define PT_TEST_SKIPPED 77

typedef struct {
  GPid pid; /* 0 once it has been waited for */
  FILE *out;
} PtTestHost;

/* Starts it as pt_start() does, but open to debuggers where Yama leaves that to the program. */
PtTestHost *pt_test_host_start (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Reads its output up to a line that has @part, and returns that line. Fails if none comes. */
const char *pt_test_host_await (PtTestHost *host, const char *part);
/* Waits until its main thread is blocked in the kernel. */
void pt_test_host_await_sleep (const PtTestHost *host);
/* As pt_finish(). */
int pt_test_host_finish (PtTestHost *host, int signal);
/* Kills it if it still runs. */
void pt_test_host_free (PtTestHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtTestHost, pt_test_host_free)

/* Whether process @pid has mapped a copy of the tracer. */
gboolean pt_test_has_tracer (int pid);
/* kernel.yama.ptrace_scope, or 0 without Yama. */
int pt_test_yama_scope (void);
/* Whether this user can attach to a PtTestHost at all. */
gboolean pt_test_may_attach (void);
