#include "cli/parse.h"
#include "cli/commands/monitor.h"
#include "config.h"
#include "model/error.h"
#include "model/snapshot.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const PtCommand *const commands[] = { &pt_command_report,  &pt_command_graph,
                                             &pt_command_profile, &pt_command_trace,
                                             &pt_command_diff,    &pt_command_doctor };

/* As bytes, so that no locale refuses them. */
#define TEXT(name, letter, place, help, argument)                                                  \
  {                                                                                                \
    name, letter, 0, G_OPTION_ARG_FILENAME, place, help, argument                                  \
  }
#define FLAG(name, letter, place, help)                                                            \
  {                                                                                                \
    name, letter, 0, G_OPTION_ARG_NONE, place, help, NULL                                          \
  }

/* Of GOptionEntry, with an empty one after them. */
static GArray *
list_shared_entries (gboolean with_source, PtOptions *options, PtGiven *given)
{
  const GOptionEntry source[] = {
    TEXT ("pid", 'p', &options->process, "Watch a running process; nothing in it changes",
          "PID|NAME"),
    FLAG ("attach", 0, &options->attach, "Load the tracer into that process"),
    FLAG ("demo", 0, &given->demo, "Launch a built-in pipeline with a flaw to find"),
    TEXT ("replay", 0, &given->replay, "Play a recording; - is standard input", "FILE"),
    TEXT ("log", 0, &given->log, "Read a GstShark, Hailo or core tracer log", "FILE"),
    TEXT ("delay", 'd', &given->interval, "Interval between snapshots (default 1)", "SECONDS"),
    TEXT ("count", 'n', &given->count, "Stop after this many snapshots", "COUNT"),
    TEXT ("time", 't', &given->duration, "Stop after this long", "SECONDS"),
    FLAG ("batch", 'b', &options->batch, "Print text tables instead of the screen"),
    TEXT ("record", 0, &options->record, "Record the snapshots for --replay", "FILE"),
    TEXT ("metrics", 0, &options->metrics, "Keep Prometheus metrics in a file", "FILE"),
    TEXT ("when-slower-than", 0, &given->slow_call, "Trace the moment that a call takes this long",
          "TIME"),
    TEXT ("output", 'o', &options->output, "Write the command's result to a file", "FILE"),
    FLAG ("force", 0, &options->force, "Overwrite an existing recording"),
  };
  const GOptionEntry general[] = {
    FLAG ("json", 0, &options->json, "Print JSON, one object a line"),
    TEXT ("filter", 'f', &given->filter, "Only matching blocks and threads, in any case", "REGEX"),
    FLAG ("version", 'V', &given->version, "Print the version"),
  };
  GArray *entries = g_array_new (TRUE, FALSE, sizeof (GOptionEntry));

  g_array_append_vals (entries, source, with_source ? G_N_ELEMENTS (source) : 0);
  return g_array_append_vals (entries, general, G_N_ELEMENTS (general));
}

static void
add_shared_entries (GOptionContext *context, gboolean with_source, PtOptions *options,
                    PtGiven *given)
{
  g_autoptr (GArray) entries = list_shared_entries (with_source, options, given);

  g_option_context_add_main_entries (context, (GOptionEntry *) (gpointer) entries->data, NULL);
}

typedef enum {
  NO_OPTION,
  TAKES_NOTHING,
  TAKES_VALUE
} OptionKind;

/* Finds a shared option by its long @name, or if that is NULL by its @letter. */
static OptionKind
look_up_option (const char *name, char letter)
{
  PtOptions options;
  PtGiven given;
  g_autoptr (GArray) entries = list_shared_entries (TRUE, &options, &given);

  PT_EACH (GOptionEntry, entry, entries) {
    if (name ? g_str_equal (entry->long_name, name) : entry->short_name == letter)
      return entry->arg == G_OPTION_ARG_NONE ? TAKES_NOTHING : TAKES_VALUE;
  }
  return NO_OPTION;
}

/* top and getopt take -n1 and -bd0.5, and GOption does not: it gets -n 1 and -bd 0.5. */
static char **
detach_values (char **words)
{
  GPtrArray *detached = g_ptr_array_new ();
  gboolean is_value = TRUE; /* the program's name is left alone too */

  for (; *words; words++) {
    const char *word = *words, *rest = "";

    if (is_value || word[0] != '-') {
      is_value = FALSE;
    } else if (word[1] == '-') {
      is_value = look_up_option (word + 2, 0) == TAKES_VALUE;
    } else {
      const char *letter = word + 1;

      while (*letter && look_up_option (NULL, *letter) == TAKES_NOTHING)
        letter++;
      if (*letter && look_up_option (NULL, *letter) == TAKES_VALUE) {
        rest = letter + 1;
        is_value = !*rest;
      }
    }
    g_ptr_array_add (detached, g_strndup (word, strlen (word) - strlen (rest)));
    if (*rest)
      g_ptr_array_add (detached, g_strdup (rest));
  }
  g_ptr_array_add (detached, NULL);
  return (char **) g_ptr_array_free (detached, FALSE);
}

