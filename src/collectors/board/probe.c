#include "collectors/board/probe.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_FILE_BYTES 65536
#define MAX_HELD_FILES 64
#define MAX_ROWS 4096
#define REFRESH_NS 5e9
/* Drivers update their counters too seldom for a rate over less. */
#define MIN_ELAPSED_NS 20e6

static void
close_held (gpointer fd)
{
  close (GPOINTER_TO_INT (fd));
}

static GHashTable *
new_table (GDestroyNotify free_value)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_value);
}

PtProbe *
pt_probe_new (const PtBoardFormat *format)
{
  PtProbe *probe = g_new0 (PtProbe, 1);
  const char *root = g_getenv (PT_ENV_BOARD_ROOT);

  probe->format = format;
  probe->root = g_strdup (root ? root : "");
  probe->intrusive = g_strcmp0 (g_getenv (PT_ENV_INTRUSIVE), "1") == 0;
  probe->now_ns = PT_UNKNOWN;
  probe->scratch = g_ptr_array_new_with_free_func (g_free);
  probe->held = new_table (close_held);
  probe->constants = new_table (g_free);
  probe->counters = new_table (g_free);
  probe->descriptors = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  return probe;
}

void
pt_probe_free (PtProbe *probe)
{
  if (probe->state)
    probe->free_state (probe->state);
  g_free (probe->root);
  g_ptr_array_unref (probe->scratch);
  g_hash_table_unref (probe->held);
  g_hash_table_unref (probe->constants);
  g_hash_table_unref (probe->counters);
  g_hash_table_unref (probe->descriptors);
  g_free (probe);
}

PtSnapshot *
pt_probe_run (PtProbe *probe, char **paths, const GArray *pids, double now_ns)
{
  double elapsed_ns = now_ns - probe->now_ns;

  if (now_ns - probe->refreshed_ns >= REFRESH_NS) {
    g_hash_table_remove_all (probe->constants);
    g_hash_table_remove_all (probe->descriptors);
    probe->refreshed_ns = now_ns;
  }
  probe->pids = pids;
  probe->now_ns = now_ns;
  probe->elapsed_ns = elapsed_ns >= MIN_ELAPSED_NS ? elapsed_ns : PT_UNKNOWN;
  probe->last_counters = probe->counters;
  probe->counters = new_table (g_free);
  probe->rows = pt_snapshot_new ();
  for (char **path = paths; *path; path++)
    probe->format->read (probe, *path);
  g_clear_pointer (&probe->last_counters, g_hash_table_unref);
  g_ptr_array_set_size (probe->scratch, 0);
  return g_steal_pointer (&probe->rows);
}

static int
compare_paths (const void *a, const void *b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

char **
pt_board_glob (const char *root, const char *pattern)
{
  g_autoptr (GString) whole = g_string_new (NULL);
  glob_t found = { 0 };
  char **paths = NULL;

  for (const char *c = root; *c; c++)
    g_string_append_printf (whole, "%s%c", strchr ("*?[\\", *c) ? "\\" : "", *c);
  g_string_append (whole, pattern);
  if (glob (whole->str, GLOB_NOSORT, NULL, &found) == 0) {
    qsort (found.gl_pathv, found.gl_pathc, sizeof (char *), compare_paths);
    paths = g_strdupv (found.gl_pathv);
  }
  globfree (&found);
  return paths ? paths : g_new0 (char *, 1);
}

char **
pt_probe_find_paths (const PtProbe *probe)
{
  for (const char *const *pattern = probe->format->patterns;; pattern++) {
    g_auto (GStrv) paths = pt_board_glob (probe->root, *pattern);

    if (paths[0] || !pattern[1])
      return g_steal_pointer (&paths);
  }
}

static gpointer
keep (PtProbe *probe, gpointer memory)
{
  g_ptr_array_add (probe->scratch, memory);
  return memory;
}

const char *
pt_probe_printf (PtProbe *probe, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return keep (probe, text);
}

static const char *
join (PtProbe *probe, const char *path, const char *name)
{
  return name ? keep (probe, g_strconcat (path, "/", name, NULL)) : path;
}

/* Anyone may plant a link or a pipe under /tmp, and pipetop may be root. */
static int
open_regular (const char *path)
{
  struct stat status;
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);

  if (fd >= 0 && (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode))) {
    close (fd);
    return -1;
  }
  return fd;
}

/* An open file of debugfs would keep its module from being unloaded; one of sysfs does not. */
static gboolean
hold (PtProbe *probe, const char *path, int fd)
{
  struct statfs system;

  if (g_hash_table_size (probe->held) >= MAX_HELD_FILES || fstatfs (fd, &system) != 0 ||
      system.f_type != SYSFS_MAGIC)
    return FALSE;
  g_hash_table_insert (probe->held, g_strdup (path), GINT_TO_POINTER (fd));
  return TRUE;
}

