#include "target/find.h"

#include "model/error.h"
#include "model/text.h"
#include "target/maps.h"
#include "target/proc.h"
#include "target/system.h"

#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#define MOST_LISTED 6

static gboolean
is_named_after_pad (const char *name)
{
  return strstr (name, ":src") || strstr (name, ":sink");
}

/* A block's type and number, for the types that nearly every flowgraph has. */
static gboolean
is_named_after_block (const char *name)
{
  static GRegex *block;

  if (!block)
    block = g_regex_new (
        "^(throttle|[a-z0-9_]+_(source|sink|source_[cfsib]|sink_[cfsib]|cc|cf|ff))[0-9]+$",
        G_REGEX_RAW, 0, NULL);
  return g_regex_match (block, name, 0, NULL);
}

static gboolean
has_thread (int pid, gboolean (*is_wanted) (const char *name))
{
  g_autoptr (GArray) tids = pt_proc_tids (pid);
  char name[PT_PROC_NAME_SIZE];

  PT_EACH (int, tid, tids) {
    if (pt_proc_thread_name (pid, *tid, name) && is_wanted (name))
      return TRUE;
  }
  return FALSE;
}

gboolean
pt_find_streaming_thread (int pid)
{
  return has_thread (pid, is_named_after_pad);
}

/* By the libraries that it has loaded, or by its threads' names if it is not ours to read. */
static PtProcessKind
find_kind (int pid, gboolean *forbidden)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PtMaps) maps = pt_maps_read (pid, &error);

  *forbidden = g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_ACCES);
  if (!maps)
    return has_thread (pid, is_named_after_pad)     ? PT_KIND_GSTREAMER
           : has_thread (pid, is_named_after_block) ? PT_KIND_GNURADIO
                                                    : PT_KIND_OTHER;
  /* A flowgraph's toolkit may load GStreamer without using it. */
  if (pt_maps_find_file (maps, "libgnuradio-runtime"))
    return PT_KIND_GNURADIO;
  if (pt_maps_find_file (maps, "libgstreamer-1.0.so") ||
      pt_maps_find_file (maps, "libgstreamer-full-1.0.so"))
    return PT_KIND_GSTREAMER;
  return PT_KIND_OTHER;
}

static PtProcessKind
kind_of (int pid)
{
  gboolean forbidden;

  return find_kind (pid, &forbidden);
}

PtProcessKind
pt_find_kind_again (int pid, PtKindProbe *probe)
{
  gint64 library_kib = pt_proc_status_number (pid, pid, "VmLib");

  if (library_kib > 0 && library_kib != probe->library_kib) {
    probe->kind = find_kind (pid, &probe->forbidden);
    probe->library_kib = library_kib;
  }
  return probe->kind;
}

static void
clear_candidate (gpointer data)
{
  PtCandidate *candidate = data;

  g_free (candidate->name);
  g_free (candidate->user);
  g_free (candidate->command);
}

static GArray *
new_candidates (void)
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (PtCandidate));

  g_array_set_clear_func (candidates, clear_candidate);
  return candidates;
}

static void
add_candidate (GArray *candidates, const PtSystemProcess *process, PtProcessKind kind)
{
  const struct passwd *account = getpwuid (process->uid);
  PtCandidate candidate = {
    .pid = process->pid,
    .kind = kind,
    .n_threads = process->n_threads,
    .cpu_s = process->cpu_s,
    .name = pt_text_make_printable (process->name),
    .user =
        account ? pt_text_make_printable (account->pw_name) : g_strdup_printf ("%u", process->uid),
    .command = pt_text_make_printable (process->command),
  };

  g_array_append_val (candidates, candidate);
}

static gboolean
can_be_watched (const PtSystemProcess *process)
{
  return process->pid != getpid () && !process->ended;
}

GArray *
pt_find_candidates (GError **error)
{
  g_autoptr (GArray) processes = pt_system_processes (error);

  if (!processes)
    return NULL;

  GArray *candidates = new_candidates ();

  PT_EACH (PtSystemProcess, process, processes) {
    /* Both frameworks stream on threads of their own. */
    if (!can_be_watched (process) || process->n_threads < 2)
      continue;

    PtProcessKind kind = kind_of (process->pid);

    if (kind != PT_KIND_OTHER)
      add_candidate (candidates, process, kind);
  }
  return candidates;
}

