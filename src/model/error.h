/* The one error domain of the monitor. */
#pragma once

#include <glib.h>

#define PT_ERROR (g_quark_from_static_string ("pipetop"))

/* A message is one line that names the cause and the remedy. */
typedef enum {
  PT_ERROR_FAILED, /* exit status 1 */
  PT_ERROR_USAGE,  /* exit status 2 */
} PtErrorCode;
