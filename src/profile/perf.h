/* Runs the perf program, without blocking GLib's default main context. */
#pragma once

#include <glib.h>

typedef struct PtPerf PtPerf;

/* Called once, from the main context, when perf has ended; it may free the PtPerf. After a failure
 * @error says why and what to set. @path is the file that `perf record` wrote, or NULL. */
typedef void (*PtPerfDone) (const char *path, const GError *error, gpointer data);

gboolean pt_perf_is_installed (void);

/* In both, @tids (of int) are threads of @pid, or NULL for the whole process. Threads that have
 * ended are left out. If perf is missing or forbidden, they fail and name the remedy. */

/* Hands the terminal to `perf top`, whose Ctrl-C reaches nobody else. Leave curses mode first, and
 * neither read nor write the terminal until @done. */
PtPerf *pt_perf_top (int pid, const GArray *tids, gboolean call_graphs, PtPerfDone done,
                     gpointer data, GError **error);

/* Runs `perf record` with call graphs into @path. It does not touch the terminal. */
PtPerf *pt_perf_record (int pid, const GArray *tids, double duration_s, const char *path,
                        PtPerfDone done, gpointer data, GError **error);

/* Ends perf if it still runs, without calling `done`, and takes the terminal back. */
void pt_perf_free (PtPerf *perf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtPerf, pt_perf_free)
