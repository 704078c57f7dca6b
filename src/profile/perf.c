#include "profile/perf.h"

#include "model/error.h"
#include "model/snapshot.h"
#include "model/text.h"
#include "profile/event.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <termios.h>
#include <unistd.h>

#define EXIT_WAIT_MS 2000

struct PtPerf {
  GPid child; /* 0 once it is reaped; it leads its own process group */
  guint watch;
  int complaints; /* a file that takes its standard error */
  char *path;
  gboolean has_terminal;
  struct termios terminal;
  PtPerfDone done;
  gpointer data;
};

gboolean
pt_perf_is_installed (void)
{
  g_autofree char *program = g_find_program_in_path ("perf");

  return program != NULL;
}

static gboolean
check_allowed (const char *program, int pid, int tid, GError **error)
{
  struct perf_event_attr attr = pt_event_clock ();

  /* With file capabilities, perf may do what pipetop may not. */
  if (getxattr (program, "security.capability", NULL, 0) > 0)
    return TRUE;
  attr.exclude_kernel = 1;

  int event = pt_event_open (&attr, tid, -1);

  if (event < 0) {
    pt_event_explain (errno, pid, error);
    return FALSE;
  }
  close (event);
  return TRUE;
}

/* The start of a command line: perf, @verb and what to sample. */
static GPtrArray *
new_command (const char *verb, int pid, const GArray *tids, GError **error)
{
  g_autofree char *program = g_find_program_in_path ("perf");
  g_autoptr (GArray) live = pt_event_live_threads (pid, tids);

  if (!program) {
    pt_fail (error,
             "perf is not installed: get linux-perf (Debian) or linux-tools-generic (Ubuntu)");
    return NULL;
  }
  if (live->len == 0) {
    pt_event_explain (ESRCH, pid, error);
    return NULL;
  }
  if (!check_allowed (program, pid, g_array_index (live, int, 0), error))
    return NULL;

  GPtrArray *command = g_ptr_array_new_with_free_func (g_free);
  GString *target = g_string_new (tids ? "--tid=" : "--pid=");

  if (tids) {
    PT_EACH (int, tid, live)
      g_string_append_printf (target, "%d%s", *tid, tid + 1 < tid_end ? "," : "");
  } else {
    g_string_append_printf (target, "%d", pid);
  }
  g_ptr_array_add (command, g_steal_pointer (&program));
  g_ptr_array_add (command, g_strdup (verb));
  g_ptr_array_add (command, g_string_free (target, FALSE));
  return command;
}

/* Few distributions build with frame pointers. Copying stacks is dear, so it samples less often. */
static void
ask_for_call_graphs (GPtrArray *command)
{
  g_ptr_array_add (command, g_strdup ("--call-graph=dwarf"));
  g_ptr_array_add (command, g_strdup ("--freq=499"));
}

/* Safe between fork and exec. */
static void
take_terminal (const struct termios *settings)
{
  sigset_t background, before;

  sigemptyset (&background);
  sigaddset (&background, SIGTTOU);
  sigprocmask (SIG_BLOCK, &background, &before);
  tcsetpgrp (STDIN_FILENO, getpgrp ());
  tcsetattr (STDIN_FILENO, TCSANOW, settings);
  sigprocmask (SIG_SETMASK, &before, NULL);
}

static void
set_up_child (gpointer data)
{
  const PtPerf *perf = data;
  struct termios settings = perf->terminal;

  setpgid (0, 0);
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  /* No shell knows of this job, so none could bring it back from Ctrl-Z. */
  settings.c_cc[VSUSP] = _POSIX_VDISABLE;
  if (perf->has_terminal)
    take_terminal (&settings);
}

static void
release (PtPerf *perf)
{
  if (perf->has_terminal)
    take_terminal (&perf->terminal);
  perf->has_terminal = FALSE;
  perf->child = 0;
}

