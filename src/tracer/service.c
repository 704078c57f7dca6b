#include "tracer/service.h"

#include "feed/clock.h"
#include "feed/futex.h"
#include "tracer/inspector.h"
#include "tracer/pads.h"
#include "tracer/timeline/timeline.h"

enum {
  TICK_MS = 500,
  FIRST_INSPECTION_MS = 150, /* a monitor's baseline should have levels, counters and workers */
};

static int held;

void
pt_service_hold (gboolean hold)
{
  pt_store (held, hold);
  if (pt_feed) {
    pt_add (pt_feed->header.doorbell, 1);
    pt_futex_wake (&pt_feed->header.doorbell);
  }
}

void
pt_service_forget (void)
{
  held = FALSE;
  pt_inspector_forget ();
}

static void
set_measuring (gboolean measure)
{
  static guint32 spells;
  PtFeedPulse *pulse = &pt_feed->header.pulse;
  guint64 now = pt_clock_ns (CLOCK_MONOTONIC);

  pt_write_begin (&pulse->sequence);
  pulse->tick_ns = now;
  pulse->measuring = measure;
  if (measure && !pt_measuring)
    pulse->measuring_since_ns = now;
  pt_write_end (&pulse->sequence);
  if (measure != (pt_measuring != 0))
    pt_publish (pt_measuring, measure ? ++spells : 0);

  /* Also when nothing changed: elements replace their functions while they run. */
  pt_pads_sweep ();
}

static void *
serve (void *data)
{
  PtFeedHeader *header = &pt_feed->header;

  for (;;) {
    guint32 doorbell = pt_acquire (header->doorbell);
    gboolean watched = !pt_load (held) && pt_tracer_is_watched ();

    set_measuring (watched || pt_tracer_mode == PT_TRACER_PLUGIN);
    pt_timeline_tick (watched);
    pt_inspector_keep (watched, FIRST_INSPECTION_MS);
    if (watched && pt_load (header->answered) != doorbell) {
      pt_publish (header->answered, doorbell);
      pt_futex_wake (&header->answered);
    }
    pt_futex_wait (&header->doorbell, doorbell, watched ? TICK_MS : -1);
  }
  return NULL;
}

gboolean
pt_service_start (void)
{
  /* Before any element exists, so that none is missed while the thread starts. */
  if (pt_tracer_mode == PT_TRACER_PLUGIN)
    set_measuring (TRUE);
  pt_timeline_tick (FALSE);
  return pt_tracer_spawn (PT_SERVICE_THREAD, serve, NULL);
}
