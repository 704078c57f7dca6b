/* The command line. */
#pragma once

#include <glib.h>

typedef enum {
  PT_SOURCE_PICK,
  PT_SOURCE_PROCESS, /* -p */
  PT_SOURCE_COMMAND, /* -- COMMAND */
  PT_SOURCE_DEMO,
  PT_SOURCE_REPLAY,
  PT_SOURCE_LOG,
} PtSourceKind;

typedef struct {
  PtSourceKind source;
  char *process;  /* -p: a pid or a name */
  char **command; /* after -- */
  char *file;     /* of --replay or --log */
  gboolean attach;
  gboolean batch; /* -b, given or implied */
  gboolean json;
  double interval_s;
  gboolean interval_given;
  int count;         /* -n, or 0 */
  double duration_s; /* -t, or 0 */
  GRegex *filter;    /* -f, or NULL */
  char *output;      /* -o */
  char *record;
  char *metrics;
  gboolean force;
  double slow_call_s; /* --when-slower-than, or 0 */
  char **arguments;   /* what is left before --; never NULL */
} PtOptions;