/* The start of what perf wrote to its standard error, as one line. */
static char *
read_complaint (const PtPerf *perf)
{
  char text[300] = "";
  g_autoptr (GRegex) blanks = g_regex_new ("\\s+", G_REGEX_RAW, 0, NULL);

  if (pread (perf->complaints, text, sizeof text - 1, 0) <= 0)
    return g_strdup ("it gave no reason");

  g_autofree char *line = g_regex_replace_literal (blanks, g_strstrip (text), -1, 0, " ", 0, NULL);

  return pt_text_make_printable (line);
}

static void
on_exit_status (GPid child, int status, gpointer data)
{
  PtPerf *perf = data;
  g_autoptr (GError) error = NULL;
  gboolean interrupted = WIFSIGNALED (status) && WTERMSIG (status) == SIGINT;

  perf->watch = 0;
  release (perf);
  if (status != 0 && !interrupted) {
    g_autofree char *complaint = read_complaint (perf);

    pt_fail (&error, "perf failed: %s", complaint);
  }
  perf->done (error ? NULL : perf->path, error, perf->data);
}

/* Without a @path to write, perf gets the terminal. */
static PtPerf *
spawn (GPtrArray *command, const char *path, PtPerfDone done, gpointer data, GError **error)
{
  g_autoptr (PtPerf) perf = g_new0 (PtPerf, 1);

  perf->done = done;
  perf->data = data;
  perf->path = g_strdup (path);
  perf->complaints = memfd_create ("perf", MFD_CLOEXEC);
  perf->has_terminal = !path && tcgetattr (STDIN_FILENO, &perf->terminal) == 0;
  g_ptr_array_add (command, NULL);
  if (!g_spawn_async_with_fds (NULL, (char **) command->pdata, NULL,
                               G_SPAWN_DO_NOT_REAP_CHILD | (path ? G_SPAWN_STDOUT_TO_DEV_NULL
                                                                 : G_SPAWN_CHILD_INHERITS_STDIN),
                               set_up_child, perf, &perf->child, -1, -1, perf->complaints, error))
    return NULL;
  perf->watch = g_child_watch_add (perf->child, on_exit_status, perf);
  return g_steal_pointer (&perf);
}

PtPerf *
pt_perf_top (int pid, const GArray *tids, gboolean call_graphs, PtPerfDone done, gpointer data,
             GError **error)
{
  g_autoptr (GPtrArray) command = new_command ("top", pid, tids, error);

  if (!command)
    return NULL;
  if (call_graphs)
    ask_for_call_graphs (command);
  return spawn (command, NULL, done, data, error);
}

PtPerf *
pt_perf_record (int pid, const GArray *tids, double duration_s, const char *path, PtPerfDone done,
                gpointer data, GError **error)
{
  g_autoptr (GPtrArray) command = new_command ("record", pid, tids, error);
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  if (!command)
    return NULL;
  ask_for_call_graphs (command);
  /* The cache would copy every library into the user's home. */
  g_ptr_array_add (command, g_strdup ("--no-buildid-cache"));
  g_ptr_array_add (command, g_strconcat ("--output=", path, NULL));
  g_ptr_array_add (command, g_strdup ("sleep"));
  g_ptr_array_add (command, g_strdup (g_ascii_formatd (seconds, sizeof seconds, "%g", duration_s)));
  return spawn (command, path, done, data, error);
}

static void
end_child (GPid child)
{
  kill (-child, SIGTERM);
  for (int waited_ms = 0; waited_ms < EXIT_WAIT_MS; waited_ms += 10) {
    if (waitpid (child, NULL, WNOHANG) != 0)
      return;
    g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  }
  kill (-child, SIGKILL);
  waitpid (child, NULL, 0);
}

void
pt_perf_free (PtPerf *perf)
{
  g_clear_handle_id (&perf->watch, g_source_remove);
  if (perf->child)
    end_child (perf->child);
  release (perf);
  if (perf->complaints >= 0)
    close (perf->complaints);
  g_free (perf->path);
  g_free (perf);
}
