#include "profile/gmon.h"

#include "model/error.h"
#include "model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SECONDS "(\\d{1,12}\\.\\d\\d) +"
/* "[3]  58.8  0.00  0.13  600+2400  name <cycle 1> [3]": self, children, calls and recursions. */
#define FUNCTION_LINE                                                                              \
  "^\\[(\\d{1,9})\\] +[\\d.]+ +" SECONDS SECONDS                                                   \
  "(?:(\\d{1,20})(?:\\+\\d+)? +)?(.+?)(?: <cycle \\d+>)? \\[\\d+\\]$"
/* Below it, each callee: "0.00  0.12  1200/4800  name [4]". Calls within a cycle have no times. */
#define CALLEE_LINE "^ +(?:" SECONDS SECONDS ")?(\\d{1,20})(?:/\\d+)? .* \\[(\\d{1,9})\\]$"

static double
fetch_number (const GMatchInfo *match, int group, double absent)
{
  g_autofree char *text = g_match_info_fetch (match, group);

  return text && *text ? g_ascii_strtod (text, NULL) : absent;
}

/* Returns the function's place, or -1 for the summary of a cycle. */
static int
add_function (PtProfile *profile, const GMatchInfo *match, const char *library)
{
  g_autofree char *name = g_match_info_fetch (match, 5);

  if (g_str_has_prefix (name, "<cycle "))
    return -1;

  guint place = pt_profile_add_function (profile, name, library);
  PtFunction *function = pt_profile_function (profile, place);

  function->self_s = fetch_number (match, 2, 0);
  function->total_s = function->self_s + fetch_number (match, 3, 0);
  function->calls = fetch_number (match, 4, PT_UNKNOWN);
  return (int) place;
}

PtProfile *
pt_gmon_parse (const char *call_graph, const char *program)
{
  g_autofree char *library = g_path_get_basename (program);
  g_autoptr (GRegex) function_line = g_regex_new (FUNCTION_LINE, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) callee_line = g_regex_new (CALLEE_LINE, G_REGEX_RAW, 0, NULL);
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL); /* by gprof's index */
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (PtCall));
  g_auto (GStrv) lines = g_strsplit_set (call_graph, "\n", -1);
  PtProfile *profile = pt_profile_new (library);
  int caller = -1;

  for (char **line = lines; *line; line++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (**line == '-') {
      caller = -1;
    } else if (**line == '[' && g_regex_match (function_line, *line, 0, &match)) {
      caller = add_function (profile, match, library);
      if (caller >= 0)
        g_hash_table_insert (places, GUINT_TO_POINTER ((guint) fetch_number (match, 1, 0)),
                             GINT_TO_POINTER (caller));
    } else if (**line == ' ' && caller >= 0 && g_regex_match (callee_line, *line, 0, &match)) {
      PtCall call = { caller, (guint) fetch_number (match, 4, 0),
                      fetch_number (match, 1, PT_UNKNOWN) + fetch_number (match, 2, PT_UNKNOWN),
                      fetch_number (match, 3, 0) };

      g_array_append_val (calls, call);
    }
  }
  PT_EACH (PtCall, call, calls) {
    gpointer place;

    if (g_hash_table_lookup_extended (places, GUINT_TO_POINTER (call->callee), NULL, &place)) {
      call->callee = GPOINTER_TO_UINT (place);
      g_array_append_vals (profile->calls, call, 1);
    }
  }
  pt_profile_add_note (profile,
                       "gprof sees no shared library, and shares out time by call counts.");
  pt_profile_finish (profile);
  return profile;
}

/* gprof takes almost any file for a profile of its oldest format, and then complains of that. */
static gboolean
check_magic (const char *path, GError **error)
{
  char magic[4] = "";
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  const char *fault = fd < 0 || read (fd, magic, sizeof magic) < 0 ? g_strerror (errno) : NULL;

  if (fd >= 0)
    close (fd);
  if (!fault && memcmp (magic, "gmon", sizeof magic) != 0)
    fault = "it is no gmon.out; a program built with -pg writes one as it exits";
  if (fault)
    pt_fail (error, "Cannot read %s: %s", path, fault);
  return !fault;
}

PtProfile *
pt_gmon_read (const char *gmon_path, const char *program, GError **error)
{
  g_autofree char *gprof = g_find_program_in_path ("gprof");
  /* An absolute path cannot be taken for an option. */
  g_autofree char *whole_program = g_canonicalize_filename (program, NULL);
  g_autofree char *whole_gmon = g_canonicalize_filename (gmon_path, NULL);
  const char *command[] = { gprof, "--brief", "--graph", whole_program, whole_gmon, NULL };
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), "LC_ALL", "C", TRUE);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int status;

  if (!gprof) {
    pt_fail (error, "gprof is not installed; it comes with binutils");
    return NULL;
  }
  if (!check_magic (gmon_path, error) || !g_spawn_sync (NULL, (char **) command, environment, 0,
                                                        NULL, NULL, &out, &err, &status, error))
    return NULL;
  if (status != 0) {
    g_autofree char *line = g_strndup (err, strcspn (err, "\n"));
    g_autofree char *complaint = pt_text_make_printable (line);

    pt_fail (error, "Cannot read %s (%s); name the unstripped program that wrote it", gmon_path,
             complaint);
    return NULL;
  }
  return pt_gmon_parse (out, program);
}
