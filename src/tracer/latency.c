#include "tracer/latency.h"

#include "tracer/registry.h"
#include "tracer/sharing.h"

enum {
  RING = 256,
  REORDER = 32, /* how far back a codec may reach from the newest mark that it sent on */
  HEARTBEAT_NS = 250000000, /* a crowded trail still takes a mark this often */
};

/* From weakest to strongest. */
typedef enum {
  MATCH_NONE,
  MATCH_ORDER,
  MATCH_EARLIER,
  MATCH_MEMORY,
  MATCH_TIME,
  MATCH_IDENTITY,
} Strength;

typedef struct {
  Strength strength;
  PtPad *inlet;
  PtMark *mark;
  guint32 position;
} Match;

/* The buffer that is being sent on. */
typedef struct {
  PtMark mark;
  gint64 reach_ns; /* it may be made of inputs up to this running time */
  gboolean discont;
} Output;

void
pt_trail_init (PtTrail *trail)
{
  if (!trail->marks)
    trail->marks = pt_map_sparse (RING * sizeof (PtMark), -1);
}

void
pt_trail_restart (PtTrail *trail, gboolean flush)
{
  trail->segment_spell = 0;
  if (flush) {
    trail->reuse_newest = FALSE;
    pt_store (trail->floor, trail->head);
    pt_store (trail->cursor, trail->head);
  }
}

gint64
pt_trail_running_time (PtTrail *trail, GstPad *pad, GstBuffer *buffer)
{
  guint64 stamp =
      GST_BUFFER_PTS_IS_VALID (buffer) ? GST_BUFFER_PTS (buffer) : GST_BUFFER_DTS (buffer);
  guint64 running_ns;

  if (stamp > G_MAXINT64)
    return PT_NO_RUNNING_TIME;
  if (G_UNLIKELY (trail->segment_spell != pt_load (pt_measuring))) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

    trail->segment_spell = pt_load (pt_measuring);
    trail->segment.format = GST_FORMAT_UNDEFINED;
    if (event)
      gst_event_copy_segment (event, &trail->segment);
  }
  /* Muxers stamp their bytes with running times. */
  if (trail->segment.format != GST_FORMAT_TIME)
    return (gint64) stamp;
  if (trail->segment.rate < 0 && !GST_CLOCK_TIME_IS_VALID (trail->segment.stop))
    return PT_NO_RUNNING_TIME;

  int sign =
      gst_segment_to_running_time_full (&trail->segment, GST_FORMAT_TIME, stamp, &running_ns);

  return sign == 0 || running_ns > G_MAXINT64 ? PT_NO_RUNNING_TIME : sign * (gint64) running_ns;
}

static guint32
mix (gconstpointer address, guint64 a, guint64 b)
{
  const guint64 odd = G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return (guint32) (((((guintptr) address * odd) ^ a) * odd + b) * odd >> 32);
}

/* An address alone will not do: the next buffer often gets it. */
static guint32
identity_of (GstBuffer *buffer)
{
  return mix (buffer, GST_BUFFER_PTS (buffer), GST_BUFFER_OFFSET (buffer));
}

/* The last memory, since muxers and payloaders put headers first. */
static guint32
memory_of (GstBuffer *buffer)
{
  guint count = gst_buffer_n_memory (buffer);
  const GstMemory *memory = count ? gst_buffer_peek_memory (buffer, count - 1) : NULL;

  return memory ? mix (memory, memory->size, memory->maxsize) | 1 : 0;
}

static PtMark *
mark_at (const PtTrail *trail, guint32 position)
{
  guint32 index = position % RING;

  return index < G_N_ELEMENTS (trail->first) ? (PtMark *) &trail->first[index]
                                             : &trail->marks[index];
}

static gboolean
is_before (guint32 a, guint32 b)
{
  return (gint32) (a - b) < 0;
}

static Strength
compare (const PtMark *mark, const Output *output, gboolean in_order)
{
  if (mark->identity == output->mark.identity)
    return MATCH_IDENTITY;
  /* A queue sends on what it got, but may copy a buffer in order to flag it after a drop. */
  if (in_order && !output->discont)
    return MATCH_NONE;
  if (mark->running_ns != PT_NO_RUNNING_TIME && mark->running_ns == output->mark.running_ns)
    return MATCH_TIME;
  if (mark->memory && mark->memory == output->mark.memory && !pt_load (mark->counted))
    return MATCH_MEMORY;
  if (!in_order && mark->running_ns != PT_NO_RUNNING_TIME && mark->running_ns <= output->reach_ns)
    return MATCH_EARLIER;
  return MATCH_NONE;
}

/* Between two marks that match equally, whether the later one, @mark, is the better. */
static gboolean
is_better (const PtMark *mark, const Match *best)
{
  if (best->strength == MATCH_EARLIER)
    return mark->running_ns >= best->mark->running_ns;
  return best->strength == MATCH_MEMORY || pt_load (best->mark->counted);
}

