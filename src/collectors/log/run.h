/* What a log has told so far of one run of one process. */
#pragma once

#include "collectors/log/gauges.h"
#include "model/snapshot.h"

/* Of elements, pads and threads in a log. */
#define PT_LOG_MAX_OBJECTS 500000

typedef struct PtLogRun PtLogRun;
typedef struct PtLogElement PtLogElement;

/* The tracers that log each buffer, best first. */
typedef enum {
  PT_LOG_BY_STATS,
  PT_LOG_BY_BUFFER,
  PT_LOG_BY_SCHEDULE,
  PT_LOG_N_COUNTERS
} PtLogCounterKind;

typedef struct {
  PtLogElement *element;
  char *name;
  gboolean is_input;
  PtLogArrivals arrivals[PT_LOG_N_COUNTERS];
  PtLogPeriodic frames;
  PtLogPeriodic bits;
  PtLogMean duration_ms;
  double pts_ms; /* of the last buffer; these three may be unknown */
  double dts_ms;
  double last_duration_ms;
  gpointer peer; /* on an input, the PtLogPad that last fed it */
} PtLogPad;

/* A pad as the stats tracer announces it. */
typedef struct {
  char *name; /* NULL if the announcement is missing */
  gboolean is_input;
  PtLogPad *pad; /* once its element is known */
} PtLogStatsPad;

typedef enum {
  PT_LOG_QUEUE_FILL_PCT,
  PT_LOG_QUEUE_BUFFERS,
  PT_LOG_QUEUE_BYTES,
  PT_LOG_QUEUE_TIME_MS,
  PT_LOG_N_QUEUE_LEVELS
} PtLogQueueLevel;

struct PtLogElement {
  PtLogRun *run;
  gboolean is_active;
  guint number; /* counts the log's elements */
  char *name;
  char *type; /* optional, as are the next two */
  const char *state;
  char *error;
  guint roles;
  gboolean has_index;   /* of the stats tracer */
  gboolean has_address; /* of the latency tracer */
  double last_s;        /* of the last record about it, or unknown if it was only created */
  GPtrArray *pads;

  PtHistogram *latency;
  PtHistogram *processing; /* from its latest input to an output */
  PtHistogram *end_to_end;
  gboolean has_latency;
  gboolean end_to_end_is_at_output;
  double reported_latency_ms;
  PtLogMean levels[PT_LOG_N_QUEUE_LEVELS];
  double limits[PT_LOG_N_QUEUE_LEVELS];
  PtLogCounter dropped;
};

typedef struct {
  gboolean is_active;
  int tid;
  char *name;
  double last_s;
  PtLogCounter cpu_ns;
  PtLogPeriodic cpu_pct;
  gboolean has_logged_cpu;
  PtLogElement *driver;  /* whose task it runs */
  PtLogElement *entered; /* which it last handed a buffer, and when */
  double entered_s;
  PtLogPad *origin; /* the pad whose buffer it is carrying through ghost pads */
} PtLogThread;

typedef struct {
  PtDeviceKind kind;
  char *name;
  PtLogPeriodic load_pct;
} PtLogDevice;

/* What the runs of one log share. */
typedef struct {
  guint n_objects;
  guint n_elements;
  GArray *block_ids; /* by element number; they outlast a seek */
  int n_unnumbered_threads;
} PtLogTotals;

struct PtLogRun {
  int pid;
  double offset_s; /* from its own clock to the log's */
  double last_s;
  PtLogTotals *totals;
  PtLogCounter cpu_ns;
  gboolean has_unnumbered_threads;
  GPtrArray *elements;
  GPtrArray *threads;
  GPtrArray *devices;
  /* Those that may have a row, so that an interval costs no more for all that came and went. */
  GPtrArray *active_elements;
  GPtrArray *active_threads;

  /* Each tracer has its own way to name things. The keys are strings. */
  GHashTable *elements_by_name;
  GHashTable *elements_by_id;
  GHashTable *pads_by_id;
  GHashTable *pads_by_name;
  GHashTable *threads_by_name;
  GHashTable *threads_by_number; /* the keys are guint64 */
};

PtLogRun *pt_log_run_new (int pid, double offset_s, PtLogTotals *totals);
void pt_log_run_free (PtLogRun *run);

PtLogElement *pt_log_run_add_element (PtLogRun *run, const char *name);

/* These make what they do not find. */

/* The newest element of that name. Some tracers spell '-' as '_', so the two are alike. */
PtLogElement *pt_log_run_element (PtLogRun *run, const char *name);
PtLogPad *pt_log_run_pad (PtLogRun *run, PtLogElement *element, const char *name,
                          gboolean is_input);
/* Of "ELEMENT_PAD" or "ELEMENT:PAD". NULL for the inner side of a ghost pad. */
PtLogPad *pt_log_run_pad_by_name (PtLogRun *run, const char *name, char separator);
PtLogStatsPad *pt_log_run_stats_pad (PtLogRun *run, const char *index);
PtLogThread *pt_log_run_thread (PtLogRun *run, guint64 number, gboolean is_tid);
PtLogThread *pt_log_run_add_thread (PtLogRun *run, const char *name, int tid);
PtLogDevice *pt_log_run_device (PtLogRun *run, PtDeviceKind kind, const char *name);

/* NULL if there is none. */
PtLogElement *pt_log_run_find_element (const PtLogRun *run, const char *name);

/* There is a record about it, so it is active. */
void pt_log_element_touch (PtLogElement *element, double time_s);
void pt_log_thread_touch (PtLogRun *run, PtLogThread *thread, double time_s);

/* A buffer has passed @pad. */
void pt_log_pad_add_buffer (PtLogPad *pad, PtLogCounterKind kind, double time_s, double bytes);
/* The element has dropped @total buffers since it started. */
void pt_log_element_set_dropped (PtLogElement *element, double time_s, double total);
