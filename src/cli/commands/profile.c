/* pipetop profile: the hot functions of a process, a block or a thread, or those of a gmon.out. */
#include "export/profile.h"
#include "cli/command.h"
#include "cli/inspector.h"
#include "cli/message.h"
#include "export/filename.h"
#include "export/output.h"
#include "export/render.h"
#include "model/error.h"
#include "profile/gmon.h"
#include "profile/sampler.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *block_name;
static int tid;
static char *gmon_path;

static const GOptionEntry entries[] = {
  { "block", 0, 0, G_OPTION_ARG_FILENAME, &block_name, "Only this block, with its worker threads",
    "NAME" },
  { "tid", 0, 0, G_OPTION_ARG_INT, &tid, "Only this thread", "TID" },
  { "gmon", 0, 0, G_OPTION_ARG_FILENAME, &gmon_path,
    "Read this file of PROGRAM, which was built with -pg", "FILE" },
  { 0 },
};

static const char *
find_misuse (const PtOptions *options)
{
  guint n_arguments = g_strv_length (options->arguments);

  if (gmon_path && (options->source != PT_SOURCE_PICK || block_name || tid))
    return "--gmon reads a file, so it takes no source, --block or --tid";
  if (gmon_path && n_arguments != 1)
    return "Name the program that wrote the file: pipetop profile --gmon gmon.out PROGRAM";
  if (!gmon_path && n_arguments > 0)
    return "To launch a program, put -- before it; to read its gmon.out, add --gmon FILE";
  if (block_name && tid)
    return "Give --block or --tid, not both";
  if (tid < 0)
    return "--tid takes a thread id; pipetop -b lists them";
  if (options->source == PT_SOURCE_REPLAY || options->source == PT_SOURCE_LOG)
    return "A recording or a log holds no samples; profile a running process, with -p or --";
  if (options->json)
    return "A profile has no JSON form; for other programs, write -o FILE.folded";
  if (options->output && !g_regex_match_simple ("\\.(dot|svg|png|folded)$", options->output,
                                                G_REGEX_RAW | G_REGEX_CASELESS, 0))
    return "-o takes a file that ends in .dot, .svg, .png or .folded";
  return NULL;
}

static gboolean
is_folded (const char *path)
{
  return g_regex_match_simple ("\\.folded$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gboolean
show (const PtProfile *profile, const char *path, GError **error)
{
  g_autofree char *text = !path              ? pt_profile_to_text (profile)
                          : is_folded (path) ? pt_profile_to_folded (profile)
                                             : pt_profile_to_dot (profile);

  if (!path)
    return pt_output_write (STDOUT_FILENO, text, strlen (text), "the output", error);
  if (is_folded (path) ? !pt_output_replace (path, text, strlen (text), error)
                       : !pt_render (text, path, error))
    return FALSE;
  printf ("Wrote %s: %.2f s of CPU in %s\n", path, profile->total_s, profile->subject);
  if (profile->note)
    puts (profile->note);
  return TRUE;
}

static int
sample (const PtOptions *options, GError **error)
{
  g_autoptr (PtSession) session =
      pt_sampler_check (error) ? pt_session_new (options, FALSE, error) : NULL;

  if (!session)
    return 1;

  g_autoptr (PtInspector) inspector = pt_inspector_new (session, options);
  g_autoptr (GError) failure = NULL;

  if (!pt_inspector_start_profile (inspector,
                                   (PtProfileScope){ .tid = tid, .block_name = block_name }, error))
    return 1;

  int status = pt_inspector_run (inspector, NULL, NULL, &failure);

  if (failure) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return 1;
  }

  g_autoptr (PtProfile) profile = pt_inspector_profile (inspector);

  if (pt_inspector_farewell (inspector))
    pt_message ("%s", pt_inspector_farewell (inspector));
  return show (profile, options->output, error) ? status : 1;
}

static int
run (const PtOptions *options, GError **error)
{
  const char *misuse = find_misuse (options);
  const char *path = options->output;

  if (misuse) {
    pt_fail_usage (error, "%s", misuse);
    return 2;
  }
  if (path && !(is_folded (path) ? pt_filename_check_writable : pt_render_check) (path, error))
    return 1;
  if (!gmon_path)
    return sample (options, error);

  g_autoptr (PtProfile) profile = pt_gmon_read (gmon_path, options->arguments[0], error);

  return profile && show (profile, path, error) ? 0 : 1;
}

const PtCommand pt_command_profile = {
  .name = "profile",
  .arguments = "[PROGRAM]",
  .summary = "Show the hot functions of a process, a block or a thread",
  .takes_source = TRUE,
  .entries = entries,
  .run = run,
};
