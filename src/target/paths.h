/* Finds pipetop's own files relative to the program, so that an installation can be moved. */
#pragma once

#include <glib.h>

typedef enum {
  PT_PATH_TRACER, /* libgstpipetop.so */
  PT_PATH_PRELOAD,
  PT_PATH_RENDER, /* the program that runs libgvc */
  PT_PATH_DEMO,
  PT_PATH_LAYOUTS, /* the folder of GNU Radio layout tables */
} PtPath;

/* An absolute path that exists. */
char *pt_path_find (PtPath which, GError **error);
