/* The process to attach to, examined from outside: whether it can take the tracer, and where the
 * functions that load it are. Nothing here changes or stops it. */
#pragma once

#include "feed/attach.h"

#include <glib.h>

/* The remedy for most refusals. */
#define PT_RESTART_TRACED "start it with GST_TRACERS=pipetop or as `pipetop -- COMMAND`"

typedef struct {
  int pid;
  gulong sigreturn;
  gulong dlopen;
  gulong dlerror;
  gulong syscall;
  gulong once; /* g_once_impl */
} PtHost;

/* The tracer library in it. */
typedef struct {
  gulong entry;
  gulong status;
  PtAttachState state; /* PT_ATTACH_LOADING too if there is none */
} PtGuest;

/* Errors here are the part of a message after "Cannot attach to PID: ". */
gboolean pt_host_examine (PtHost *host, int pid, GError **error);

/* Fails if a debugger has that thread. */
gboolean pt_host_check_untraced (int pid, int tid, GError **error);

/* Fails if the process has ended or holds a tracer of another version. */
gboolean pt_host_find_guest (int pid, PtGuest *guest, GError **error);

/* Reads its state again. Fails likewise. */
gboolean pt_host_update_guest (int pid, PtGuest *guest, GError **error);

/* Says why ptrace or a read of its memory failed with errno @cause. Returns FALSE. */
gboolean pt_host_explain (int pid, int cause, GError **error);
