#include "cli/options.h"

#include "model/error.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define SHORTEST_S 0.01
#define LONGEST_INTERVAL_S 86400
#define LONGEST_RUN_S 1e9

void
pt_given_clear (PtGiven *given)
{
  g_free (given->replay);
  g_free (given->log);
  g_free (given->interval);
  g_free (given->count);
  g_free (given->duration);
  g_free (given->filter);
  g_free (given->slow_call);
}

void
pt_options_clear (PtOptions *options)
{
  g_free (options->process);
  g_strfreev (options->command);
  g_free (options->file);
  g_clear_pointer (&options->filter, g_regex_unref);
  g_free (options->output);
  g_free (options->record);
  g_free (options->metrics);
  g_strfreev (options->arguments);
  *options = (PtOptions){ 0 };
}

/* "20ms", "1.5s", "500us" or "2m", in seconds; FALSE without a unit or unless it is above 0. */
static gboolean
parse_duration (const char *text, double *seconds)
{
  static const struct {
    const char *name;
    double seconds;
  } units[] = { { "us", 1e-6 }, { "ms", 1e-3 }, { "s", 1 }, { "m", 60 }, { "h", 3600 } };
  char *unit;
  double number = g_ascii_strtod (text, &unit);

  for (guint i = 0; i < G_N_ELEMENTS (units); i++) {
    *seconds = number * units[i].seconds;
    if (strcmp (unit, units[i].name) == 0)
      return *seconds > 0 && isfinite (*seconds);
  }
  return FALSE;
}

static gboolean
take_seconds (const char *option, const char *text, double longest, double *seconds, GError **error)
{
  char *end;

  if (!text)
    return TRUE;
  *seconds = g_ascii_strtod (text, &end);
  if ((*end == '\0' || parse_duration (text, seconds)) && *seconds >= SHORTEST_S &&
      *seconds <= longest)
    return TRUE;
  return pt_fail_usage (error, "%s takes seconds, from %g to %.0f, not \"%s\"", option, SHORTEST_S,
                        longest, text);
}

static gboolean
take_values (const PtGiven *given, PtOptions *options, GError **error)
{
  g_autoptr (GError) cause = NULL;
  guint64 count = 0;

  options->interval_s = 1;
  options->interval_given = given->interval != NULL;
  if (!take_seconds ("-d", given->interval, LONGEST_INTERVAL_S, &options->interval_s, error) ||
      !take_seconds ("-t", given->duration, LONGEST_RUN_S, &options->duration_s, error))
    return FALSE;
  if (given->count && !g_ascii_string_to_unsigned (given->count, 10, 1, G_MAXINT, &count, NULL))
    return pt_fail_usage (error, "-n takes a whole number above 0, not \"%s\"", given->count);
  options->count = (int) count;
  if (given->slow_call && !parse_duration (given->slow_call, &options->slow_call_s))
    return pt_fail_usage (error,
                          "--when-slower-than takes a time with its unit, such as 20ms, not \"%s\"",
                          given->slow_call);
  if (given->filter && !g_utf8_validate (given->filter, -1, NULL))
    return pt_fail_usage (error,
                          "-f takes a regular expression in UTF-8; write other bytes as \\\\xNN");
  if (given->filter && !(options->filter = g_regex_new (
                             given->filter, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, &cause)))
    return pt_fail_usage (error,
                          "-f takes a regular expression; put \\ before a literal ( [ * + or ?. %s",
                          cause->message);
  return TRUE;
}

static gboolean
take_source (const PtGiven *given, PtOptions *options, GError **error)
{
  const struct {
    const char *name;
    gboolean given;
  } sources[] = {
    [PT_SOURCE_PROCESS] = { "-p", options->process != NULL },
    [PT_SOURCE_COMMAND] = { "-- PROGRAM", options->command != NULL },
    [PT_SOURCE_DEMO] = { "--demo", given->demo },
    [PT_SOURCE_REPLAY] = { "--replay", given->replay != NULL },
    [PT_SOURCE_LOG] = { "--log", given->log != NULL },
  };

  for (PtSourceKind kind = PT_SOURCE_PROCESS; kind < G_N_ELEMENTS (sources); kind++) {
    if (sources[kind].given && options->source != PT_SOURCE_PICK)
      return pt_fail_usage (error, "%s and %s are two sources; give one",
                            sources[options->source].name, sources[kind].name);
    if (sources[kind].given)
      options->source = kind;
  }
  options->file = g_strdup (given->replay ? given->replay : given->log);
  if (options->command && !options->command[0])
    return pt_fail_usage (error, "Nothing follows --; put the program to launch there");
  if (options->process && !options->process[0])
    return pt_fail_usage (error, "-p takes a pid or a name, and it is empty");
  if (options->attach && options->source > PT_SOURCE_PROCESS)
    return pt_fail_usage (error, "--attach is for a running process; leave it out with %s",
                          sources[options->source].name);
  if (options->slow_call_s > 0 && options->file)
    return pt_fail_usage (error, "--when-slower-than needs a live process; leave it out with %s",
                          sources[options->source].name);
  return TRUE;
}

static gboolean
are_one_file (const char *a, const char *b)
{
  struct stat first, second;

  if (stat (a, &first) == 0 && stat (b, &second) == 0)
    return S_ISREG (first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;

  g_autofree char *full_a = g_canonicalize_filename (a, NULL);
  g_autofree char *full_b = g_canonicalize_filename (b, NULL);

  return strcmp (full_a, full_b) == 0;
}

static gboolean
check_files (const PtOptions *options, GError **error)
{
  const char *source = g_strcmp0 (options->file, "-") == 0 ? "/dev/stdin" : options->file;
  const char *paths[] = { source, options->record, options->metrics, options->output };
  const char *names[] = { options->source == PT_SOURCE_LOG ? "--log" : "--replay", "--record",
                          "--metrics", "-o" };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    if (paths[i] && !paths[i][0])
      return pt_fail_usage (error, "%s takes a file name, and it is empty", names[i]);
    for (guint k = 0; paths[i] && k < i; k++) {
      if (paths[k] && are_one_file (paths[k], paths[i]))
        return pt_fail_usage (error, "%s and %s both name %s; give each a file of its own",
                              names[k], names[i], paths[i]);
    }
  }
  return TRUE;
}

gboolean
pt_options_take (PtOptions *options, const PtGiven *given, GError **error)
{
  return take_values (given, options, error) && take_source (given, options, error) &&
         check_files (options, error);
}
