#include "cli/tracing.h"

#include "export/filename.h"
#include "export/perfetto.h"
#include "model/format.h"
#include "model/text.h"

#define SECOND_NS G_GUINT64_CONSTANT (1000000000)
/* Perfetto's viewer loads little more than the first. The second may grow with nobody watching. */
#define MAX_BYTES 1000000000
#define MAX_SELECTIVE_BYTES 100000000
/* What a selective trace keeps around its moment: this long, or this many moments, each way. */
#define BEFORE_NS (3 * SECOND_NS)
#define AFTER_NS SECOND_NS
#define MAX_HELD (1U << 18)
/* A stall is found this many snapshots after it began, at most. */
#define STALL_INTERVALS 3

typedef struct {
  PtSnapshot *snapshot;
  guint64 end_ns;
  guint n_events;
} HeldSnapshot;

typedef struct {
  PtSlowCall slowest;
  guint count;
} SlowBlock;

struct PtTracing {
  PtPerfetto *perfetto;
  char *path;
  gboolean opened;
  GError *failure;
  guint64 dropped;

  /* A selective trace delays everything in these. What leaves them by age is not written. */
  gboolean selective;
  guint64 hold_ns;
  PtMoment *held; /* a ring that grows */
  guint held_size, held_first, n_held;
  GArray *held_snapshots;
  guint64 wanted_until_ns;
  guint wanted_moments;
  gboolean wants_snapshot;
  gboolean stalled;
  gboolean path_told;
  guint n_events; /* that the latest snapshot had before this added what the file has already */
  guint64 slow_calls, stalls;
  GArray *slow_blocks; /* SlowBlock, since the last snapshot */
};

/* Not before there is something to write, so that a run which fails spares the user's file. */
static void
open_file (PtTracing *self)
{
  if (self->opened)
    return;
  self->opened = TRUE;
  if (!self->path)
    self->path =
        pt_filename_create_dated (self->selective ? "slow" : "trace", ".pftrace", &self->failure);
  if (self->path)
    pt_perfetto_open (self->perfetto, self->path, self->selective ? MAX_SELECTIVE_BYTES : MAX_BYTES,
                      &self->failure);
}

static void
clear_held_snapshot (gpointer held)
{
  pt_snapshot_unref (((HeldSnapshot *) held)->snapshot);
}

PtTracing *
pt_tracing_new (const char *path, gboolean selective, double interval_s, GError **error)
{
  if (!pt_perfetto_check (error) ||
      !pt_filename_check_writable (path ? path : "pipetop-trace", error))
    return NULL;

  PtTracing *self = g_new0 (PtTracing, 1);

  self->perfetto = pt_perfetto_new ();
  self->path = g_strdup (path);
  self->selective = selective;
  self->n_events = G_MAXUINT;
  self->hold_ns = BEFORE_NS + (guint64) (STALL_INTERVALS * interval_s * SECOND_NS);
  self->held_snapshots = g_array_new (FALSE, FALSE, sizeof (HeldSnapshot));
  g_array_set_clear_func (self->held_snapshots, clear_held_snapshot);
  self->slow_blocks = g_array_new (FALSE, FALSE, sizeof (SlowBlock));
  return self;
}

void
pt_tracing_free (PtTracing *self)
{
  pt_perfetto_free (self->perfetto);
  g_free (self->path);
  g_clear_error (&self->failure);
  g_free (self->held);
  g_array_unref (self->held_snapshots);
  g_array_unref (self->slow_blocks);
  g_free (self);
}

static void
release_oldest (PtTracing *self, gboolean wanted)
{
  pt_perfetto_add_moment (self->perfetto, &self->held[self->held_first], wanted);
  self->held_first = (self->held_first + 1) & (self->held_size - 1);
  self->n_held--;
}

static void
hold (PtTracing *self, const PtMoment *moment)
{
  while (
      self->n_held == MAX_HELD ||
      (self->n_held > 0 && self->held[self->held_first].time_ns + self->hold_ns < moment->time_ns))
    release_oldest (self, FALSE);
  if (self->n_held == self->held_size) {
    guint old_size = self->held_size;

    self->held_size = MAX (2 * old_size, 1024);
    self->held = g_renew (PtMoment, self->held, self->held_size);
    for (guint i = 0; i < self->held_first; i++)
      self->held[old_size + i] = self->held[i];
  }
  self->held[(self->held_first + self->n_held++) & (self->held_size - 1)] = *moment;
}

void
pt_tracing_add_moment (PtTracing *self, const PtMoment *moment)
{
  if (!self->selective) {
    open_file (self);
    pt_perfetto_add_moment (self->perfetto, moment, TRUE);
  } else if (moment->time_ns <= self->wanted_until_ns && self->wanted_moments > 0) {
    self->wanted_moments--;
    pt_perfetto_add_moment (self->perfetto, moment, TRUE);
  } else {
    hold (self, moment);
  }
}

/* Writes what is held, from @from_ns on, and makes what follows @time_ns wanted. */
static void
catch_moment (PtTracing *self, guint64 from_ns, guint64 time_ns)
{
  open_file (self);
  while (self->n_held > 0)
    release_oldest (self, self->held[self->held_first].time_ns >= from_ns);
  pt_perfetto_add_open_calls (self->perfetto);
  PT_EACH (HeldSnapshot, held, self->held_snapshots) {
    if (held->end_ns >= from_ns)
      pt_perfetto_add_snapshot (self->perfetto, held->snapshot, held->end_ns, held->n_events);
  }
  g_array_set_size (self->held_snapshots, 0);
  self->wanted_until_ns = MAX (self->wanted_until_ns, time_ns + AFTER_NS);
  self->wanted_moments = MAX_HELD;
  self->wants_snapshot = TRUE;
}

