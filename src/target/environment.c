#include "target/environment.h"

#include "feed/launch.h"
#include "model/error.h"
#include "target/paths.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void
append (char ***environment, const char *variable, const char *item)
{
  const char *items = g_environ_getenv (*environment, variable);
  g_autofree char *value = items && *items ? g_strconcat (items, ":", item, NULL) : g_strdup (item);

  *environment = g_environ_setenv (*environment, variable, value, TRUE);
}

/* LD_PRELOAD is split at spaces and colons, and LD_LIBRARY_PATH at colons only. */
static gboolean
add_preload (char ***environment, const char *path, GError **error)
{
  if (strchr (path, ':'))
    return pt_fail (error, "%s cannot be preloaded; move pipetop to a path without a colon", path);
  if (strchr (path, ' ')) {
    g_autofree char *folder = g_path_get_dirname (path);

    append (environment, "LD_LIBRARY_PATH", folder);
    path = strrchr (path, '/') + 1;
  }
  append (environment, "LD_PRELOAD", path);
  return TRUE;
}

gboolean
pt_environment_add_tracer (char ***environment, int pipe_fd, GError **error)
{
  g_autofree char *tracer = pt_path_find (PT_PATH_TRACER, error);
  g_autofree char *preload = tracer ? pt_path_find (PT_PATH_PRELOAD, error) : NULL;
  struct stat pipe = { 0 };

  if (!preload || !add_preload (environment, preload, error))
    return FALSE;
  fstat (pipe_fd, &pipe);

  g_autofree char *monitor =
      g_strdup_printf ("%d:%d:%" G_GUINT64_FORMAT, getpid (), pipe_fd, (guint64) pipe.st_ino);

  *environment = g_environ_setenv (*environment, PT_ENV_TRACER, tracer, TRUE);
  *environment = g_environ_setenv (*environment, PT_ENV_MONITOR, monitor, TRUE);
  /* A program built with AddressSanitizer otherwise refuses to run after any preload. */
  append (environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
  return TRUE;
}
