#include "cli/doctor/checkup.h"

#include "collectors/gnuradio/layout.h"
#include "collectors/threads/tasks.h"
#include "config.h"
#include "export/render.h"
#include "profile/event.h"
#include "target/attach/host.h"
#include "ui/terminfo.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void
tell_outcome (PtCheckup *checkup, const char *feature, const GError *error, const char *success)
{
  pt_checkup_tell (checkup, feature, error ? PT_HEALTH_FAILS : PT_HEALTH_WORKS, "%s",
                   error ? error->message : success);
}

/* A child that opens its parent's memory stands as pipetop does to a process it did not start. */
static void
check_ptrace (PtCheckup *checkup)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/mem", getpid ());
  g_autoptr (GError) error = NULL;
  pid_t child = fork ();
  int status;

  if (child == 0)
    _exit (open (path, O_RDONLY) < 0 ? errno : 0);

  int cause = child > 0 && waitpid (child, &status, 0) == child ? WEXITSTATUS (status) : errno;

  if (cause)
    pt_host_explain (getpid (), cause, &error);
  g_prefix_error (&error, "for --attach and a running flowgraph's rates: ");
  tell_outcome (checkup, "ptrace", error,
                geteuid () == 0 ? "allowed" : "allowed on your own processes");
}

static void
check_sampling (PtCheckup *checkup)
{
  struct perf_event_attr clock = pt_event_clock ();
  g_autoptr (GError) error = NULL;

  clock.exclude_kernel = 1;

  int fd = pt_event_open (&clock, getpid (), -1);

  if (fd < 0)
    pt_event_explain (errno, getpid (), &error);
  else
    close (fd);
  if (!error && !PT_HAVE_LIBDW)
    pt_checkup_tell (checkup, "profile", PT_HEALTH_LIMITED,
                     "needs the perf program; build with -Dlibdw=enabled for pipetop's own");
  else
    tell_outcome (checkup, "profile", error, "perf events are allowed");
}

/* Some distributions install a script that only looks for the running kernel's perf. */
static void
check_perf_program (PtCheckup *checkup)
{
  const char *argv[] = { "perf", "--version", NULL };
  g_autofree char *version = NULL;
  int status;

  if (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                    NULL, NULL, &version, NULL, &status, NULL) &&
      status == 0)
    pt_checkup_tell (checkup, "perf", PT_HEALTH_WORKS, "%s", g_strchomp (version));
  else
    pt_checkup_tell (checkup, "perf", PT_HEALTH_FAILS,
                     "install linux-perf (Debian) or linux-tools-$(uname -r) (Ubuntu)");
}

static void
check_schedstat (PtCheckup *checkup)
{
  if (pt_tasks_kernel_has_schedstat ())
    pt_checkup_tell (checkup, "schedstat", PT_HEALTH_WORKS, "exact CPU and run-queue times");
  else
    pt_checkup_tell (checkup, "schedstat", PT_HEALTH_LIMITED,
                     "threads' CPU is coarse and run-queue time unknown; build the kernel with "
                     "CONFIG_SCHEDSTATS=y");
}

static void
check_picture (PtCheckup *checkup, const char *format)
{
  g_autofree char *feature = g_strconcat ("graph ", format, NULL);
  g_autofree char *name = g_strconcat ("pipetop-XXXXXX.", format, NULL);
  g_autofree char *path = NULL;
  g_autoptr (GError) error = NULL;
  int fd = g_file_open_tmp (name, &path, &error);

  if (fd >= 0) {
    close (fd);
    pt_render ("digraph { a -> b }", path, &error);
    g_unlink (path);
  }
  tell_outcome (checkup, feature, error, "Graphviz drew a test graph");
}

static void
check_gnuradio (PtCheckup *checkup)
{
  gboolean fits = FALSE;
  g_autofree char *text = pt_gnuradio_describe_installed (&fits);

  if (text)
    pt_checkup_tell (checkup, "gnuradio", fits ? PT_HEALTH_WORKS : PT_HEALTH_LIMITED, "%s", text);
  else
    pt_checkup_tell (checkup, "gnuradio", PT_HEALTH_ABSENT, "not installed");
}

static void
check_terminal (PtCheckup *checkup)
{
  const char *name = g_getenv ("TERM");
  const char *charset;
  int colours = pt_terminfo_colours ();

  if (g_get_charset (&charset))
    pt_checkup_tell (checkup, "locale", PT_HEALTH_WORKS, "%s", charset);
  else
    pt_checkup_tell (checkup, "locale", PT_HEALTH_LIMITED,
                     "%s draws bars in ASCII; set LC_ALL to a UTF-8 entry of `locale -a`", charset);

  if (colours < 0)
    pt_checkup_tell (checkup, "terminal", PT_HEALTH_FAILS,
                     "TERM=%s cannot show the screen; set TERM=xterm, or use -b", name ? name : "");
  else if (colours == 0)
    pt_checkup_tell (checkup, "terminal", PT_HEALTH_LIMITED,
                     "%s has no colours; set TERM=xterm if yours has", name);
  else
    pt_checkup_tell (checkup, "terminal", PT_HEALTH_WORKS, "%s, %d colours", name, colours);
}

void
pt_checkup_system (PtCheckup *checkup)
{
  check_ptrace (checkup);
  check_gnuradio (checkup);
  check_schedstat (checkup);
  check_sampling (checkup);
  check_perf_program (checkup);
  pt_checkup_tell (checkup, "trace", PT_HAVE_PERFETTO ? PT_HEALTH_WORKS : PT_HEALTH_FAILS,
                   PT_HAVE_PERFETTO ? "built with protobuf-c" : "build with -Dperfetto=enabled");
  check_picture (checkup, "svg");
  check_picture (checkup, "png");
  check_terminal (checkup);
}
