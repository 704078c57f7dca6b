/* The timeline's pool, whose first chunks are the input, on its way into a trace. */
#include "collectors/timeline/timeline.h"
#include "export/perfetto.h"

#include <string.h>
#include <unistd.h>

#define CHUNKS 4

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static gboolean
describe (PtCollector *collector, guint32 serial, PtBlockName *name)
{
  *name = (PtBlockName){ serial, serial >> 8, "block" };
  return serial % 2;
}

static void
on_moment (const PtMoment *moment, gpointer perfetto)
{
  pt_perfetto_add_moment (perfetto, moment, moment->time_ns % 3 != 0);
}

static void
on_slow_call (const PtSlowCall *call, gpointer perfetto)
{
  pt_perfetto_add_open_calls (perfetto);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static PtTimelinePool pool;
  g_autoptr (PtPerfetto) perfetto = pt_perfetto_new ();
  PtTimeline *timeline = pt_timeline_new (getpid (), pt_pool_new (&pool), describe, NULL);
  PtTimelineSink sink = { on_moment, on_slow_call, 1000, 1, perfetto };

  memset (pool.chunks, 0, CHUNKS * sizeof *pool.chunks);
  for (size_t i = 0, share = size / CHUNKS; i < CHUNKS; i++)
    memcpy (&pool.chunks[i], data + i * share, MIN (share, sizeof *pool.chunks));
  pool.taken[0] = (1U << CHUNKS) - 1;
  pt_perfetto_open (perfetto, "/dev/null", G_MAXUINT64, NULL);
  pt_timeline_read (timeline, &sink);
  pt_timeline_read (timeline, &sink);
  pt_timeline_block_at (timeline, pool.chunks[0].tid, pool.chunks[0].events[1].time_low);
  pt_timeline_free (timeline);
  return 0;
}