static Match
search (PtPad *inlet, const Output *output, gboolean in_order)
{
  const PtTrail *trail = &inlet->trail;
  guint32 head = pt_acquire (trail->head), floor = pt_load (trail->floor);
  guint32 position = pt_load (trail->cursor) - (in_order ? 0 : REORDER);
  Match best = { MATCH_NONE, inlet, NULL, 0 };

  if (is_before (position, floor))
    position = floor;
  /* The oldest marks may be overwritten at any moment. */
  if (head - position > RING - 8)
    position = head - MIN (head - floor, RING - 8);
  for (; position != head; position++) {
    PtMark *mark = mark_at (trail, position);
    Strength strength = compare (mark, output, in_order);

    if (strength > best.strength ||
        (strength && strength == best.strength && is_better (mark, &best)))
      best = (Match){ strength, inlet, mark, position };
    if (strength == MATCH_IDENTITY && !pt_load (mark->counted))
      break;
  }

  /* It is the latest earlier input only if none without a mark came after it. */
  if (best.strength == MATCH_EARLIER) {
    guint32 next = best.position + 1;
    guint32 next_call = next != head ? mark_at (trail, next)->call : pt_load (inlet->calls) + 1;

    if (next_call != best.mark->call + 1)
      best.strength = MATCH_NONE;
  }
  return best;
}

static Match
match_open_call (PtPad *inlet, Strength strength)
{
  return (Match){ strength, inlet, inlet->trail.open, inlet->trail.head - 1 };
}

/* Counts the latency of a mark, for the first output made of it, and hands on its origin. */
static void
take (const Match *match, const PtPad *outer, Output *output)
{
  PtTrail *trail = &match->inlet->trail;
  PtMark *mark = match->mark;
  gboolean estimate = match->strength < MATCH_TIME;
  guint64 now = output->mark.arrival_ns;

  if (match->strength == MATCH_NONE || mark->arrival_ns > now)
    return;
  if (!pt_load (mark->counted))
    pt_feed_durations_add (&match->inlet->inlet->latency, now - mark->arrival_ns, estimate);
  pt_store (mark->counted, TRUE);
  if (mark->origin_ns && (!output->mark.origin_ns || mark->origin_ns < output->mark.origin_ns)) {
    output->mark.origin_ns = mark->origin_ns;
    output->mark.origin_is_estimate = mark->origin_is_estimate || estimate;
    output->mark.frame = mark->frame;
  }

  guint32 end = match->position + 1;

  if (match->inlet == outer) {
    /* A depayloader has used up all the packets of this frame, not just the first. */
    for (; match->strength == MATCH_TIME && end != trail->head &&
           mark_at (trail, end)->running_ns == mark->running_ns;
         end++)
      pt_store (mark_at (trail, end)->counted, TRUE);
    if (mark == trail->open && match->strength != MATCH_EARLIER)
      trail->reuse_newest = trail->reuse_newest || pt_load (trail->cursor) == match->position;
  }
  if (is_before (pt_load (trail->cursor), end))
    pt_store (trail->cursor, end);
}

static gboolean
is_pushed_to (const PtPad *inlet)
{
  return pt_load (inlet->calls) != 0 && !pt_load (inlet->inlet->flow.pulled);
}

static gboolean
has_several_inputs (const PtBlock *block)
{
  const PtPad *first = pt_acquire (block->inlets);

  return first && pt_load (first->next_inlet);
}

#define EACH_INLET(inlet, owner)                                                                   \
  for (PtPad * (inlet) = pt_acquire ((owner)->inlets); (inlet);                                    \
       (inlet) = pt_acquire ((inlet)->next_inlet))

static void
leave_queue (PtPad *outlet, const PtBlock *block, Output *output)
{
  PtPad *fed_by = pt_load (outlet->fed_by);

  if (fed_by && pt_load (fed_by->block) == block) {
    Match match = search (fed_by, output, TRUE);

    take (&match, NULL, output);
    return;
  }
  EACH_INLET (inlet, block) {
    Match match = search (inlet, output, TRUE);

    if (match.strength == MATCH_IDENTITY || !has_several_inputs (block)) {
      pt_store (outlet->fed_by, inlet);
      take (&match, NULL, output);
      return;
    }
  }
}

