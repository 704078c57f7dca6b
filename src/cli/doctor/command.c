/* pipetop doctor: what works on this machine, and how to enable the rest. */
#include "cli/command.h"
#include "cli/doctor/checkup.h"
#include "export/json.h"
#include "export/output.h"
#include "model/filter.h"
#include "model/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct PtCheckup {
  const PtOptions *options;
  GError *error; /* of the first write that failed */
};

static const char *const health_names[] = {
  [PT_HEALTH_WORKS] = "works",
  [PT_HEALTH_LIMITED] = "limited",
  [PT_HEALTH_FAILS] = "fails",
  [PT_HEALTH_ABSENT] = "absent",
};

void
pt_checkup_tell (PtCheckup *checkup, const char *feature, PtHealth health, const char *format, ...)
{

  va_list arguments;

  if (checkup->error || !pt_filter_matches (checkup->options->filter, feature))
    return;

  va_start (arguments, format);
  g_autofree char *raw = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *text = pt_text_make_printable (raw);
  g_autoptr (GString) line = g_string_new (NULL);

  if (checkup->options->json)
    pt_json_append_line (line, json_pack ("{ss ss ss}", "feature", feature, "status",
                                          health_names[health], "text", text));
  else
    g_string_printf (line, "%-12s %-8s %s\n", feature, health_names[health], text);
  pt_output_write (STDOUT_FILENO, line->str, line->len, "the output", &checkup->error);
}

static int
run (const PtOptions *options, GError **error)
{
  PtCheckup checkup = { .options = options };

  pt_checkup_gstreamer (&checkup);
  pt_checkup_system (&checkup);
  pt_checkup_board (&checkup);
  if (!checkup.error)
    return 0;
  g_propagate_error (error, checkup.error);
  return 1;
}

const PtCommand pt_command_doctor = {
  .name = "doctor",
  .summary = "Tell what works on this machine, and how to enable the rest",
  .run = run,
};
