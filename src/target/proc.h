/* Small files of /proc, and the `stat` line of a process or a thread. */
#pragma once

#include <glib.h>

typedef struct {
  char name[64]; /* as the kernel has it: any bytes */
  char state;    /* 'R', 'S', 'T', 'Z'... */
  int parent;
  int session;
  int n_threads;
  guint64 cpu_ns;   /* in steps of a clock tick */
  guint64 start_ns; /* on CLOCK_BOOTTIME, likewise; with the pid, it identifies the process */
  guint64 rss_bytes;
  int wait_status; /* of a zombie that is ours to read, else 0 */
} PtProcStat;

#define PT_PROC_STAT_SIZE 1024

/* Both fill @text with the start of the file and a NUL. FALSE leaves the cause in errno. */
gboolean pt_proc_reread (int fd, char *text, gsize size);
gboolean pt_proc_read (int dir_fd, char *text, gsize size, const char *path_format, ...)
    G_GNUC_PRINTF (4, 5);

gboolean pt_proc_stat_parse (const char *line, PtProcStat *stat);
/* FALSE if there is no such process. */
gboolean pt_proc_stat (int pid, PtProcStat *stat);
gboolean pt_proc_thread_stat (int pid, int tid, PtProcStat *stat);
/* A new GArray of int, empty if the process is gone. It may lack threads while others end. */
GArray *pt_proc_tids (int pid);

#define PT_PROC_NAME_SIZE 16
/* A thread's name as the kernel has it: any bytes. On failure @name is left as it was. */
gboolean pt_proc_thread_name (int pid, int tid, char name[PT_PROC_NAME_SIZE]);

/* A process whose first thread has left is a zombie to the kernel, but lives on in the others. */
gboolean pt_proc_stat_has_ended (const PtProcStat *stat);
guint64 pt_proc_age_ns (guint64 start_ns);

/* The last number on the line @key ("VmLib", "NSpid") of a status file, or -1. */
gint64 pt_proc_status_number (int pid, int tid, const char *key);
