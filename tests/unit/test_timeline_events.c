/* The way from the tracer's pool to a trace, with events of known times. */
#include "cli/tracing.h"
#include "support/perfetto.h"
#include "support/recordings.h"

#include <unistd.h>

#define MS G_GUINT64_CONSTANT (1000000)
#define TID 77

enum {
  SOURCE = 1,
  FILTER,
  QUEUE,
  SINK
};

typedef struct {
  PtTimelinePool *pool;
  PtTimeline *timeline;
  PtTracing *tracing;
  guint32 sequence;
  GString *slow;
} Rig;

static gboolean
describe (PtCollector *collector, guint32 serial, PtBlockName *name)
{
  static const PtBlockName names[] = { { SOURCE, PT_ROLE_SOURCE, "src" },
                                       { FILTER, 0, "filter" },
                                       { QUEUE, PT_ROLE_QUEUE, "q" },
                                       { SINK, PT_ROLE_SINK | PT_ROLE_PACER, "sink" } };

  if (serial - 1 >= G_N_ELEMENTS (names))
    return FALSE;
  *name = names[serial - 1];
  return TRUE;
}

static void
on_moment (const PtMoment *moment, gpointer rig)
{
  pt_tracing_add_moment (((Rig *) rig)->tracing, moment);
}

static void
on_slow_call (const PtSlowCall *call, gpointer data)
{
  Rig *rig = data;

  g_string_append_printf (rig->slow, "%s %d;", call->name, (int) (call->own_ns / MS));
  pt_tracing_add_slow_call (rig->tracing, call);
}

static void
read_pool (Rig *rig)
{
  pt_timeline_read (rig->timeline, &(PtTimelineSink){ on_moment, on_slow_call, 20 * MS, 1, rig });
}

static Rig
set_up (gboolean selective)
{
  pt_trace_require ();

  Rig rig = { .pool = g_new0 (PtTimelinePool, 1), .slow = g_string_new (NULL) };

  rig.timeline = pt_timeline_new (getpid (), pt_pool_new (rig.pool), describe, NULL);
  rig.tracing = pt_tracing_new (pt_scratch_path ("trace"), selective, 1, NULL);
  return rig;
}

static PtTrace *
finish (Rig *rig)
{
  g_autofree char *line = pt_tracing_finish (rig->tracing, NULL);

  assert_contains (line, "Wrote");
  pt_tracing_free (rig->tracing);
  pt_timeline_free (rig->timeline);
  g_free (rig->pool);
  g_string_free (rig->slow, TRUE);
  return pt_trace_read (pt_scratch_path ("trace"));
}

/* Each event gets a chunk, and later ones get lower places. */
static void
add (Rig *rig, guint64 ms, PtTimelineKind kind, guint depth, guint32 block, guint32 flags)
{
  guint place = PT_TIMELINE_CHUNKS - 1 - rig->sequence;

  rig->pool->chunks[place] =
      (PtTimelineChunk){ .state = 1 | PT_TIMELINE_SEALED | flags,
                         .thread = 1,
                         .tid = TID,
                         .sequence = rig->sequence++,
                         .time_high = ms * MS >> 32,
                         .events = { { ms * MS, block, 0, 1, kind, depth } } };
  rig->pool->taken[place / 32] |= 1U << place % 32;
}

/* The filter works for @work_ms, then @next waits for @wait_ms. */
static void
add_frame (Rig *rig, guint64 ms, guint work_ms, guint32 next, guint wait_ms)
{
  add (rig, ms, PT_TIMELINE_BEGIN, 0, FILTER, 0);
  add (rig, ms + work_ms, PT_TIMELINE_BEGIN, 1, next, 0);
  add (rig, ms + work_ms + wait_ms, PT_TIMELINE_END, 1, 0, 0);
  add (rig, ms + work_ms + wait_ms, PT_TIMELINE_END, 0, 0, 0);
}

