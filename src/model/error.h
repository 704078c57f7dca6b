/* The one error domain of the monitor. */
#pragma once

#include <glib.h>

#define PT_ERROR (g_quark_from_static_string ("pipetop"))

/* A message is one line that names the cause and the remedy. */
typedef enum {
  PT_ERROR_FAILED, /* exit status 1 */
  PT_ERROR_USAGE,  /* exit status 2 */
} PtErrorCode;

/* Both set @error and give FALSE. They are macros so that the analyser sees that result. */
#define pt_fail(error, ...) pt_false (g_set_error (error, PT_ERROR, PT_ERROR_FAILED, __VA_ARGS__))
#define pt_fail_usage(error, ...)                                                                  \
  pt_false (g_set_error (error, PT_ERROR, PT_ERROR_USAGE, __VA_ARGS__))
#define pt_false(statement)                                                                        \
  __extension__({                                                                                  \
    statement;                                                                                     \
    FALSE;                                                                                         \
  })
