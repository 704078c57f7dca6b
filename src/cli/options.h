/* The values of the command line. */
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

/* What is given as text and checked afterwards. */
typedef struct {
  char *replay, *log, *interval, *count, *duration, *filter, *slow_call;
  gboolean demo, version;
} PtGiven;

void pt_given_clear (PtGiven *given);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PtGiven, pt_given_clear)

/* Completes @options from @given, and refuses values and combinations that make no sense. */
gboolean pt_options_take (PtOptions *options, const PtGiven *given, GError **error);
void pt_options_clear (PtOptions *options);
