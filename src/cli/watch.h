/* One watched process, and the collectors that it turns out to need. */
#pragma once

#include "cli/outlet.h"
#include "collectors/threads/threads.h"
#include "target/find.h"

typedef struct {
  int pid;
  PtCollector *threads;
  PtCollector *gstreamer; /* or NULL, as is the next */
  PtCollector *gnuradio;
  gboolean finished; /* it has ended and has had its last snapshot */

  /*< private >*/
  PtOutlet *outlet;
  gboolean launched;
  gboolean introduced;
  gboolean announced;
  PtKindProbe probe;
  char *feed_problem;
  const char *untraced;
  gboolean streams; /* it has a GStreamer streaming thread */
  guint32 n_born;
  guint looks_left;
} PtWatch;

/* @untraced, if not NULL, says why a launched process lacks the tracer; it is borrowed. */
PtWatch *pt_watch_new (PtOutlet *outlet, int pid, const PtThreadsSettings *settings,
                       const char *untraced, GError **error);
/* Tells the command that the process is no longer watched, if it was told of it. */
void pt_watch_free (PtWatch *watch);

/* Tells the command of the process. From then on it is also told when a feed appears. */
void pt_watch_introduce (PtWatch *watch);

/* Starts the collectors that the process has come to need. */
void pt_watch_look (PtWatch *watch);
/* Opens the feed that the process has announced. */
void pt_watch_accept_feed (PtWatch *watch);
/* Loads the tracer, if the process needs one. */
gboolean pt_watch_attach (PtWatch *watch, GError **error);

gboolean pt_watch_has_ended (PtWatch *watch);
void pt_watch_collect (PtWatch *watch, PtSnapshot *snapshot);
/* The rows as they are now, with meaningless rates. It restarts the blocks' interval. */
void pt_watch_preview (PtWatch *watch, PtSnapshot *snapshot);
