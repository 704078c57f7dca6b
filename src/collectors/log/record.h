/* One tracer record in a line of GStreamer's debug output:
 *
 *   0:00:04.250113870  4312  0x55aa10c2e400 TRACE  GST_TRACER :0:: NAME, KEY=(TYPE)VALUE, ...;
 */
#pragma once

#include <glib.h>

#define PT_LOG_MAX_FIELDS 24

typedef struct {
  double time_s; /* since that process initialised GStreamer */
  int pid;
  guint64 thread;
  gboolean thread_is_tid; /* from GStreamer 1.28; before, it is an address */
  const char *name;

  /*< private >*/
  char *unsplit; /* the fields, until one is asked for */
  guint n_fields;
  struct {
    const char *key;
    const char *value;
  } fields[PT_LOG_MAX_FIELDS];
} PtLogRecord;

/* FALSE for any other line, and for one that was cut. Colour codes and whatever precedes the time
 * are passed over. @record borrows from @scratch. */
gboolean pt_log_record_parse (PtLogRecord *record, const char *line, gsize length,
                              GString *scratch);

/* NULL or unknown if the field is missing or malformed. Numbers are never negative. */
const char *pt_log_record_text (PtLogRecord *record, const char *key);
double pt_log_record_number (PtLogRecord *record, const char *key);
/* Of a field spelled as H:MM:SS.NNNNNNNNN, or as nanoseconds. */
double pt_log_record_ms (PtLogRecord *record, const char *key);

/* Makes @inner the structure in the field @key of @record, which it borrows from. */
gboolean pt_log_record_open (PtLogRecord *record, const char *key, PtLogRecord *inner);