/* What was probably meant by a word that is out of place. */
static char *
advise (const char *word, gboolean attaching)
{
  g_autofree char *program = g_find_program_in_path (word);

  if (look_up_option (word, 0) != NO_OPTION || g_str_equal (word, "help"))
    return g_strdup_printf ("write --%s", word);
  if (attaching || g_ascii_string_to_unsigned (word, 10, 1, G_MAXINT, NULL, NULL))
    return g_strdup ("to watch that process, put -p before it");
  if (program)
    return g_strdup ("a program to launch goes after --, and a running one after -p");
  if (g_file_test (word, G_FILE_TEST_IS_REGULAR))
    return g_strdup ("a recording goes after --replay, and a program to launch after --");
  return NULL;
}

static GOptionContext *
new_context (const PtCommand *command, PtOptions *options, PtGiven *given)
{
  gboolean is_monitor = command == &pt_command_monitor;
  g_autofree char *usage =
      g_strjoin (command->arguments && command->takes_source ? " " : "",
                 command->arguments ? command->arguments : "",
                 command->takes_source ? "[-- PROGRAM [ARGUMENT...]]" : "", NULL);
  g_autofree char *name =
      is_monitor ? g_strdup ("pipetop [COMMAND]") : g_strconcat ("pipetop ", command->name, NULL);
  g_autoptr (GString) summary = g_string_new (command->summary);
  GOptionContext *context = g_option_context_new (usage);

  g_set_prgname (name);
  for (guint i = 0; is_monitor && i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (summary, "%s\n  %-9s%s",
                            i == 0 ? "\n\nCommands, each with its own --help:" : "",
                            commands[i]->name, commands[i]->summary);
  g_option_context_set_summary (context, summary->str);
  if (is_monitor)
    g_option_context_set_description (
        context, "Examples:\n"
                 "  pipetop --demo\n"
                 "  pipetop -- gst-launch-1.0 videotestsrc ! x264enc ! fakesink\n"
                 "  pipetop -p camera --attach\n"
                 "  pipetop report -t 10 -- python3 flowgraph.py");
  if (command->entries)
    g_option_context_add_main_entries (context, command->entries, NULL);
  add_shared_entries (context, command->takes_source, options, given);
  return context;
}

/* The command is the first word that is not a shared option or its value. */
static const PtCommand *
find_command (char **words, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) rest = g_strdupv (words);
  g_auto (PtGiven) given = { 0 };
  PtOptions options = { 0 };

  add_shared_entries (context, TRUE, &options, &given);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_set_ignore_unknown_options (context, TRUE);

  gboolean parsed = g_option_context_parse_strv (context, &rest, NULL);

  gboolean attaching = options.attach && !options.process;

  pt_options_clear (&options);
  if (!rest[1] || rest[1][0] == '-')
    return &pt_command_monitor;
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (strcmp (rest[1], commands[i]->name) == 0)
      return commands[i];
  }
  if (!parsed)
    return &pt_command_monitor;

  g_autofree char *advice = advise (rest[1], attaching);

  pt_fail_usage (error, "%s is not a command; %s", rest[1],
                 advice ? advice : "pipetop --help lists them, and -p NAME watches a process");
  return NULL;
}

static int
print_version (const PtOptions *options, GError **error)
{
  printf ("pipetop %s\n", PT_VERSION);
  return 0;
}

/* Moves what follows -- out of @words. */
static char **
split_off_program (char **words)
{
  for (char **word = words + 1; *word; word++) {
    if (strcmp (*word, "--") == 0) {
      char **program = g_strdupv (word + 1);

      for (; *word; word++)
        g_clear_pointer (word, g_free);
      return program;
    }
  }
  return NULL;
}

const PtCommand *
pt_parse_command_line (char **argv, PtOptions *options, GError **error)
{
  static const PtCommand version = { .name = "--version", .run = print_version };
  g_auto (GStrv) typed = g_strdupv (argv);
  g_auto (GStrv) program = split_off_program (typed);
  g_auto (GStrv) words = detach_values (typed);
  g_auto (PtGiven) given = { 0 };
  g_autoptr (GError) cause = NULL;
  const PtCommand *command = find_command (words, error);

  if (!command)
    return NULL;

  g_autoptr (GOptionContext) context = new_context (command, options, &given);
  gboolean is_monitor = command == &pt_command_monitor;

  if (!g_option_context_parse_strv (context, &words, &cause)) {
    pt_fail_usage (error, "%s; see pipetop %s%s--help", cause->message,
                   is_monitor ? "" : command->name, is_monitor ? "" : " ");
    return NULL;
  }
  g_set_prgname ("pipetop");
  if (given.version)
    return &version;

  /* For a command without a source, -- only ends the options. */
  GPtrArray *arguments = g_ptr_array_new ();

  for (char **word = words + (is_monitor ? 1 : 2); *word; word++)
    g_ptr_array_add (arguments, g_strdup (*word));
  for (char **word = program; !command->takes_source && word && *word; word++)
    g_ptr_array_add (arguments, g_strdup (*word));
  g_ptr_array_add (arguments, NULL);
  options->arguments = (char **) g_ptr_array_free (arguments, FALSE);
  options->command = command->takes_source ? g_steal_pointer (&program) : NULL;
  options->batch |= options->json || !isatty (STDOUT_FILENO);
  if (options->arguments[0] && !command->arguments) {
    g_autofree char *advice =
        command->takes_source ? advise (options->arguments[0], options->attach && !options->process)
                              : g_strdup ("see pipetop --help");

    pt_fail_usage (error, "Unexpected %s; %s", options->arguments[0],
                   advice ? advice : "a program goes after --, a recording after --replay");
    return NULL;
  }
  return pt_options_take (options, &given, error) ? command : NULL;
}
