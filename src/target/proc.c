#include "target/proc.h"

#include "feed/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The fields of a stat line, numbered as in proc(5). */
enum {
  PARENT = 4,
  SESSION = 6,
  USER_TICKS = 14,
  SYSTEM_TICKS = 15,
  N_THREADS = 20,
  START_TICKS = 22,
  RSS_PAGES = 24,
  WAIT_STATUS = 52,
};

gboolean
pt_proc_reread (int fd, char *text, gsize size)
{
  gssize length = pread (fd, text, size - 1, 0);

  text[MAX (length, 0)] = '\0';
  return length >= 0;
}

gboolean
pt_proc_read (int dir_fd, char *text, gsize size, const char *path_format, ...)
{
  char path[128];
  va_list args;

  va_start (args, path_format);
  g_vsnprintf (path, sizeof path, path_format, args);
  va_end (args);

  int fd = openat (dir_fd, path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return FALSE;

  gboolean was_read = pt_proc_reread (fd, text, size);
  int cause = errno;

  close (fd);
  errno = cause;
  return was_read;
}

gboolean
pt_proc_stat_parse (const char *line, PtProcStat *stat)
{
  const char *name = strchr (line, '(');
  const char *name_end = strrchr (line, ')');
  guint64 fields[WAIT_STATUS + 1] = { 0 };

  if (!name || !name_end || name_end < name || name_end[1] != ' ' || !name_end[2])
    return FALSE;

  const char *at = name_end + 3;

  for (guint i = PARENT; i <= WAIT_STATUS; i++) {
    char *end;

    fields[i] = g_ascii_strtoull (at, &end, 10);
    if (end == at && i <= RSS_PAGES)
      return FALSE;
    at = end;
  }

  guint64 tick_ns = 1000000000 / sysconf (_SC_CLK_TCK);

  *stat = (PtProcStat){ .state = name_end[2],
                        .parent = (int) fields[PARENT],
                        .session = (int) fields[SESSION],
                        .n_threads = (int) fields[N_THREADS],
                        .cpu_ns = (fields[USER_TICKS] + fields[SYSTEM_TICKS]) * tick_ns,
                        .start_ns = fields[START_TICKS] * tick_ns,
                        .rss_bytes = fields[RSS_PAGES] * sysconf (_SC_PAGESIZE),
                        .wait_status = (int) fields[WAIT_STATUS] };
  g_strlcpy (stat->name, name + 1, MIN (sizeof stat->name, (gsize) (name_end - name)));
  return TRUE;
}

gboolean
pt_proc_stat (int pid, PtProcStat *stat)
{
  char line[PT_PROC_STAT_SIZE];

  return pt_proc_read (AT_FDCWD, line, sizeof line, "/proc/%d/stat", pid) &&
         pt_proc_stat_parse (line, stat);
}

gboolean
pt_proc_thread_stat (int pid, int tid, PtProcStat *stat)
{
  char line[PT_PROC_STAT_SIZE];

  return pt_proc_read (AT_FDCWD, line, sizeof line, "/proc/%d/task/%d/stat", pid, tid) &&
         pt_proc_stat_parse (line, stat);
}

GArray *
pt_proc_tids (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task", pid);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GArray *tids = g_array_new (FALSE, FALSE, sizeof (int));

  for (const char *name; folder && (name = g_dir_read_name (folder));)
    g_array_append_vals (tids, &(int){ (int) g_ascii_strtoll (name, NULL, 10) }, 1);
  return tids;
}

gboolean
pt_proc_thread_name (int pid, int tid, char name[PT_PROC_NAME_SIZE])
{
  char line[PT_PROC_NAME_SIZE + 1];

  if (!pt_proc_read (AT_FDCWD, line, sizeof line, "/proc/%d/task/%d/comm", pid, tid) || !line[0])
    return FALSE;
  g_strlcpy (name, line, strlen (line)); /* without its newline */
  return TRUE;
}

gboolean
pt_proc_stat_has_ended (const PtProcStat *stat)
{
  return (stat->state == 'Z' || stat->state == 'X') && stat->n_threads <= 1;
}

guint64
pt_proc_age_ns (guint64 start_ns)
{
  guint64 now_ns = pt_clock_ns (CLOCK_BOOTTIME);

  return now_ns - MIN (start_ns, now_ns);
}

gint64
pt_proc_status_number (int pid, int tid, const char *key)
{
  char status[8192], label[32];
  gint64 number = -1;

  if (!pt_proc_read (AT_FDCWD, status, sizeof status, "/proc/%d/task/%d/status", pid, tid))
    return -1;
  g_snprintf (label, sizeof label, "\n%s:", key);

  char *at = strstr (status, label);

  if (!at)
    return -1;
  at += strlen (label);
  for (at += strspn (at, " \t"); g_ascii_isdigit (*at); at += strspn (at, " \t"))
    number = g_ascii_strtoll (at, &at, 10);
  return number;
}
