/* Writes bytes out whole. */
#pragma once

#include <glib.h>

/* The error names @what, and is in the domain G_FILE_ERROR: a closed pipe is G_FILE_ERROR_PIPE. */
gboolean pt_output_write (int fd, gconstpointer data, gsize size, const char *what, GError **error);

/* Sets that error from errno, and returns FALSE. */
gboolean pt_output_fail (const char *what, GError **error);