static int
refuse_several (const GArray *candidates, const char *what, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (candidates->len, MOST_LISTED); i++) {
    const PtCandidate *candidate = &g_array_index (candidates, PtCandidate, i);

    g_string_append_printf (list, "%s%d %s", i ? ", " : "", candidate->pid, candidate->name);
  }
  pt_fail (error, "%u processes %s (%s%s); choose one with -p PID", candidates->len, what,
           list->str, candidates->len > MOST_LISTED ? ", ..." : "");
  return 0;
}

int
pt_find_only_candidate (GError **error)
{
  g_autoptr (GArray) candidates = pt_find_candidates (error);

  if (!candidates)
    return 0;
  if (candidates->len > 1)
    return refuse_several (candidates, "use GStreamer or GNU Radio", error);
  if (candidates->len == 1)
    return g_array_index (candidates, PtCandidate, 0).pid;
  pt_fail (error, "No GStreamer or GNU Radio process is running; start one with "
                  "pipetop -- COMMAND, or try pipetop --demo");
  return 0;
}

static gboolean
is_path_of (const char *path, const char *name)
{
  const char *slash = strrchr (path, '/');

  return strcmp (path, name) == 0 || (slash && strcmp (slash + 1, name) == 0);
}

static gboolean
is_named (const PtSystemProcess *process, const char *name)
{
  if (strcmp (process->name, name) == 0)
    return TRUE;

  g_auto (GStrv) words = g_strsplit (process->command, " ", 8);

  if (!words[0])
    return FALSE;
  if (is_path_of (words[0], name))
    return TRUE;

  /* A script follows its interpreter's options. The kernel may know it by a cut name. */
  char **script = words + 1;
  gboolean is_cut_name =
      strlen (process->name) == PT_PROC_NAME_SIZE - 1 && g_str_has_prefix (name, process->name);

  while (*script && **script == '-')
    script++;
  return *script && (is_cut_name || strstr (words[0], "python")) && is_path_of (*script, name);
}

static int
refuse_name (const char *name, GError **error)
{
  g_autoptr (GArray) candidates = pt_find_candidates (NULL);

  PT_EACH (PtCandidate, candidate, candidates) {
    if (strstr (candidate->command, name)) {
      pt_fail (error, "No process is named %s; if you mean %s, use -p %d", name, candidate->name,
               candidate->pid);
      return 0;
    }
  }
  pt_fail (error,
           "No process is named %s; give its whole name or its pid, or run pipetop alone to "
           "pick one",
           name);
  return 0;
}

static int
find_by_name (const char *name, GError **error)
{
  g_autoptr (GArray) processes = pt_system_processes (error);
  g_autoptr (GArray) streaming = new_candidates ();
  g_autoptr (GArray) others = new_candidates ();

  if (!processes)
    return 0;
  PT_EACH (PtSystemProcess, process, processes) {
    if (can_be_watched (process) && is_named (process, name)) {
      PtProcessKind kind = kind_of (process->pid);

      add_candidate (kind == PT_KIND_OTHER ? others : streaming, process, kind);
    }
  }

  const GArray *found = streaming->len > 0 ? streaming : others;

  if (found->len > 1)
    return refuse_several (found, "have that name", error);
  if (found->len == 1)
    return g_array_index (found, PtCandidate, 0).pid;
  return refuse_name (name, error);
}

int
pt_find_process (const char *pid_or_name, GError **error)
{
  if (pid_or_name[strspn (pid_or_name, "0123456789")] != '\0')
    return find_by_name (pid_or_name, error);

  guint64 tid = 0;
  gint64 pid = g_ascii_string_to_unsigned (pid_or_name, 10, 1, G_MAXINT, &tid, NULL)
                   ? pt_proc_status_number ((int) tid, (int) tid, "Tgid")
                   : -1;

  if (pid > 0)
    return (int) pid;
  pt_fail (error, "No process has pid %s; check it with ps, or run pipetop alone to pick one",
           pid_or_name);
  return 0;
}