/* Returns FALSE if nothing is pushed into @block, so that its buffers begin there. */
static gboolean
leave_block (const PtBlock *block, PtPad *outer, Output *output)
{
  PtPad *caller =
      outer && outer->inlet && outer->block == block && outer->trail.open ? outer : NULL;
  gboolean has_input = FALSE, found = FALSE;

  if (caller && !caller->internal && caller->trail.open->identity == output->mark.identity) {
    Match match = match_open_call (caller, MATCH_IDENTITY);

    take (&match, caller, output);
    return TRUE;
  }
  EACH_INLET (inlet, block) {
    if (!is_pushed_to (inlet))
      continue;

    Match match = search (inlet, output, FALSE);

    /* An input that was sent on already says nothing of this output, if others may. */
    if (match.strength == MATCH_EARLIER && pt_load (match.mark->counted) &&
        block->flags & PT_FEED_MIXER && has_several_inputs (block))
      match.strength = MATCH_NONE;
    has_input = TRUE;
    found = found || match.strength != MATCH_NONE;
    take (&match, caller, output);
  }
  if (!found && caller && !caller->internal &&
      (output->mark.running_ns == PT_NO_RUNNING_TIME ||
       caller->trail.open->running_ns == PT_NO_RUNNING_TIME)) {
    Match match = match_open_call (caller, MATCH_ORDER);

    take (&match, caller, output);
  }
  return has_input;
}

static void
leave (PtPad *outlet, PtPad *outer, GstBuffer *buffer, Output *output)
{
  static guint32 frames;
  const PtBlock *block = pt_load (outlet->block);
  const PtPad *twin = pt_load (outlet->twin);

  if (!block)
    return;
  if (block->traits & PT_IS_BLENDER && output->reach_ns != PT_NO_RUNNING_TIME &&
      GST_BUFFER_DURATION (buffer) - 1 < (guint64) G_MAXINT64 - (guint64) MAX (output->reach_ns, 0))
    output->reach_ns += (gint64) GST_BUFFER_DURATION (buffer) - 1;

  if (twin) {
    /* A ghost pad hands its buffer through, on the way out of its bin or into it. */
    const PtMark *through = outer == twin ? twin->trail.open : NULL;

    if (!outlet->internal)
      leave_block (block, NULL, output);
    output->mark.origin_ns = through ? through->origin_ns : 0;
    output->mark.origin_is_estimate = through && through->origin_is_estimate;
    output->mark.frame = through ? through->frame : 0;
  } else if (block->flags & PT_FEED_QUEUE) {
    leave_queue (outlet, block, output);
  } else if (!leave_block (block, outer, output)) {
    output->mark.origin_ns = output->mark.arrival_ns;
    output->mark.frame = pt_add (frames, 1) % ((1u << 29) - 1) + 1;
  }
}

/* As the ring fills with buffers that have not left, ever fewer get a mark. */
static gboolean
has_room (const PtPad *pad, guint64 now)
{
  const PtTrail *trail = &pad->trail;
  guint32 waiting = MIN (trail->head - pt_load (trail->cursor), RING);

  if (!trail->marks || waiting < RING / 2)
    return trail->marks != NULL;

  guint32 one_in = 1u << (waiting - RING / 2) / 12;

  return mix (NULL, pad->calls, 0) % one_in == 0 ||
         now - mark_at (trail, trail->head - 1)->arrival_ns > HEARTBEAT_NS;
}

guint32
pt_latency_follow (PtPad *pad, PtPad *outer, GstBuffer *buffer, gint64 running_ns, guint64 now)
{
  PtTrail *trail = &pad->trail;
  PtPad *outlet = pt_load (pad->peer);
  const PtBlock *block = pt_load (pad->block);
  Output output = { .mark = { .running_ns = running_ns,
                              .arrival_ns = now,
                              .identity = identity_of (buffer),
                              .memory = memory_of (buffer),
                              .call = pad->calls },
                    .reach_ns = running_ns,
                    .discont = GST_BUFFER_IS_DISCONT (buffer) };

  if (outlet)
    leave (outlet, outer, buffer, &output);
  if (output.mark.origin_ns && !pad->internal)
    pt_feed_durations_add (&pad->inlet->end_to_end, now - output.mark.origin_ns,
                           output.mark.origin_is_estimate);

  if (!block || block->flags & PT_FEED_SINK || pad->internal || !has_room (pad, now)) {
    trail->open = &trail->unlisted;
    *trail->open = output.mark;
  } else {
    guint32 position = trail->head - (trail->reuse_newest ? 1 : 0);

    if (trail->reuse_newest)
      pt_store (trail->cursor, position);
    trail->reuse_newest = FALSE;
    trail->open = mark_at (trail, position);
    *trail->open = output.mark;
    pt_publish (trail->head, position + 1);
  }
  return output.mark.frame;
}

gboolean
pt_latency_is_awaited (const PtPad *outlet, GstBuffer *buffer)
{
  const PtPad *inlet = pt_load (outlet->fed_by);

  if (!inlet)
    return FALSE;

  guint32 cursor = pt_load (inlet->trail.cursor);

  return cursor != pt_acquire (inlet->trail.head) &&
         mark_at (&inlet->trail, cursor)->identity == identity_of (buffer);
}
