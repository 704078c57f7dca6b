#include "export/render.h"

#include "config.h"
#include "export/filename.h"
#include "export/output.h"
#include "model/error.h"
#include "target/paths.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  char *path;
  GPid child;   /* 0 if none is needed, or if it failed to start */
  int messages; /* the child's standard error, or -1 */
  GError *error;
  PtRenderDone done;
  gpointer data;
} Job;

static const char *
format_of (const char *path)
{
  static const char *const formats[] = { "dot", "svg", "png" };
  const char *extension = strrchr (path, '.');

  for (gsize i = 0; extension && i < G_N_ELEMENTS (formats); i++) {
    if (g_ascii_strcasecmp (extension + 1, formats[i]) == 0)
      return formats[i];
  }
  return NULL;
}

gboolean
pt_render_check (const char *path, GError **error)
{
  const char *format = format_of (path);

  if (!format)
    return pt_fail_usage (error, "Cannot tell the format of %s; end its name in .svg, .png or .dot",
                          path);
  if (!PT_HAVE_GRAPHVIZ && !g_str_equal (format, "dot"))
    return pt_fail (error,
                    "This pipetop was built without Graphviz; write a .dot file and draw it with "
                    "\"dot -T%s\"",
                    format);
  return pt_filename_check_writable (path, error);
}

/* The child's input and messages are files in memory, so neither side ever waits on a pipe. */
static void
start_child (Job *job, const char *dot)
{
  g_autofree char *program = pt_path_find (PT_PATH_RENDER, &job->error);

  if (!program)
    return;

  const char *argv[] = { program, format_of (job->path), job->path, NULL };
  int input = memfd_create ("dot", MFD_CLOEXEC);
  ssize_t length = (ssize_t) strlen (dot);

  job->messages = memfd_create ("messages", MFD_CLOEXEC);
  if (input < 0 || job->messages < 0 || pwrite (input, dot, length, 0) != length)
    pt_fail (&job->error, "Cannot draw %s: %s", job->path, g_strerror (errno));
  else
    g_spawn_async_with_fds (NULL, (char **) argv, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                            &job->child, input, -1, job->messages, &job->error);
  if (input >= 0)
    close (input);
}

static Job *
job_start (const char *dot, const char *path)
{
  Job *job = g_new0 (Job, 1);

  job->path = g_strdup (path);
  job->messages = -1;
  if (!pt_render_check (path, &job->error))
    return job;
  if (g_str_equal (format_of (path), "dot"))
    pt_output_replace (path, dot, strlen (dot), &job->error);
  else
    start_child (job, dot);
  return job;
}

static void
job_free (Job *job)
{
  if (job->messages >= 0)
    close (job->messages);
  g_clear_error (&job->error);
  g_free (job->path);
  g_free (job);
}

static char *
last_line (int fd)
{
  char tail[1024] = "";
  off_t start = lseek (fd, 0, SEEK_END) - (off_t) sizeof tail + 1;

  if (pread (fd, tail, sizeof tail - 1, MAX (start, 0)) <= 0)
    return g_strdup ("Graphviz failed; write a .dot file");

  const char *newline = strrchr (g_strchomp (tail), '\n');

  return g_strdup (newline ? newline + 1 : tail);
}

static void
job_take_status (Job *job, int wait_status)
{
  if (wait_status == 0)
    return;

  g_autofree char *cause =
      WIFSIGNALED (wait_status)
          ? g_strdup_printf ("Graphviz %s; write a .dot file", WTERMSIG (wait_status) == SIGALRM
                                                                   ? "takes too long"
                                                                   : "was ended by a signal")
          : last_line (job->messages);

  pt_fail (&job->error, "Cannot draw %s: %s", job->path, cause);
}

gboolean
pt_render (const char *dot, const char *path, GError **error)
{
  Job *job = job_start (dot, path);
  int wait_status = 0;

  while (job->child && waitpid (job->child, &wait_status, 0) < 0 && errno == EINTR)
    ;
  job_take_status (job, wait_status);

  gboolean drawn = !job->error;

  if (!drawn)
    g_propagate_error (error, g_steal_pointer (&job->error));
  job_free (job);
  return drawn;
}

static gboolean
announce (gpointer data)
{
  Job *job = data;

  job->done (job->path, job->error, job->data);
  job_free (job);
  return G_SOURCE_REMOVE;
}

static void
on_child_exit (GPid child, int wait_status, gpointer job)
{
  job_take_status (job, wait_status);
  announce (job);
}

void
pt_render_async (const char *dot, const char *path, PtRenderDone done, gpointer data)
{
  Job *job = job_start (dot, path);

  job->done = done;
  job->data = data;
  if (job->child)
    g_child_watch_add (job->child, on_child_exit, job);
  else
    g_idle_add (announce, job);
}