static char *
describe_slow_call (const PtSlowCall *call)
{
  return g_strdup_printf ("slow call: %s took %s", call->name,
                          pt_format (PT_UNIT_NS, (double) call->own_ns).text);
}

void
pt_tracing_add_slow_call (PtTracing *self, const PtSlowCall *call)
{
  g_autofree char *text = describe_slow_call (call);
  guint64 begin_ns = call->end_ns - call->own_ns;

  self->slow_calls++;
  catch_moment (self, begin_ns - MIN (begin_ns, BEFORE_NS), call->end_ns);
  pt_perfetto_add_instant (self->perfetto, call->pid, call->end_ns, text);
  PT_EACH (SlowBlock, block, self->slow_blocks) {
    if (block->slowest.block == call->block) {
      block->count++;
      if (call->own_ns > block->slowest.own_ns)
        block->slowest = *call;
      return;
    }
  }
  g_array_append_vals (self->slow_blocks, &(SlowBlock){ *call, 1 }, 1);
}

void
pt_tracing_annotate (PtTracing *self, PtSnapshot *snapshot)
{
  self->n_events = snapshot->events->len;
  PT_EACH (SlowBlock, block, self->slow_blocks) {
    g_autofree char *slowest = describe_slow_call (&block->slowest);
    g_autofree char *all = g_strdup_printf ("%s, the slowest of %u", slowest, block->count);

    pt_snapshot_add_event (snapshot, block->slowest.block, block->count > 1 ? all : slowest);
  }
  g_array_set_size (self->slow_blocks, 0);
  if (self->opened && !self->path_told) {
    g_autofree char *where = g_strconcat ("slow calls and stalls are traced in ", self->path, NULL);

    pt_snapshot_add_event (snapshot, PT_NO_BLOCK, self->failure ? self->failure->message : where);
    self->path_told = TRUE;
  }
}

static gboolean
has_stall (const PtSnapshot *snapshot)
{
  PT_EACH (PtFinding, finding, snapshot->findings) {
    if (finding->kind == PT_FINDING_STALL)
      return TRUE;
  }
  return FALSE;
}

void
pt_tracing_add_snapshot (PtTracing *self, const PtSnapshot *snapshot, guint64 end_ns)
{
  gboolean was_stalled = self->stalled;

  self->stalled = has_stall (snapshot);
  if (self->selective && self->stalled && !was_stalled) {
    self->stalls++;
    catch_moment (self, 0, end_ns);
  }
  if (!self->selective || self->wants_snapshot) {
    open_file (self);
    pt_perfetto_add_snapshot (self->perfetto, snapshot, end_ns, self->n_events);
    self->wants_snapshot = end_ns < self->wanted_until_ns;
  } else {
    g_array_append_vals (self->held_snapshots,
                         &(HeldSnapshot){ pt_snapshot_ref (snapshot), end_ns, self->n_events }, 1);
    while (g_array_index (self->held_snapshots, HeldSnapshot, 0).end_ns + self->hold_ns < end_ns)
      g_array_remove_index (self->held_snapshots, 0);
  }
  if (!self->failure && !pt_perfetto_flush (self->perfetto, &self->failure))
    self->path_told = FALSE;
}

void
pt_tracing_add_dropped (PtTracing *self, guint64 events)
{
  self->dropped += events;
}

gboolean
pt_tracing_check (PtTracing *self, GError **error)
{
  if (self->failure)
    g_propagate_error (error, g_error_copy (self->failure));
  return !self->failure;
}

static void
append_count (GString *line, const char *lead, guint64 count, const char *noun)
{
  g_string_append_printf (line, "%s%" G_GUINT64_FORMAT " %s%s", lead, count, noun,
                          count == 1 ? "" : "s");
}

char *
pt_tracing_finish (PtTracing *self, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);

  /* The ends of calls that are in the file may still be held. */
  while (self->n_held > 0)
    release_oldest (self, FALSE);
  if (!pt_tracing_check (self, error) || !pt_perfetto_flush (self->perfetto, error))
    return NULL;

  PtPerfettoTotals totals = pt_perfetto_totals (self->perfetto);

  if (!self->opened) {
    g_string_append_printf (line, "%s, so no trace was written",
                            self->selective ? "No slow call and no stall" : "Nothing was seen");
  } else {
    g_string_append_printf (line, "Wrote %s", self->path);
    append_count (line, ": ", totals.slices, "slice");
    append_count (line, ", ", totals.values, "counter value");
  }
  if (self->slow_calls > 0)
    append_count (line, ", ", self->slow_calls, "slow call");
  if (self->stalls > 0)
    append_count (line, ", ", self->stalls, "stall");
  if (self->dropped > 0)
    append_count (line, "; the tracer outran pipetop and dropped ", self->dropped, "event");
  if (totals.full)
    g_string_append_printf (line, "; it ends early, at its limit of %d MB",
                            (self->selective ? MAX_SELECTIVE_BYTES : MAX_BYTES) / 1000000);
  return pt_text_make_printable (line->str);
}
