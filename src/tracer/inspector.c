#include "tracer/inspector.h"

#include "feed/futex.h"
#include "tracer/attach/workers.h"
#include "tracer/describe.h"
#include "tracer/readings.h"
#include "tracer/threads.h"

#include <stdlib.h>

enum {
  THOROUGH_EVERY = PT_FEED_ROUNDS_PER_INTERVAL,
  PADS_EVERY = 16, /* thorough visits */
  STUCK_MS = 900,
  MAX_INSPECTORS = 8,
  PAUSE_WAIT_US = 100000,
};

static guint32 on_duty; /* a futex: the number of the one inspector that should work, or 0 */
static guint32 visits;  /* counts blocks visited, to show progress */
static guint32 rounds;  /* a futex */
static int working;     /* the number of the inspector that last began a round, until it ends it */
static guint32 alive;
static int paused; /* by how many callers of pt_inspector_pause() */

/* Caps and the end of the stream may have passed while the pads were not wrapped. */
static void
catch_up (GstElement *element)
{
  g_autoptr (GPtrArray) pads = pt_element_list_pads (element);

  for (guint i = 0; i < pads->len; i++) {
    GstPad *object = pads->pdata[i];
    PtPad *pad = pt_registry_find (object);
    g_autoptr (GstCaps) caps = pad && pad->inlet ? gst_pad_get_current_caps (object) : NULL;

    if (caps)
      pt_describe_caps (pad->inlet, caps);
    if (pad && pad->inlet)
      pt_store (pad->inlet->eos, GST_PAD_IS_EOS (object));
  }
}

static void
inspect_thoroughly (PtBlock *block, GstElement *element)
{
  PtInspection *inspection = &block->inspection;

  /* The hooks keep pads up to date, unless one was linked before it had an owner. */
  if (inspection->thorough_visits++ % PADS_EVERY == 0)
    pt_registry_track_element (element);
  else
    pt_registry_track_identity (element);
  if (inspection->measuring != pt_load (pt_measuring))
    catch_up (element);
  inspection->measuring = pt_load (pt_measuring);
  pt_registry_set_flags (block, PT_ROLES_BY_SETTING, pt_roles_of_settings (element, block->traits));
  inspection->polled = pt_readings_prepare (block, element);
}

static void
visit (PtBlock *block, gboolean thorough, PtFeedSerial refresh)
{
  PtInspection *inspection = &block->inspection;

  thorough = thorough || inspection->measuring != pt_load (pt_measuring);
  if (!thorough && !inspection->polled && refresh != block->serial)
    return;

  g_autoptr (GstElement) element = pt_registry_ref_element (block);

  if (!element || !g_atomic_int_compare_and_exchange (&inspection->busy, FALSE, TRUE))
    return;
  if (thorough)
    inspect_thoroughly (block, element);
  if (inspection->polled)
    pt_readings_take (block, element);

  /* Only once, and when asked: the less often an element's getters run, the safer. */
  if (refresh == block->serial || (!inspection->described && block->state >= GST_STATE_PAUSED)) {
    inspection->described = TRUE;
    pt_describe_properties (block->feed, element);
  }
  g_atomic_int_set (&inspection->busy, FALSE);
}

static gboolean
may_go_on (guint32 self)
{
  return pt_load (on_duty) == self && !pt_load (paused);
}

static void
do_round (guint32 self, guint number)
{
  PtFeedSerial refresh = __atomic_exchange_n (&pt_feed->header.refresh_block, 0, __ATOMIC_RELAXED);
  gboolean thorough = number % THOROUGH_EVERY == 0;

  for (guint slot = 0; slot < pt_registry_count_slots () && may_go_on (self); slot++) {
    visit (pt_registry_block_at (slot), thorough, refresh);
    pt_add (visits, 1);
  }
  if (thorough && pt_tracer_mode != PT_TRACER_LAUNCHED && may_go_on (self)) {
    pt_threads_drop_ended ();
    pt_workers_place ();
  }
}

static void *
inspect (void *data)
{
  guint32 self = GPOINTER_TO_UINT (data), dice = self;

  for (guint number = 0; pt_load (on_duty) == self; number++) {
    g_atomic_int_set (&working, (int) self);
    if (!g_atomic_int_get (&paused))
      do_round (self, number);
    g_atomic_int_compare_and_exchange (&working, (int) self, 0);
    pt_add (visits, 1);
    if (number == 0) {
      pt_add (rounds, 1);
      pt_futex_wake (&rounds);
    }

    /* Unevenly, so that it does not always see a steady stream at the same phase. */

    guint32 round_ms = pt_feed_round_ms (pt_load (pt_feed->header.interval_ms));

    pt_futex_wait (&on_duty, self, round_ms * 3 / 4 + pt_dice_roll (&dice, round_ms / 2));
  }
  pt_add (alive, (guint32) -1);
  return NULL;
}

void
pt_inspector_pause (void)
{
  g_atomic_int_inc (&paused);
  for (int waited_us = 0; g_atomic_int_get (&working) && waited_us < PAUSE_WAIT_US;
       waited_us += 500)
    g_usleep (500);
}

void
pt_inspector_resume (void)
{
  g_atomic_int_add (&paused, -1);
}

void
pt_inspector_keep (gboolean wanted, long wait_ms)
{
  static guint32 last_number, seen_visits;
  static gint64 progress_us;
  gint64 now_us = g_get_monotonic_time ();

  if (!wanted) {
    pt_store (on_duty, 0);
    pt_futex_wake (&on_duty);
    return;
  }
  if (seen_visits != pt_load (visits)) {
    seen_visits = pt_load (visits);
    progress_us = now_us;
  }
  if ((pt_load (on_duty) && now_us - progress_us < STUCK_MS * 1000) ||
      pt_load (alive) >= MAX_INSPECTORS)
    return;
  if (last_number == 0)
    atexit (pt_inspector_pause);

  guint32 rounds_before = pt_load (rounds);

  progress_us = now_us;
  pt_store (on_duty, ++last_number);
  pt_add (alive, 1);
  if (pt_tracer_spawn (PT_INSPECTOR_THREAD, inspect, GUINT_TO_POINTER (last_number)))
    pt_futex_wait (&rounds, rounds_before, wait_ms);
  else
    pt_add (alive, (guint32) -1);
}

void
pt_inspector_forget (void)
{
  on_duty = alive = 0;
  working = paused = 0;
}
