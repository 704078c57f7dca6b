/* The screen: it draws snapshots on a canvas and turns keys into requests. It does no I/O. */
#pragma once

#include "model/profile.h"
#include "ui/canvas.h"
#include "ui/keys.h"

typedef struct PtUi PtUi;

typedef enum {
  PT_REQUEST_QUIT, /* `flag` leaves a launched command running */
  PT_REQUEST_REPAINT,
  PT_REQUEST_INTERVAL, /* to `number` seconds */
  PT_REQUEST_REFRESH_BLOCK,
  PT_REQUEST_ATTACH,
  PT_REQUEST_GRAPH,
  PT_REQUEST_PERF_TOP, /* `flag` asks for call graphs */
  PT_REQUEST_PERF_RECORD,
  PT_REQUEST_PROFILE,
  PT_REQUEST_END_PROFILE,
  PT_REQUEST_TIMELINE, /* starts or ends it, as does the next */
  PT_REQUEST_RECORD,
  PT_REQUEST_SPEED, /* `number`; 0 pauses */
  PT_REQUEST_SEEK,  /* to `number` seconds */
  PT_REQUEST_NEXT_FINDING,
  PT_N_REQUESTS
} PtRequestKind;

typedef struct {
  PtRequestKind kind;
  gboolean flag;
  double number;
  /* What it is about: a block, else a thread, else the process. */
  PtBlockId block;
  int tid;
  int pid;
  const GArray *tids;         /* of int, the threads of that; NULL for the process */
  const PtSnapshot *snapshot; /* the one on the screen */
} PtRequest;

/* It may call any function below but pt_ui_free(). */
typedef void (*PtRequestFunc) (const PtRequest *request, gpointer data);

/* What the screen must know of the run. */
typedef struct {
  gboolean live;
  gboolean launched;
  gboolean command_running;
  gboolean can_seek;
  gboolean recording;
  gboolean tracing;
  gboolean has_ended;
  gboolean lacks_perf;
  double end_s; /* of a recording, or unknown */
} PtUiStatus;

PtUi *pt_ui_new (PtRequestFunc request, gpointer data);
void pt_ui_free (PtUi *ui);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtUi, pt_ui_free)

void pt_ui_set_status (PtUi *ui, const PtUiStatus *status);
/* Takes a reference. NULL shows every row. */
void pt_ui_set_filter (PtUi *ui, GRegex *filter);

/* Both take a reference. A preview has names but no rates, and counts only before any snapshot. */
void pt_ui_show (PtUi *ui, const PtSnapshot *snapshot);
void pt_ui_preview (PtUi *ui, const PtSnapshot *snapshot);
/* Takes @profile, and opens its pane if that is closed. */
void pt_ui_show_profile (PtUi *ui, PtProfile *profile);

/* A line of the command's output, printable. */
void pt_ui_add_output (PtUi *ui, const char *line);
gboolean pt_ui_shows_output (const PtUi *ui);

typedef enum {
  PT_SAY_HINT, /* the other two are also logged */
  PT_SAY_NEWS,
  PT_SAY_FAILURE,
} PtSayKind;

/* Shows any text above the footer, until the next key. */
void pt_ui_say (PtUi *ui, PtSayKind kind, const char *format, ...) G_GNUC_PRINTF (3, 4);

void pt_ui_press (PtUi *ui, PtPress press);
void pt_ui_draw (PtUi *ui, PtCanvas *canvas);

/* Sorting, columns and options. What is missing or wrong in @settings is passed over. */
void pt_ui_load_settings (PtUi *ui, GKeyFile *settings);
void pt_ui_save_settings (const PtUi *ui, GKeyFile *settings);
