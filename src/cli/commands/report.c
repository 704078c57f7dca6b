/* pipetop report */
#include "export/report.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/session.h"
#include "collectors/replay/replay.h"
#include "export/filename.h"
#include "export/json.h"
#include "export/output.h"
#include "model/error.h"
#include "model/filter.h"

#include <fcntl.h>
#include <unistd.h>

static gboolean csv;

static const GOptionEntry entries[] = {
  { "csv", 0, 0, G_OPTION_ARG_NONE, &csv, "Print a row for each block, for a spreadsheet", NULL },
  { 0 },
};

static gboolean
add_snapshot (const PtSnapshot *snapshot, gpointer summary, GError **error)
{
  if (pt_replay_follows_damage (snapshot))
    pt_message ("The recording is damaged before %.3f s; that part is left out", snapshot->time_s);
  pt_summary_add (summary, snapshot);
  return TRUE;
}

/* Returns the session's status. */
static int
watch (const PtOptions *options, PtSummary *summary, GError **error)
{
  g_autoptr (PtSession) session = pt_session_new (options, FALSE, error);

  if (!session)
    return 1;
  if (pt_session_is_live (session) && options->source != PT_SOURCE_COMMAND &&
      !options->duration_s && !options->count && isatty (STDERR_FILENO))
    pt_message ("Watching; press Ctrl-C for the report");
  return pt_session_run (session, &(PtSessionHandlers){ .snapshot = add_snapshot }, summary, error);
}

static gboolean
is_named (const PtOptions *options, const char *extension)
{
  return !csv && !options->json && options->output && g_str_has_suffix (options->output, extension);
}

static gboolean
print_report (const PtOptions *options, const PtSnapshot *whole, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  if (options->json || is_named (options, ".json")) {
    g_autoptr (PtSnapshot) filtered = pt_filter_snapshot (whole, options->filter);

    pt_json_append (out, filtered);
  } else if (csv || is_named (options, ".csv")) {
    pt_report_append_csv (out, whole, options->filter);
  } else {
    pt_report_append_text (out, whole, options->filter);
  }
  if (!options->output || g_str_equal (options->output, "-"))
    return pt_output_write (STDOUT_FILENO, out->str, out->len, "the output", error);

  int fd = open (options->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
  gboolean ok = fd >= 0 ? pt_output_write (fd, out->str, out->len, options->output, error)
                        : pt_output_fail (options->output, error);

  if (fd >= 0 && close (fd) != 0 && ok)
    ok = pt_output_fail (options->output, error);
  /* The run cannot be had again. */
  if (!ok)
    pt_output_write (STDOUT_FILENO, out->str, out->len, "the output", NULL);
  return ok;
}

static int
run (const PtOptions *options, GError **error)
{
  if (csv && options->json) {
    pt_fail_usage (error, "--csv and --json are two formats; give one");
    return 2;
  }
  if (options->output && !g_str_equal (options->output, "-") &&
      !pt_filename_check_writable (options->output, error))
    return 1;

  g_autoptr (PtSummary) summary = pt_summary_new ();
  int status = watch (options, summary, error);
  g_autoptr (PtSnapshot) whole = pt_summary_result (summary);

  /* A run that failed on the way is still reported as far as it went. */
  if (whole)
    print_report (options, whole, *error ? NULL : error);
  else if (!*error)
    pt_fail (error, "The run ended before its first snapshot; let it run longer, or shorten -d");
  return status;
}

const PtCommand pt_command_report = {
  .name = "report",
  .summary = "Sum up a whole run: CPU, buffers, drops, latency and findings",
  .takes_source = TRUE,
  .entries = entries,
  .run = run,
};
