/* One interval of everything that pipetop knows. Collectors fill it; all outputs read it.
 *
 * Every string in a snapshot comes from pt_snapshot_text() or is static, so it is printable UTF-8
 * and lives as long as the snapshot. Optional strings are NULL. A pointer returned by an `add`
 * function holds until the next row of that kind is added. New rows have all values unknown. */
#pragma once

#include "model/histogram.h"
#include "model/metrics.h"

/* Block ids start at 1 and are never reused in a run. */
typedef guint32 PtBlockId;
#define PT_NO_BLOCK 0

typedef enum {
  PT_KIND_OTHER,
  PT_KIND_GSTREAMER,
  PT_KIND_GNURADIO,
  PT_N_KINDS
} PtProcessKind;

typedef struct {
  int pid;
  PtProcessKind kind;
  gboolean traced; /* its blocks are measured, by the tracer or from GNU Radio's memory */
  const char *name;
  const char *state; /* a pipeline's state ("PLAYING"), "stopped" or "ended"; optional */
  const char *note;  /* what is not measured, why, and the remedy; optional */
  double v[PT_N_PROCESS_METRICS];
} PtProcess;

typedef enum {
  PT_THREAD_OTHER,
  PT_THREAD_STREAMING, /* carries buffers or items; `block` drives it */
  PT_THREAD_WORKER,    /* works for `block` */
  PT_THREAD_RUNTIME,   /* an interpreter's, a toolkit's or the tracer's */
  PT_N_THREAD_ROLES
} PtThreadRole;

typedef struct {
  int tid;
  int pid;
  const char *name;
  PtThreadRole role;
  PtBlockId block;
  PtBlockId inside; /* the block it has been in, without progress, for PT_THREAD_INSIDE_S */
  double v[PT_N_THREAD_METRICS];

  /* For other collectors; in no output. */
  guint32 serial;       /* tells apart two threads that had one tid; 0 in a recording */
  int own_tid;          /* its id in the process's own pid namespace */
  guint64 cpu_clock_ns; /* CPU time since the thread began */
} PtThread;

typedef enum {
  PT_ROLE_BIN = 1 << 0,
  PT_ROLE_SOURCE = 1 << 1,
  PT_ROLE_SINK = 1 << 2,
  PT_ROLE_QUEUE = 1 << 3, /* stores buffers for another thread */
  PT_ROLE_MIXER = 1 << 4, /* waits for several inputs */
  PT_ROLE_LIVE = 1 << 5,  /* a source that produces in real time */
  PT_ROLE_PACER = 1 << 6, /* waits by design: a synchronised sink, a throttle, a radio */
  PT_ROLE_LEAKY = 1 << 7, /* a queue that drops when full */
  PT_ROLE_EOS = 1 << 8,   /* its stream has ended */
} PtRole;
#define PT_N_ROLES 9

typedef struct {
  const char *pad;
  const char *flags; /* of the last buffer, as "discont+delta-unit"; optional */
  double v[PT_N_INPUT_METRICS];
  PtMetricSet estimated;
} PtInput;

typedef struct {
  const char *name;
  const char *value;
} PtProperty;

typedef struct {
  PtBlockId id;
  PtBlockId parent;
  int pid;
  guint roles; /* of PtRole */
  const char *name;
  const char *type;
  const char *state;   /* "NULL", "READY", "PAUSED", "PLAYING", or "gone" on its last row */
  const char *pending; /* the state that it has not reached yet; optional */
  const char *error;   /* the error that it posted; optional */
  double v[PT_N_BLOCK_METRICS];
  PtMetricSet estimated;
  PtMetricSet stale;
  PtHistogram *latency; /* of this interval; the block owns these five, and each may be NULL */
  PtHistogram *end_to_end;
  GArray *inputs;     /* PtInput */
  GArray *properties; /* PtProperty, those that differ from their defaults */
  GArray *tids;       /* int, the threads that run it */
} PtBlock;

/* Joins two blocks that are not bins. */
typedef struct {
  PtBlockId from;
  PtBlockId to;
  const char *from_pad; /* optional, as are the next two */
  const char *to_pad;
  const char *caps;
  gboolean message; /* carries GNU Radio messages, not a stream */
  double v[PT_N_LINK_METRICS];
} PtLink;

typedef enum {
  PT_FINDING_ERROR,
  PT_FINDING_STALL,
  PT_FINDING_BOTTLENECK,
  PT_FINDING_STARVED,
  PT_FINDING_THROTTLED,
  PT_FINDING_DROPS,
  PT_FINDING_LATE,
  PT_N_FINDING_KINDS
} PtFindingKind;

typedef struct {
  PtFindingKind kind;
  PtBlockId block;
  const char *text; /* what is wrong, with the evidence */
  const char *cure; /* optional */
} PtFinding;

