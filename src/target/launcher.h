/* Runs a command with the tracer in it, in a session of its own. */
#pragma once

#include "target/capture.h"
#include "target/family.h"

/* How long a command has to end after a signal. */
#define PT_LAUNCHER_PATIENCE_MS 5000

typedef struct {
  int pid;            /* stays its own, and its CPU time readable, until the launcher is freed */
  int end_fd;         /* hangs up when the command ends */
  int announce_fd;    /* readable when a process has announced its feed */
  char *untraced;     /* why the tracer could not be put in, or NULL */
  PtCapture *capture; /* or NULL */

  /*< private >*/
  int announce_writer_fd;
  PtFamily *family;
  gboolean signalled;
} PtLauncher;

/* Fails as launching would if the program of @command does not exist. */
gboolean pt_launcher_check (char **command, GError **error);

/* The output goes to standard error, unless @capture. */
PtLauncher *pt_launcher_new (char **command, gboolean capture, GError **error);
/* Leaves the command running. */
void pt_launcher_free (PtLauncher *launcher);

/* The next pid that has announced its feed and waits to be watched, or 0. */
int pt_launcher_next_announced (PtLauncher *launcher);
/* As pt_family_update(). */
GArray *pt_launcher_descendants (PtLauncher *launcher);

/* Whether the command has ended; if so, *@wait_status is as waitpid() would give it. */
gboolean pt_launcher_has_ended (const PtLauncher *launcher, int *wait_status);

/* Sends @number to every process of the command's session. */
void pt_launcher_signal (PtLauncher *launcher, int number);

/* Interrupts the session, unless it was signalled already, then terminates and at last kills what
 * remains. Returns the last signal that it took, or 0. */
int pt_launcher_stop (PtLauncher *launcher);
