/* pipetop trace: a Perfetto timeline. */
#include "cli/command.h"
#include "cli/inspector.h"
#include "export/filename.h"
#include "export/perfetto.h"

#include <stdio.h>

static int
run (const PtOptions *options, GError **error)
{
  if (!pt_perfetto_check (error) ||
      (options->output && !pt_filename_check_writable (options->output, error)))
    return 1;

  g_autoptr (PtSession) session = pt_session_new (options, FALSE, error);

  if (!session)
    return 1;

  g_autoptr (PtInspector) inspector = pt_inspector_new (session, options);
  g_autoptr (GError) failure = NULL;

  if (options->slow_call_s == 0 && !pt_inspector_start_trace (inspector, options->output, error))
    return 1;

  int status = pt_inspector_run (inspector, NULL, NULL, &failure);

  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    puts (pt_inspector_farewell (inspector));
  return status;
}

const PtCommand pt_command_trace = {
  .name = "trace",
  .summary = "Write a timeline for ui.perfetto.dev",
  .takes_source = TRUE,
  .run = run,
};
