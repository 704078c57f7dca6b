/* Names for the files that pipetop writes. */
#pragma once

#include <glib.h>

/* Creates an empty file in the current folder, named like "pipetop-camera-20270102-115747.svg" for
 * the @subject "camera" (any text, or NULL) and the @extension ".svg". The name is one that nothing
 * had, so the caller may overwrite it, and removes it if it then fails. Returns the absolute path.
 */
char *pt_filename_create_dated (const char *subject, const char *extension, GError **error);

/* Whether a file can be written at @path, to be asked before the user waits. Changes nothing. */
gboolean pt_filename_check_writable (const char *path, GError **error);