static void
a_thread_is_placed_at_each_time (void **state)
{
  Rig rig = set_up (FALSE);
  const PtBlockId expected[] = { PT_NO_BLOCK, SOURCE,      FILTER, QUEUE,
                                 SOURCE,      PT_NO_BLOCK, SINK,   PT_NO_BLOCK };

  add (&rig, 10, PT_TIMELINE_WORKS_FOR, 0, SOURCE, 0);
  add_frame (&rig, 20, 10, QUEUE, 10);
  add (&rig, 50, PT_TIMELINE_BEGIN, 0, FILTER, PT_TIMELINE_CUT);
  /* After the gap, what encloses a call is not known. */
  add (&rig, 60, PT_TIMELINE_BEGIN, 1, SINK, 0);
  add (&rig, 70, PT_TIMELINE_END, 1, 0, 0);
  read_pool (&rig);
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    assert_int_equal (pt_timeline_block_at (rig.timeline, TID, (10 * i + 5) * MS), expected[i]);
  assert_int_equal (rig.pool->taken[G_N_ELEMENTS (rig.pool->taken) - 1], 0);

  g_autoptr (PtTrace) trace = finish (&rig);

  assert_contains (trace->instants->str, "dropped");
  PT_EACH (PtTraceSlice, slice, trace->slices)
    assert_int_not_equal (slice->end_ns, 0);
}

static void
only_the_seconds_around_a_slow_call_are_written (void **state)
{
  Rig rig = set_up (TRUE);

  /* A minute of frames, which a sink paces. */
  for (guint64 ms = 100; ms <= 60000; ms += 100) {
    add_frame (&rig, ms, ms == 30000 ? 50 : 1, ms % 1000 ? SINK : QUEUE, ms == 30000 ? 40 : 95);
    read_pool (&rig);
  }
  assert_string_equal (rig.slow->str, "filter 50;");

  g_autoptr (PtTrace) trace = finish (&rig);

  assert_int_equal (pt_trace_count (trace, "filter"), 41);
  PT_EACH (PtTraceSlice, slice, trace->slices) {
    assert_between ((double) slice->begin_ns / MS, 27000, 31100);
    assert_int_not_equal (slice->end_ns, 0);
  }
  assert_string_equal (trace->instants->str, "slow call: filter took 50.0ms\n");
}

static void
a_garbled_pool_gives_a_sound_trace (void **state)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);
  Rig rig = set_up (FALSE);

  for (guint round = 0; round < 200; round++) {
    PtTimelineChunk *chunk = &rig.pool->chunks[PT_TIMELINE_CHUNKS - 1 - rig.sequence];

    add (&rig, round, PT_TIMELINE_BEGIN, 0, FILTER, round % 7 ? 0 : PT_TIMELINE_CUT);
    chunk->state |= g_rand_int_range (rand, 0, 400);
    for (guint i = 1; i < PT_TIMELINE_CHUNK_EVENTS; i++)
      chunk->events[i] = (PtTimelineEvent){ g_rand_int (rand),
                                            g_rand_int_range (rand, 0, 6),
                                            g_rand_int (rand),
                                            g_rand_int_range (rand, 0, 300) % 260,
                                            g_rand_int_range (rand, 0, PT_TIMELINE_EXIT),
                                            g_rand_int_range (rand, 0, 300) };
    read_pool (&rig);
  }

  g_autoptr (PtTrace) trace = finish (&rig);

  assert_true (pt_trace_count (trace, "filter") >= 200);
}

int
main (void)
{
  const struct CMUnitTest tests[] = {
    cmocka_unit_test (a_thread_is_placed_at_each_time),
    cmocka_unit_test (only_the_seconds_around_a_slow_call_are_written),
    cmocka_unit_test (a_garbled_pool_gives_a_sound_trace),
  };

  return cmocka_run_group_tests (tests, NULL, NULL);
}
