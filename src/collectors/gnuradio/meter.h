/* Turns samples of an item counter into a rate.
 *
 * GNU Radio moves items in chunks of up to half a buffer, so at 32,000 items/s one second's count
 * is 28,672 or 32,768. While earlier samples fit the same steady rate, the meter spans them too.
 * A chunk may also last for several intervals; the rate then goes by the times between chunks. */
#pragma once

#include <glib.h>

#define PT_GR_METER_LENGTH 16

typedef struct {
  guint length;
  struct {
    double time_s;
    guint64 count;
  } at[PT_GR_METER_LENGTH]; /* newest first */
} PtGrSamples;

typedef struct {
  double per_s;       /* of the last interval, or unknown */
  gboolean estimated; /* per_s is more than 1% from that interval's own count */
  guint64 moved;      /* items known to have passed in that interval */

  /*< private >*/
  PtGrSamples intervals; /* the end of each */
  PtGrSamples chunks;    /* the ends of those that brought one chunk, while these are alike */
  gboolean has_gaps;     /* some interval between those brought none */
} PtGrMeter;

/* A zeroed meter is ready. Each interval ends with a call of one of these. */

/* The counter has run on since the last sample, in a buffer of @capacity items. */
void pt_gr_meter_advance (PtGrMeter *meter, double time_s, guint64 count, guint capacity);
/* The counter began at 0, @age_s ago; that may be unknown. */
void pt_gr_meter_restart (PtGrMeter *meter, double time_s, guint64 count, double age_s);
/* The counter may have been reset. The rate is unknown, and the next interval starts here. */
void pt_gr_meter_rebase (PtGrMeter *meter, double time_s, guint64 count);
/* Too little time has passed for a rate; the next interval includes this one. */
void pt_gr_meter_wait (PtGrMeter *meter);
/* The counter could not be read. */
void pt_gr_meter_skip (PtGrMeter *meter);

/* Whether @count is what the last sample held. */
gboolean pt_gr_meter_stands_at (const PtGrMeter *meter, guint64 count);
