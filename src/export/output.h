/* Writes bytes out whole. */
#pragma once

#include <glib.h>

/* The error names @what, and is in the domain G_FILE_ERROR: a closed pipe is G_FILE_ERROR_PIPE. */
gboolean pt_output_write (int fd, gconstpointer data, gsize size, const char *what, GError **error);

/* Sets that error from errno, and returns FALSE. */
gboolean pt_output_fail (const char *what, GError **error);

/* Puts @data at @path whole or not at all, with an error as above. A link stays a link. It does not
 * wait for the disk, as g_file_set_contents() would, and node_exporter ignores its temporary file.
 */
gboolean pt_output_replace (const char *path, gconstpointer data, gsize size, GError **error);

/* Fails as that would, and changes nothing. */
gboolean pt_output_check_replaceable (const char *path, GError **error);
