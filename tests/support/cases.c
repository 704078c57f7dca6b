#include "support/cases.h"

#include <string.h>

#define MOST_INTERVALS 200

static const char *
text_of (json_t *object, const char *key)
{
  return json_string_value (json_object_get (object, key));
}

static size_t
count_with_blocks (const PtRun *run)
{
  size_t count = 0;

  for (size_t i = 0; i < json_array_size (run->snapshots); i++)
    count += json_array_size (json_object_get (json_array_get (run->snapshots, i), "blocks")) > 0;
  return count;
}

PtRun *
pt_case_run (int count, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *command = g_strdup_vprintf (format, args);
  va_end (args);

  g_setenv ("G_DEBUG", "fatal-criticals", TRUE);

  /* A command that was slow to start is run again, for longer. */
  for (int limit = count ? count : MOST_INTERVALS;; limit *= 2) {
    PtRun *run = pt_run ("--json -d 0.5 -n %d -- %s", limit, command);

    if (run->status != 0 || strstr (run->err, "CRITICAL"))
      fail_msg ("status %d, standard error:\n%s", run->status, run->err);
    if ((int) count_with_blocks (run) + 1 >= count || limit > 4 * count) {
      while (json_array_size (run->snapshots) > count_with_blocks (run) &&
             json_array_size (json_object_get (pt_run_snapshot (run, 0), "blocks")) == 0)
        json_array_remove (run->snapshots, 0);
      return run;
    }
    pt_run_free (run);
  }
}

static json_t *
last_row (const PtRun *run, const char *key, const char *value)
{
  for (size_t i = json_array_size (run->snapshots); i-- > 0;) {
    json_t *blocks = json_object_get (json_array_get (run->snapshots, i), "blocks");

    for (size_t k = 0; k < json_array_size (blocks); k++) {
      if (g_strcmp0 (text_of (json_array_get (blocks, k), key), value) == 0)
        return json_array_get (blocks, k);
    }
  }
  return NULL;
}

json_t *
pt_case_row (const PtRun *run, const char *name)
{
  json_t *row = last_row (run, "name", name);

  if (!row)
    row = last_row (run, "type", name);
  if (!row)
    fail_msg ("no block is a \"%s\"; standard error:\n%s", name, run->err);
  return row;
}

const char *
pt_case_name (const PtRun *run, const char *type)
{
  return text_of (pt_case_row (run, type), "name");
}

double
pt_case_last (const PtRun *run, const char *name, const char *path)
{
  return pt_json_number (pt_case_row (run, name), path);
}

static const char *
name_of (json_t *snapshot, double id)
{
  json_t *blocks = json_object_get (snapshot, "blocks");

  for (size_t i = 0; i < json_array_size (blocks); i++) {
    if (pt_json_number (json_array_get (blocks, i), "id") == id)
      return text_of (json_array_get (blocks, i), "name");
  }
  return "-";
}

const char *
pt_case_verdict (const PtRun *run, int index)
{
  static char text[4096];
  json_t *snapshot = pt_run_snapshot (run, index);
  json_t *findings = json_object_get (snapshot, "findings");

  text[0] = '\0';
  for (size_t i = 0; i < json_array_size (findings); i++) {
    json_t *finding = json_array_get (findings, i);
    size_t used = strlen (text);

    if (!g_str_equal (text_of (finding, "kind"), "starved"))
      g_snprintf (text + used, sizeof text - used, "%s %s: %s (%s)\n", text_of (finding, "kind"),
                  name_of (snapshot, pt_json_number (finding, "block")), text_of (finding, "text"),
                  text_of (finding, "cure"));
  }
  return text;
}
