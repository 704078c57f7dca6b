/* Starts a small pipeline for a moment, once for each way of loading the tracer. */
#include "cli/doctor/checkup.h"

#include "collectors/gstreamer/gstreamer.h"
#include "model/error.h"
#include "target/attach.h"
#include "target/environment.h"
#include "target/find.h"
#include "target/paths.h"
#include "target/proc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A small image may have no elements but the core ones. */
#define PIPELINE "fakesrc name=src ! identity sleep-time=10000 ! fakesink"
#define OLDEST_MINOR 14
/* GStreamer's first start scans every plugin. */
#define START_TIMEOUT_US (120 * G_USEC_PER_SEC)
#define POLL_US 10000

typedef struct {
  GPid pid;
  PtCollector *feed; /* NULL while it is not traced */
} Trial;

static void
end_trial (Trial *trial)
{
  g_clear_pointer (&trial->feed, pt_collector_free);
  if (trial->pid) {
    kill (trial->pid, SIGKILL);
    waitpid (trial->pid, NULL, 0);
  }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, end_trial)

static void
die_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

/* Returns once buffers flow. */
static gboolean
start_trial (Trial *trial, char **environment, GError **error)
{
  g_autofree char *demo = pt_path_find (PT_PATH_DEMO, error);
  char *argv[] = { demo, (char *) PIPELINE, NULL };
  gint64 deadline_us = g_get_monotonic_time () + START_TIMEOUT_US;
  PtProcStat stat;

  if (!demo || !g_spawn_async (NULL, argv, environment,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                   G_SPAWN_STDERR_TO_DEV_NULL,
                               die_with_parent, NULL, &trial->pid, error))
    return FALSE;
  while (pt_proc_stat (trial->pid, &stat) && !pt_proc_stat_has_ended (&stat) &&
         g_get_monotonic_time () < deadline_us) {
    gboolean flowing = pt_find_streaming_thread (trial->pid);

    if (!trial->feed)
      trial->feed = pt_gstreamer_collector_new (trial->pid, TRUE, NULL);
    if (flowing)
      return TRUE;
    g_usleep (POLL_US);
  }
  return pt_fail (error, "the test pipeline does not start; `pipetop --demo -n 1 -b` tells why");
}

static gboolean
is_traced_with (char **environment, GError **error)
{
  g_auto (Trial) trial = { 0 };

  return start_trial (&trial, environment, error) && trial.feed;
}

static char **
untraced_environment (void)
{
  return g_environ_unsetenv (g_get_environ (), "GST_TRACERS");
}

static gboolean
check_version (PtCheckup *checkup)
{
  void *library = dlopen ("libgstreamer-1.0.so.0", RTLD_LAZY | RTLD_LOCAL);
  void (*get_version) (guint *, guint *, guint *, guint *) =
      library ? dlsym (library, "gst_version") : NULL;
  guint major, minor, micro, nano;

  if (!get_version) {
    pt_checkup_tell (checkup, "gstreamer", PT_HEALTH_ABSENT, "%s", dlerror ());
    return FALSE;
  }
  get_version (&major, &minor, &micro, &nano);
  if (minor < OLDEST_MINOR)
    pt_checkup_tell (checkup, "gstreamer", PT_HEALTH_FAILS,
                     "%u.%u.%u shows threads only; the tracer needs 1.%d or later", major, minor,
                     micro, OLDEST_MINOR);
  else
    pt_checkup_tell (checkup, "gstreamer", PT_HEALTH_WORKS, "%u.%u.%u", major, minor, micro);
  return minor >= OLDEST_MINOR;
}

static gboolean
check_launch (PtCheckup *checkup, const char *tracer)
{
  g_auto (GStrv) environment = untraced_environment ();
  g_autoptr (GError) error = NULL;
  int fds[2] = { -1, -1 };
  gboolean traced = g_unix_open_pipe (fds, FD_CLOEXEC, &error) &&
                    pt_environment_add_tracer (&environment, fds[0], &error) &&
                    is_traced_with (environment, &error);

  close (fds[0]);
  close (fds[1]);
  if (traced)
    pt_checkup_tell (checkup, "launch", PT_HEALTH_WORKS, "traced a test pipeline");
  else if (error)
    pt_checkup_tell (checkup, "launch", PT_HEALTH_FAILS, "%s", error->message);
  else
    pt_checkup_tell (checkup, "launch", PT_HEALTH_FAILS,
                     "the tracer does not load; `ldd -r %s` may tell why", tracer);
  return traced;
}

static void
check_plugin (PtCheckup *checkup, const char *tracer)
{
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), "GST_TRACERS", "pipetop", TRUE);
  g_autofree char *folder = g_path_get_dirname (tracer);
  const char *others = g_getenv ("GST_PLUGIN_PATH");
  g_autofree char *folders = g_strjoin (":", folder, others, NULL);
  g_autofree char *quoted = g_shell_quote (folders);

  if (is_traced_with (environment, NULL)) {
    pt_checkup_tell (checkup, "services", PT_HEALTH_WORKS, "start them with GST_TRACERS=pipetop");
    return;
  }
  environment = g_environ_setenv (environment, "GST_PLUGIN_PATH", folders, TRUE);
  if (is_traced_with (environment, NULL))
    pt_checkup_tell (checkup, "services", PT_HEALTH_LIMITED,
                     "start them with GST_TRACERS=pipetop GST_PLUGIN_PATH=%s", quoted);
  else
    pt_checkup_tell (checkup, "services", PT_HEALTH_FAILS,
                     "this GStreamer ignores GST_TRACERS, as one built without tracer hooks does; "
                     "use --attach, or launch them with pipetop");
}

static void
check_attach (PtCheckup *checkup)
{
  g_auto (GStrv) environment = untraced_environment ();
  g_autoptr (GError) error = NULL;
  g_auto (Trial) trial = { 0 };

  if (start_trial (&trial, environment, &error) && pt_attach (trial.pid, &error))
    pt_checkup_tell (checkup, "attach", PT_HEALTH_WORKS, "attached to a test pipeline");
  else
    pt_checkup_tell (checkup, "attach", PT_HEALTH_FAILS, "%s", error->message);
}

void
pt_checkup_gstreamer (PtCheckup *checkup)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *tracer = pt_path_find (PT_PATH_TRACER, &error);

  pt_checkup_tell (checkup, "tracer", tracer ? PT_HEALTH_WORKS : PT_HEALTH_FAILS, "%s",
                   tracer ? tracer : error->message);
  if (check_version (checkup) && tracer && check_launch (checkup, tracer)) {
    check_plugin (checkup, tracer);
    check_attach (checkup);
  }
}
