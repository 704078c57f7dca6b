/* The memory and the exported symbols of another process. Both need the permission to debug it,
 * and neither stops it. */
#pragma once

#include <glib.h>

/* All of @size bytes or nothing. FALSE leaves the cause in errno. */
gboolean pt_remote_read (int pid, guint64 address, void *buffer, gsize size);
gboolean pt_remote_write (int pid, guint64 address, const void *buffer, gsize size);

/* The address of the function or variable @name that a library exports, or 0. @base is the start
 * of the library's lowest mapping; see pt_maps_find_file(). Only memory is read, so the file may be
 * deleted or in another mount namespace. The library may be of 32 or 64 bits. */
guint64 pt_remote_symbol (int pid, guint64 base, const char *name);
