#include "support/board.h"

#include "collectors/board/formats.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static char *root;
static GStringChunk *strings;
static PtProbe *probe;
static double now_ns;

int
pt_board_setup (void **state)
{
  root = g_dir_make_tmp ("pipetop-[board]-XXXXXX", NULL);
  strings = g_string_chunk_new (1024);
  g_unsetenv (PT_ENV_INTRUSIVE);
  return root && g_setenv (PT_ENV_BOARD_ROOT, root, TRUE) ? 0 : -1;
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return g_remove (path);
}

int
pt_board_teardown (void **state)
{
  g_autofree char *folder = g_steal_pointer (&root);

  g_clear_pointer (&probe, pt_probe_free);
  g_string_chunk_free (strings);
  return nftw (folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *
pt_board_path (const char *path)
{
  g_autofree char *whole = g_strconcat (root, path, NULL);
  g_autofree char *parent = g_path_get_dirname (whole);

  assert_int_equal (g_mkdir_with_parents (parent, 0755), 0);
  return g_string_chunk_insert (strings, whole);
}

void
pt_board_put (const char *path, const char *format, ...)
{
  FILE *file = fopen (pt_board_path (path), "w");
  va_list arguments;

  assert_non_null (file);
  va_start (arguments, format);
  g_vfprintf (file, format, arguments);
  va_end (arguments);
  assert_int_equal (fclose (file), 0);
}

void
pt_board_open (int fd, const char *device, const char *info)
{
  g_autofree char *link = g_strdup_printf ("/proc/%d/fd/%d", PT_BOARD_PID, fd);
  g_autofree char *file = g_strdup_printf ("/proc/%d/fdinfo/%d", PT_BOARD_PID, fd);

  unlink (pt_board_path (link));
  assert_int_equal (symlink (device, pt_board_path (link)), 0);
  pt_board_put (file, "pos:\t0\nflags:\t02100002\n%s", info);
}

const char *
pt_board_describe (const PtSnapshot *snapshot)
{
  g_autoptr (GString) text = g_string_new (NULL);

  PT_EACH (PtDevice, row, snapshot->devices) {
    if (row->pid)
      g_string_append_printf (text, "%d:", row->pid);
    g_string_append (text, row->name);
    for (int i = 0; i < PT_N_DEVICE_METRICS; i++)
      if (pt_known (row->v[i]))
        g_string_append_printf (text, " %s=%.10g%s", pt_device_metrics[i].name, row->v[i],
                                row->stale & PT_METRIC_BIT (i) ? "?" : "");
    if (row->note)
      g_string_append_printf (text, " (%s)", row->note);
    g_string_append_c (text, '\n');
  }
  return g_string_chunk_insert (strings, text->str);
}

const char *
pt_board_read (const char *format_name)
{
  const PtBoardFormat *format = pt_board_formats;
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (int));
  int pid = PT_BOARD_PID;

  while (strcmp (format->name, format_name) != 0)
    format++;
  if (probe && probe->format != format)
    g_clear_pointer (&probe, pt_probe_free);
  if (!probe)
    probe = pt_probe_new (format);
  probe->intrusive = g_getenv (PT_ENV_INTRUSIVE) != NULL;
  g_array_append_val (pids, pid);

  g_auto (GStrv) paths = pt_probe_find_paths (probe);
  g_autoptr (PtSnapshot) rows = pt_probe_run (probe, paths, pids, now_ns += 1e9);

  return pt_board_describe (rows);
}
