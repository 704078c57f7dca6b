/* What a reader of one kernel or vendor format is, and what it has to work with. */
#pragma once

#include "model/snapshot.h"

/* A folder that holds the sys, proc, dev and tmp to read instead of the machine's own. */
#define PT_ENV_BOARD_ROOT "PIPETOP_BOARD_ROOT"
/* Set to 1, it allows the reads that disturb a driver. */
#define PT_ENV_INTRUSIVE "PIPETOP_INTRUSIVE"

typedef struct PtProbe PtProbe;

typedef struct {
  const char *name;
  PtDeviceKind kind; /* what it mainly tells of */
  /* glob(3) patterns, then NULL. `read` gets each match of the first one that has any. */
  const char *patterns[4];
  void (*read) (PtProbe *probe, const char *path);
  /* If this pattern matches and `read` adds no row, the device is shown with `remedy`. */
  const char *sign;
  const char *remedy;
  gboolean per_process;  /* it has rows only for watched processes */
  gboolean never_blocks; /* no driver is asked, so it needs no thread */
} PtBoardFormat;

/* One thread uses a probe at a time. */
struct PtProbe {
  const PtBoardFormat *format;
  char *root; /* "" for the machine itself */
  gboolean intrusive;
  const GArray *pids; /* int, the watched processes */
  double now_ns;
  double elapsed_ns; /* since the last reading, or unknown */
  gpointer state;    /* the reader's own */
  GDestroyNotify free_state;

  /*< private >*/
  PtSnapshot *rows;
  GPtrArray *scratch;
  GHashTable *held;
  GHashTable *constants;
  GHashTable *counters;
  GHashTable *last_counters;
  GHashTable *descriptors;
  double refreshed_ns;
};

PtProbe *pt_probe_new (const PtBoardFormat *format);
void pt_probe_free (PtProbe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtProbe, pt_probe_free)

/* The format's files on this machine. Any thread may ask. */
char **pt_probe_find_paths (const PtProbe *probe);
/* Reads each of @paths. Only the devices of the new snapshot are filled. */
PtSnapshot *pt_probe_run (PtProbe *probe, char **paths, const GArray *pids, double now_ns);

/* The paths that match @pattern under @root, in the order of their numbers. */
char **pt_board_glob (const char *root, const char *pattern);

/* For readers. Whatever these return lasts until the end of the reading. */

const char *pt_probe_printf (PtProbe *probe, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* The first 64 KB of the regular file @path/@name, or of @path if @name is NULL. NULL if it cannot
 * be read. */
const char *pt_probe_bytes (PtProbe *probe, const char *path, const char *name, gsize *size);
/* The same without surrounding blanks, and "" if it cannot be read. */
const char *pt_probe_text (PtProbe *probe, const char *path, const char *name);
/* The same for a file that seldom changes, which is read only every few seconds. */
const char *pt_probe_constant (PtProbe *probe, const char *path, const char *name);
char **pt_probe_lines (PtProbe *probe, const char *text);
/* The descriptors (int) of @pid whose target starts with one of @prefixes, as they were at most a
 * few seconds ago. A reader must always pass the same prefixes. */
const GArray *pt_probe_descriptors (PtProbe *probe, int pid, const char *const *prefixes);

/* How much the counter @key has grown since the last reading; unknown the first time. A counter
 * that wraps does so at @modulus. With a @modulus of 0, one that steps back is held. */
double pt_probe_growth (PtProbe *probe, const char *key, double value, double modulus);

/* A new row; a name that is taken gets a number. It holds until the next row is added. */
PtDevice *pt_probe_add (PtProbe *probe, PtDeviceKind kind, int pid, const char *name);
PtDevice *pt_probe_add_load (PtProbe *probe, const char *name, double load_pct);
void pt_probe_note (PtProbe *probe, PtDevice *row, const char *note);

/* The row of @snapshot with this identity, or NULL. */
PtDevice *pt_board_find_row (PtSnapshot *snapshot, PtDeviceKind kind, int pid, const char *name);
