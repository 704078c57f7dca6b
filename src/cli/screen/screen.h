/* What the parts of the screen's glue share: it joins src/ui to a session on the main loop. */
#pragma once

#include "cli/inspector.h"
#include "cli/screen/output.h"
#include "cli/screen/settings.h"
#include "profile/perf.h"
#include "ui/terminal.h"
#include "ui/ui.h"

typedef struct {
  PtOptions options;
  PtSettings *settings;
  PtSession *session;
  PtInspector *inspector;
  PtUi *ui;
  PtTerminal *terminal;
  PtOutputTail *output; /* NULL unless a command was launched */
  PtPerf *perf;         /* while one runs */
  char *perf_path;      /* the file that it records to */
  char *recording_path;
  GString *farewell; /* the files that were written, to be listed on leaving */
  gboolean has_ended;
  gboolean profiling;
  gboolean lacks_perf;
  guint output_timer, hang_up_timer;
} PtScreen;

/* Tells the UI how the run stands, and draws soon. */
void pt_screen_update (PtScreen *screen);

/* Carries out a request of the UI; @screen is a PtScreen. */
void pt_screen_serve (const PtRequest *request, gpointer screen);

/* Lets the user choose among the running pipelines and flowgraphs, if there are several. Sets @pid
 * to the choice, or to 0 if the user leaves. */
gboolean pt_screen_pick (int *pid, GError **error);
