#include "tracer/tracer.h"

#include "feed/clock.h"
#include "feed/futex.h"
#include "tracer/hooks.h"
#include "tracer/inspector.h"
#include "tracer/registry.h"
#include "tracer/service.h"
#include "tracer/sharing.h"
#include "tracer/threads.h"
#include "tracer/timeline/timeline.h"
#include "tracer/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

PtFeed *pt_feed;
PtTracerMode pt_tracer_mode;
guint32 pt_measuring;

static GMutex lock;
static gboolean hooked, gave_up;
static int awake; /* published once the feed and the registry can be used */
static PtSharedFile feed_file;

gboolean
pt_tracer_is_watched (void)
{
  return pt_shared_file_is_locked (&feed_file);
}

static gboolean
open_feed (void)
{
  if (!pt_shared_file_create (&feed_file, PT_FEED_NAME, sizeof (PtFeed)))
    return FALSE;

  PtFeed *feed = pt_map_sparse (sizeof (PtFeed), feed_file.fd);

  if (!feed || !pt_registry_open (feed)) {
    if (feed)
      munmap (feed, sizeof (PtFeed));
    pt_shared_file_close (&feed_file);
    return FALSE;
  }
  feed->header.version = PT_FEED_VERSION;
  feed->header.pid = (uint32_t) getpid ();
  pt_publish (feed->header.magic, PT_FEED_MAGIC);
  pt_feed = feed;
  return TRUE;
}

/* Tells the monitor that launched this process, if it still runs, that there is a feed. */
static gboolean
announce (void)
{
  g_auto (GStrv) parts = g_strsplit (g_getenv (PT_ENV_MONITOR) ?: "", ":", -1);

  if (g_strv_length (parts) != 3)
    return FALSE;

  g_autofree char *path = g_strdup_printf ("/proc/%s/fd/%s", parts[0], parts[1]);
  struct stat found;

  if (stat (path, &found) != 0 || !S_ISFIFO (found.st_mode) ||
      found.st_ino != g_ascii_strtoull (parts[2], NULL, 10))
    return FALSE;

  /* As a reader too, so that no SIGPIPE can come of it. */
  int fd = open (path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
  int32_t pid = getpid ();
  gboolean sent = fd >= 0 && write (fd, &pid, sizeof pid) == sizeof pid;

  if (fd >= 0)
    close (fd);
  return sent;
}

static void
wait_for_monitor (void)
{
  gint64 deadline_us = g_get_monotonic_time () + PT_LAUNCH_WAIT_MS * 1000;

  while (pt_acquire (pt_feed->header.answered) == 0 && g_get_monotonic_time () < deadline_us)
    pt_futex_wait (&pt_feed->header.answered, 0, 50);
}

gboolean
pt_tracer_wake (void)
{
  if (pt_acquire (awake))
    return TRUE;

  int saved_errno = errno;

  g_mutex_lock (&lock);
  if (!awake && !gave_up) {
    gave_up = !open_feed () || !pt_service_start ();
    if (!gave_up && announce ())
      wait_for_monitor ();
    pt_publish (awake, !gave_up);
  }
  g_mutex_unlock (&lock);
  errno = saved_errno;
  return pt_acquire (awake);
}

/* The child leaves its parent's feed, and opens its own if it builds a pipeline. Calls that were
 * open at the fork return through the tracer, and write to plain memory. */
static void
after_fork_in_child (void)
{
  int saved_errno = errno;

  pt_measuring = 0;
  if (pt_feed) {
    (void) mmap (pt_feed, sizeof (PtFeed), PROT_READ | PROT_WRITE,
                 MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pt_shared_file_close (&feed_file);
  }
  pt_feed = NULL;
  awake = gave_up = FALSE;
  memset (&lock, 0, sizeof lock);
  pt_timeline_forget ();
  pt_registry_forget ();
  pt_thread_forget ();
  pt_service_forget ();
  errno = saved_errno;
}

__attribute__ ((destructor)) static void
before_exit (void)
{
  if (pt_feed)
    pt_feed->header.exit_cpu_ns = pt_clock_ns (CLOCK_PROCESS_CPUTIME_ID);
}

/* Copies of the tracer at other paths or of other versions see the same mark. */
static gboolean
claim_process (void)
{
  GQuark mark = g_quark_from_string ("pipetop-tracer");

  if (g_type_get_qdata (GST_TYPE_ELEMENT, mark))
    return FALSE;
  g_type_set_qdata (GST_TYPE_ELEMENT, mark, GINT_TO_POINTER (PT_FEED_VERSION));
  return TRUE;
}

gboolean
pt_tracer_start (PtTracerMode mode)
{
  g_mutex_lock (&lock);
  if (!hooked && claim_process ()) {
    hooked = TRUE;
    pt_tracer_mode = mode;
    pt_service_hold (mode == PT_TRACER_ATTACHED);
    pthread_atfork (pt_inspector_pause, pt_inspector_resume, after_fork_in_child);
    pt_threads_init ();
    pt_workers_install ();
    pt_hooks_install ();
  }
  g_mutex_unlock (&lock);
  return hooked && (mode == PT_TRACER_LAUNCHED || pt_tracer_wake ());
}

void
pt_tracer_ready (void)
{
  pt_service_hold (FALSE);
}

gboolean
pt_tracer_spawn (const char *name, void *(*run) (void *), void *data)
{
  pthread_attr_t attributes;
  struct sched_param ordinary = { 0 };
  sigset_t all, before;
  pthread_t thread;

  /* The caller may be a real-time thread. */
  pthread_attr_init (&attributes);
  pthread_attr_setinheritsched (&attributes, PTHREAD_EXPLICIT_SCHED);
  pthread_attr_setschedpolicy (&attributes, SCHED_OTHER);
  pthread_attr_setschedparam (&attributes, &ordinary);
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);

  gboolean started = pthread_create (&thread, &attributes, run, data) == 0 ||
                     pthread_create (&thread, NULL, run, data) == 0;

  pthread_sigmask (SIG_SETMASK, &before, NULL);
  pthread_attr_destroy (&attributes);
  if (started) {
    pthread_setname_np (thread, name);
    pthread_detach (thread);
  }
  return started;
}
