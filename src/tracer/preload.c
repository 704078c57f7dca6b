/* Preloaded into a launched command and its children. It needs only libc, and loads the tracer into
 * those that initialise GStreamer, however late: gst_init() parses options, even under Python. */
#include "tracer/preload.h"

#include "feed/launch.h"
#include "feed/sequence.h"
#include "tracer/loaded.h"

#include <errno.h>
#include <stdlib.h>

#define EXPORT __attribute__ ((visibility ("default")))
#define GLIB "libglib-2.0.so.0"
#define GSTREAMER "libgstreamer-1.0.so.0"

EXPORT int g_option_context_parse (void *context, int *argc, char ***argv, void **error);
EXPORT int g_option_context_parse_strv (void *context, char ***arguments, void **error);
EXPORT int gst_init_check (int *argc, char ***argv, void **error);
EXPORT void gst_init (int *argc, char ***argv);

static PtCreateThreadHook *create_thread_hook;

/* For a program that looks a function up to see whether it has the library, and finds ours. */
static int
fail (void)
{
  return 0;
}

static void *
find_original (const char *library, const char *symbol)
{
  return dlsym (RTLD_NEXT, symbol) ?: pt_find_loaded (library, symbol) ?: (void *) fail;
}

static void
load_tracer (void)
{
  static int loaded;
  int saved_errno = errno;
  int (*is_initialized) (void) =
      pt_load (loaded) ? NULL : pt_find_loaded (GSTREAMER, "gst_is_initialized");
  const char *path = secure_getenv (PT_ENV_TRACER);

  if (is_initialized && is_initialized () && path && pt_add (loaded, 1) == 0 &&
      strcmp (program_invocation_short_name, "gst-plugin-scanner") != 0) {
    void *tracer = dlopen (path, RTLD_NOW);
    PtLaunchEntry *launch = tracer ? dlsym (tracer, "pipetop_tracer_launch") : NULL;

    if (launch)
      pt_publish (create_thread_hook, launch ());
    dlerror ();
  }
  errno = saved_errno;
}

#define CALL_ORIGINAL(library, name, ...)                                                          \
  ((__typeof__ (&(name))) find_original (library, #name)) (__VA_ARGS__)

int
g_option_context_parse (void *context, int *argc, char ***argv, void **error)
{
  int result = CALL_ORIGINAL (GLIB, g_option_context_parse, context, argc, argv, error);

  load_tracer ();
  return result;
}

int
g_option_context_parse_strv (void *context, char ***arguments, void **error)
{
  int result = CALL_ORIGINAL (GLIB, g_option_context_parse_strv, context, arguments, error);

  load_tracer ();
  return result;
}

/* These two are for a GStreamer built without option parsing. */
int
gst_init_check (int *argc, char ***argv, void **error)
{
  int result = CALL_ORIGINAL (GSTREAMER, gst_init_check, argc, argv, error);

  load_tracer ();
  return result;
}

void
gst_init (int *argc, char ***argv)
{
  CALL_ORIGINAL (GSTREAMER, gst_init, argc, argv);
  load_tracer ();
}

EXPORT int
pthread_create (pthread_t *thread, const pthread_attr_t *attributes, void *(*run) (void *),
                void *data)
{
  static PtCreateThread *original;
  PtCreateThreadHook *hook = pt_acquire (create_thread_hook);

  if (!pt_load (original))
    pt_store (original, (PtCreateThread *) dlsym (RTLD_NEXT, "pthread_create"));
  return hook ? hook (pt_load (original), thread, attributes, run, data)
              : pt_load (original) (thread, attributes, run, data);
}
