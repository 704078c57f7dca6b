/* pipetop diff */
#include "cli/command.h"
#include "cli/message.h"
#include "collectors/replay/replay.h"
#include "export/output.h"
#include "export/report.h"
#include "model/error.h"
#include "model/format.h"
#include "model/schema.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

static char *threshold;

static const GOptionEntry entries[] = {
  { "threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold,
    "Exit with 1 if anything is worse by more than this", "PERCENT" },
  { 0 },
};

static PtSummary *
summarise (PtReader *reader, const char *path, GError **error)
{
  g_autoptr (PtSummary) summary = pt_summary_new ();

  for (;;) {
    g_autoptr (PtSnapshot) snapshot = NULL;

    switch (reader->next (reader, &snapshot, error)) {
    case PT_READ_SNAPSHOT:
      if (pt_replay_follows_damage (snapshot))
        pt_message ("%s is damaged before %.3f s; that part is left out", path, snapshot->time_s);
      pt_summary_add (summary, snapshot);
      break;
    case PT_READ_AGAIN:
      poll (&(struct pollfd){ .fd = reader->fd, .events = POLLIN }, 1, 1000);
      break;
    case PT_READ_END:
      return g_steal_pointer (&summary);
    case PT_READ_ERROR:
      return NULL;
    }
  }
}

static PtComparison *
compare_files (char **paths, const GRegex *filter, GError **error)
{
  /* Both are opened first, so that a wrong name is refused at once. */
  g_autoptr (PtReader) first = pt_replay_reader_new (paths[0], error);
  g_autoptr (PtReader) second = first ? pt_replay_reader_new (paths[1], error) : NULL;
  g_autoptr (PtSummary) before = second ? summarise (first, paths[0], error) : NULL;
  g_autoptr (PtSummary) after = before ? summarise (second, paths[1], error) : NULL;

  return after ? pt_compare (before, after, filter) : NULL;
}

static gboolean
check_usage (char **paths, double *limit_pct, GError **error)
{
  char *end = NULL;

  *limit_pct = threshold ? g_ascii_strtod (threshold, &end) : PT_UNKNOWN;
  if (g_strv_length (paths) != 2)
    pt_fail_usage (error, "diff takes two recordings: pipetop diff BEFORE AFTER");
  else if (g_str_equal (paths[0], "-") && g_str_equal (paths[1], "-"))
    pt_fail_usage (error, "Only one recording can come from standard input");
  else if (end && (end == threshold || (*end && strcmp (end, "%") != 0) || *limit_pct < 0 ||
                   !isfinite (*limit_pct)))
    pt_fail_usage (error, "--threshold takes a percentage, such as 20, not \"%s\"", threshold);
  else
    return TRUE;
  return FALSE;
}

static void
check_threshold (const PtComparison *comparison, double limit_pct, GError **error)
{
  const PtChange *worst = NULL;
  guint count = 0;

  PT_EACH (PtChange, change, comparison->changes) {
    if (change->kind != PT_CHANGE_WORSE || fabs (pt_change_pct (change)) <= limit_pct)
      continue;
    if (count++ == 0 || fabs (pt_change_pct (change)) > fabs (pt_change_pct (worst)))
      worst = change;
  }
  if (worst)
    pt_fail (error, "%u %s worse by more than %g%%; %s of %s went from %s to %s", count,
             count == 1 ? "figure is" : "figures are", limit_pct, pt_metric_path (worst->metric),
             worst->name, pt_format (worst->metric->unit, worst->before).text,
             pt_format (worst->metric->unit, worst->after).text);
  else if (comparison->n_blocks == 0 && comparison->n_unpaired_blocks > 0)
    pt_fail (error, "No block is in both runs, so none was held to the threshold; give blocks the "
                    "same names in both");
}

static int
run (const PtOptions *options, GError **error)
{
  double limit_pct;

  if (!check_usage (options->arguments, &limit_pct, error))
    return 2;

  g_autoptr (PtComparison) comparison = compare_files (options->arguments, options->filter, error);
  g_autoptr (GString) out = g_string_new (NULL);

  if (!comparison)
    return 1;
  if (comparison->n_blocks + comparison->n_processes == 0) {
    pt_fail (error, "The two runs have no %s in common",
             options->filter ? "block that matches -f" : "block or process");
    return 1;
  }
  (options->json ? pt_comparison_append_json : pt_comparison_append_text) (out, comparison);
  if (pt_known (limit_pct))
    check_threshold (comparison, limit_pct, error);
  /* The verdict stands even if the reader of the output has gone. */
  pt_output_write (STDOUT_FILENO, out->str, out->len, "the output", *error ? NULL : error);
  return 0;
}

const PtCommand pt_command_diff = {
  .name = "diff",
  .arguments = "BEFORE AFTER",
  .summary = "Compare two recordings, block by block",
  .entries = entries,
  .run = run,
};
