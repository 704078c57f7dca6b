/* The program and the libraries that it has loaded: where their code is, and what they need. */
#pragma once

#include "tracer/attach/memory.h"

typedef struct {
  PtRange code;
  char *path;            /* as it was given to the loader; "" for the program */
  const char *name;      /* the base name */
  GPtrArray *needed;     /* the names of those that it is linked to directly */
  gboolean of_gstreamer; /* it is GStreamer, a plugin, or something that one of them needs */
} PtLibrary;

/* PtLibrary by rising address, for pt_memory_find_range(). */
GArray *pt_libraries_list (void);

const PtLibrary *pt_libraries_find_path (GArray *libraries, const char *path);

/* Whether @user is @library or is linked to it directly. */
gboolean pt_library_uses (const PtLibrary *user, const PtLibrary *library);

/* Whether the program uses @library other than through GStreamer. */
gboolean pt_libraries_program_uses (GArray *libraries, const PtLibrary *library);