/* Something that happened in this interval: a pipeline's warning, a slow call. */
typedef struct {
  PtBlockId block;
  const char *text;
} PtEvent;

#define PT_CORE_NAME_FORMAT "cpu%d"

typedef enum {
  PT_DEVICE_CORE,
  PT_DEVICE_MEMORY, /* named "ram", "swap" or "cma" */
  PT_DEVICE_THERMAL,
  PT_DEVICE_ACCELERATOR,
  PT_N_DEVICE_KINDS
} PtDeviceKind;

typedef struct {
  PtDeviceKind kind;
  int pid; /* the process whose share this is, or 0 for the whole device */
  const char *name;
  const char *note; /* why it gives no figures, and how to enable them; optional */
  double v[PT_N_DEVICE_METRICS];
  PtMetricSet stale;
} PtDevice;

/* The names of the values above, as JSON spells them. Roles go by bit number. */
extern const char *const pt_process_kind_names[PT_N_KINDS];
extern const char *const pt_thread_role_names[PT_N_THREAD_ROLES];
extern const char *const pt_role_names[PT_N_ROLES];
extern const char *const pt_finding_kind_names[PT_N_FINDING_KINDS];
extern const char *const pt_device_kind_names[PT_N_DEVICE_KINDS];

typedef struct {
  double time_s; /* the interval's end, since pipetop began to watch */
  double interval_s;
  double unix_time_s;     /* the same moment by the wall clock, or unknown */
  double monitor_cpu_pct; /* pipetop's own, or unknown */
  gboolean partial;
  GArray *processes; /* PtProcess */
  GArray *threads;   /* PtThread */
  GArray *blocks;    /* PtBlock */
  GArray *links;     /* PtLink */
  GArray *findings;  /* PtFinding, gravest first */
  GArray *events;    /* PtEvent */
  GArray *devices;   /* PtDevice */

  /*< private >*/
  GStringChunk *strings;
  GHashTable *block_index;
} PtSnapshot;

/* Visits each row of a GArray, which may be NULL and must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments make a declaration */
#define PT_EACH(Type, row, array)                                                                  \
  for (Type *row = (array) ? (Type *) (gpointer) (array)->data : NULL,                             \
            *row##_end = row ? row + (array)->len : NULL;                                          \
       row != row##_end; row++)
/* NOLINTEND(bugprone-macro-parentheses) */

PtSnapshot *pt_snapshot_new (void);
PtSnapshot *pt_snapshot_ref (const PtSnapshot *snapshot);
void pt_snapshot_unref (PtSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtSnapshot, pt_snapshot_unref)

/* A printable copy that the snapshot owns. NULL gives NULL. */
const char *pt_snapshot_text (PtSnapshot *snapshot, const char *text);
const char *pt_snapshot_printf (PtSnapshot *snapshot, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* An id that no block of this run has had. */
PtBlockId pt_block_id_new (void);

/* These copy the strings that they are given. */
PtProcess *pt_snapshot_add_process (PtSnapshot *snapshot, int pid, const char *name);
PtThread *pt_snapshot_add_thread (PtSnapshot *snapshot, int pid, int tid, const char *name);
PtBlock *pt_snapshot_add_block (PtSnapshot *snapshot, int pid, PtBlockId id, const char *name,
                                const char *type);
PtLink *pt_snapshot_add_link (PtSnapshot *snapshot, PtBlockId from, PtBlockId to);
PtFinding *pt_snapshot_add_finding (PtSnapshot *snapshot, PtFindingKind kind, PtBlockId block,
                                    const char *text);
void pt_snapshot_add_event (PtSnapshot *snapshot, PtBlockId block, const char *text);
PtDevice *pt_snapshot_add_device (PtSnapshot *snapshot, PtDeviceKind kind, const char *name);
PtInput *pt_block_add_input (PtSnapshot *snapshot, PtBlock *block, const char *pad);
void pt_block_add_property (PtSnapshot *snapshot, PtBlock *block, const char *name,
                            const char *value);
void pt_block_add_tid (PtBlock *block, int tid);

/* NULL if there is none. Finding a block takes constant time. */
PtProcess *pt_snapshot_find_process (const PtSnapshot *snapshot, int pid);
PtBlock *pt_snapshot_find_block (const PtSnapshot *snapshot, PtBlockId id);
/* The index of @block, which is one of @snapshot's. */
guint pt_snapshot_block_place (const PtSnapshot *snapshot, const PtBlock *block);
/* The text of @event, after the name of its block unless it starts with that. */
char *pt_snapshot_describe_event (const PtSnapshot *snapshot, const PtEvent *event);
/* Here @snapshot may be NULL. */
PtFinding *pt_snapshot_find_finding (const PtSnapshot *snapshot, PtFindingKind kind,
                                     PtBlockId block);