/* One read only: a second would run some drivers' measurement again. */
static char *
read_file (PtProbe *probe, const char *path, gboolean often, gsize *size)
{
  char buffer[MAX_FILE_BYTES];
  gpointer held_fd;
  gboolean held = g_hash_table_lookup_extended (probe->held, path, NULL, &held_fd);
  int fd = held ? GPOINTER_TO_INT (held_fd) : open_regular (path);

  if (fd < 0)
    return NULL;

  gssize length = held ? pread (fd, buffer, sizeof buffer, 0) : read (fd, buffer, sizeof buffer);

  if (held && length < 0)
    g_hash_table_remove (probe->held, path);
  else if (!held && !(often && length >= 0 && hold (probe, path, fd)))
    close (fd);
  if (length < 0)
    return NULL;
  *size = length;
  return keep (probe, memcpy (g_malloc0 (*size + 1), buffer, *size));
}

const char *
pt_probe_bytes (PtProbe *probe, const char *path, const char *name, gsize *size)
{
  return read_file (probe, join (probe, path, name), FALSE, size);
}

static const char *
read_text (PtProbe *probe, const char *path, gboolean often)
{
  gsize size;
  char *text = read_file (probe, path, often, &size);

  return text ? g_strstrip (text) : "";
}

const char *
pt_probe_text (PtProbe *probe, const char *path, const char *name)
{
  return read_text (probe, join (probe, path, name), TRUE);
}

const char *
pt_probe_constant (PtProbe *probe, const char *path, const char *name)
{
  const char *whole = join (probe, path, name);
  char *text = g_hash_table_lookup (probe->constants, whole);

  if (!text) {
    text = g_strdup (read_text (probe, whole, FALSE));
    g_hash_table_insert (probe->constants, g_strdup (whole), text);
  }
  return text;
}

char **
pt_probe_lines (PtProbe *probe, const char *text)
{
  char **lines = keep (probe, g_strsplit (text, "\n", -1));

  for (char **line = lines; *line; line++)
    keep (probe, g_strstrip (*line));
  return lines;
}

static GArray *
list_descriptors (const char *folder, const char *const *prefixes)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GArray *fds = g_array_new (FALSE, FALSE, sizeof (int));
  const char *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_autofree char *target = g_file_read_link (path, NULL);
    int fd = (int) g_ascii_strtoll (name, NULL, 10);

    for (const char *const *prefix = prefixes; target && *prefix; prefix++)
      if (g_str_has_prefix (target, *prefix))
        g_array_append_val (fds, fd);
  }
  return fds;
}

const GArray *
pt_probe_descriptors (PtProbe *probe, int pid, const char *const *prefixes)
{
  GArray *fds = g_hash_table_lookup (probe->descriptors, GINT_TO_POINTER (pid));

  if (!fds) {
    fds = list_descriptors (pt_probe_printf (probe, "%s/proc/%d/fd", probe->root, pid), prefixes);
    g_hash_table_insert (probe->descriptors, GINT_TO_POINTER (pid), fds);
  }
  return fds;
}

double
pt_probe_growth (PtProbe *probe, const char *key, double value, double modulus)
{
  const double *last = g_hash_table_lookup (probe->last_counters, key);

  if (!pt_known (value))
    return PT_UNKNOWN;

  double growth = last ? value - *last : PT_UNKNOWN;
  double *stored = g_new (double, 1);

  *stored = growth < 0 && modulus == 0 ? value - growth : value;
  g_hash_table_insert (probe->counters, g_strdup (key), stored);
  if (!pt_known (probe->elapsed_ns))
    return PT_UNKNOWN;
  if (growth < 0)
    return modulus > 0 ? growth + modulus : 0;
  return growth;
}

PtDevice *
pt_board_find_row (PtSnapshot *snapshot, PtDeviceKind kind, int pid, const char *name)
{
  PT_EACH (PtDevice, row, snapshot->devices)
    if (row->kind == kind && row->pid == pid && strcmp (row->name, name) == 0)
      return row;
  return NULL;
}

PtDevice *
pt_probe_add (PtProbe *probe, PtDeviceKind kind, int pid, const char *name)
{
  const char *base = pt_snapshot_text (probe->rows, name);
  const char *unique = base;

  /* Past the limit, each row replaces the one before it. */
  if (probe->rows->devices->len >= MAX_ROWS)
    g_array_set_size (probe->rows->devices, MAX_ROWS - 1);
  for (guint number = 2; pt_board_find_row (probe->rows, kind, pid, unique); number++)
    unique = pt_probe_printf (probe, "%s #%u", base,
                              number < 16 ? number : probe->rows->devices->len + number);

  PtDevice *row = pt_snapshot_add_device (probe->rows, kind, unique);

  row->pid = pid;
  return row;
}

PtDevice *
pt_probe_add_load (PtProbe *probe, const char *name, double load_pct)
{
  PtDevice *row = pt_probe_add (probe, PT_DEVICE_ACCELERATOR, 0, name);

  row->v[PT_DEVICE_LOAD_PCT] = load_pct;
  return row;
}

void
pt_probe_note (PtProbe *probe, PtDevice *row, const char *note)
{
  row->note = pt_snapshot_text (probe->rows, note);
}
