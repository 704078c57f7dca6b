/* Writes dot text to a file as .dot, .svg or .png, by the file's extension. Graphviz runs in a
 * child process. A file appears whole or not at all. */
#pragma once

#include <glib.h>

/* Whether this build can write that kind of file, there. Ask before the user waits. */
gboolean pt_render_check (const char *path, GError **error);

gboolean pt_render (const char *dot, const char *path, GError **error);

/* @error is NULL on success. Neither argument outlives the call. */
typedef void (*PtRenderDone) (const char *path, const GError *error, gpointer data);

/* Returns at once. @done is called once, later, from GLib's default main context. If pipetop exits
 * first, it is never called. */
void pt_render_async (const char *dot, const char *path, PtRenderDone done, gpointer data);
