/* The sampling loop: one source, its snapshots with their findings, and --record and --metrics.
 * It runs on GLib's default main context, where a command may add sources of its own. */
#pragma once

#include "cli/options.h"
#include "collectors/collector.h"
#include "model/history.h"

typedef struct PtSession PtSession;

/* Any of these may be NULL. */
typedef struct {
  /* Gets each snapshot, unfiltered. Returns FALSE, with @error set, to fail the run. */
  gboolean (*snapshot) (const PtSnapshot *snapshot, gpointer data, GError **error);
  /* A process is watched from now on; @gstreamer is its feed collector, or NULL. It is called again
   * when a feed appears. A launched process waits for this call before any buffer flows. */
  void (*process) (int pid, PtCollector *gstreamer, gpointer data);
  /* That process has had its last snapshot, and its collectors are about to be freed. */
  void (*process_ended) (int pid, gpointer data);
  /* May add events to a snapshot before anything else sees it. */
  void (*annotate) (PtSnapshot *snapshot, gpointer data);
  /* For the screen: the source has ended, in the way that @how says. */
  void (*ended) (const char *how, gpointer data);
} PtSessionHandlers;

/* With @for_screen, a launched command's output goes to a file, a recording plays in real time, a
 * log is followed, and the run outlasts its source. Without it, PT_SOURCE_PICK needs exactly one
 * candidate. @options must outlive the session. */
PtSession *pt_session_new (const PtOptions *options, gboolean for_screen, GError **error);
/* Stops a launched command, which may take some seconds and print a line. */
void pt_session_free (PtSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtSession, pt_session_free)

/* Runs until the source ends, -n or -t is reached, a signal comes or pt_session_quit() is called.
 * Returns the status that pipetop should exit with. */
int pt_session_run (PtSession *session, const PtSessionHandlers *handlers, gpointer data,
                    GError **error);

/* A launched command is stopped, unless @leave_running. */
void pt_session_quit (PtSession *session, gboolean leave_running);

/* A new reference to the rows as they were at the start, for a screen's first frame; their rates
 * are unknown. NULL unless the source is live and has had no snapshot yet. */
PtSnapshot *pt_session_preview (PtSession *session);

const PtHistory *pt_session_history (PtSession *session);
gboolean pt_session_is_live (PtSession *session);
gboolean pt_session_command_is_running (PtSession *session);
/* The file that takes a launched command's output, or NULL. */
const char *pt_session_output_path (PtSession *session);

gboolean pt_session_attach (PtSession *session, int pid, GError **error);
void pt_session_refresh_block (PtSession *session, PtBlockId block);
void pt_session_set_interval (PtSession *session, double interval_s);
/* Starts recording to a new file, or stops if @path is NULL. */
gboolean pt_session_record (PtSession *session, const char *path, GError **error);
/* Turns FALSE by itself when a recording fails; the cause is an event of that snapshot. */
gboolean pt_session_is_recording (PtSession *session);

/* Playback of a recording or a log. A speed of 0 pauses; a seek delivers one snapshot at once. */
gboolean pt_session_can_seek (PtSession *session);
double pt_session_end_s (PtSession *session);
void pt_session_set_speed (PtSession *session, double speed);
gboolean pt_session_seek (PtSession *session, double time_s, GError **error);
gboolean pt_session_seek_next_finding (PtSession *session, GError **error);
