#include "tracer/calls.h"

#include "feed/clock.h"
#include "tracer/describe.h"
#include "tracer/registry.h"
#include "tracer/threads.h"
#include "tracer/timeline/timeline.h"

#define ALWAYS_INLINE static inline __attribute__ ((always_inline))

/* The state that a call returns to. It lives on the caller's stack and nothing points to it, so a
 * thread that never returns leaves nothing dangling. */
typedef struct {
  PtThread *thread;
  PtPad *outer_pad;
  PtAccount *outer_account;
  gboolean on_timeline;
} Call;

ALWAYS_INLINE PtPad *
find_pad (GstPad *object)
{
  return G_LIKELY (pt_load (pt_measuring) && object) ? pt_registry_find (object) : NULL;
}

/* The record of @object if a buffer call on it is to be measured. A call nested in another on the
 * same pad is not: the default list function calls the chain function. */
ALWAYS_INLINE PtPad *
begin (Call *call, GstPad *object)
{
  PtPad *pad = find_pad (object);

  if (G_UNLIKELY (!pad))
    return NULL;
  call->thread = pt_thread_self ();
  return G_LIKELY (call->thread->pad != pad) ? pad : NULL;
}

ALWAYS_INLINE void
enter (Call *call, PtPad *pad, PtAccount *account)
{
  PtThread *thread = call->thread;

  call->outer_pad = thread->pad;
  call->outer_account = thread->account;
  call->on_timeline = FALSE;
  thread->pad = pad;
  thread->depth++;
  pt_thread_set_account (thread, account);
}

ALWAYS_INLINE guint64
leave (const Call *call)
{
  PtThread *thread = call->thread;
  guint64 now = pt_thread_pass (thread);

  if (G_UNLIKELY (call->on_timeline))
    pt_timeline_end (thread, now ?: pt_clock_ns (CLOCK_MONOTONIC));
  thread->pad = call->outer_pad;
  thread->depth--;
  pt_thread_set_account (thread, call->outer_account);
  return now;
}

ALWAYS_INLINE PtAccount *
account_of_pad (PtThread *thread, PtPad *pad)
{
  PtAccount *account = pt_load (pad->account);

  if (G_UNLIKELY (!account || account->thread != thread || account->block != pad->block)) {
    account = pt_account_find (thread, pt_load (pad->block), PT_FEED_CALLED);
    pt_store (pad->account, account);
  }
  return account;
}

static void
begin_on_timeline (Call *call, const PtPad *pad, PtTimelineCall kind, guint buffers, guint32 flow,
                   guint64 now)
{
  const PtBlock *block = pt_load (pad->block);

  if (G_LIKELY (!pt_load (pt_timeline_on)) || !now || !block)
    return;
  call->on_timeline = TRUE;
  pt_timeline_begin (call->thread, now, block, kind, buffers, flow);
}

/* The fields of a pad's flow that follow timed calls. The record is open for writing. */
static void
note_timed_arrival (PtThread *thread, PtPad *pad, GstBuffer *buffer, guint buffers,
                    gint64 running_ns, guint64 now)
{
  PtFeedFlow *flow = &pad->inlet->flow;
  guint32 measuring = pt_load (pt_measuring);

  if (pad->measuring != measuring) {
    pad->measuring = measuring;
    flow->first_ns = now;
    flow->first_buffers = flow->buffers;
    flow->first_bytes = flow->bytes;
  } else if (pad->timed_call + 1 == pad->calls && now >= flow->last_ns) {
    guint64 gap_ns = now - flow->last_ns;

    flow->gaps++;
    flow->gaps_ns += gap_ns;
    flow->gap_squares += (double) gap_ns * (double) gap_ns;
  }
  pad->timed_call = pad->calls;
  flow->thread = thread->serial;
  flow->last_ns = now;
  flow->timed += buffers;
  if (buffers == 1 && GST_BUFFER_DURATION_IS_VALID (buffer) &&
      (flow->timed == 1 || GST_BUFFER_PTS (buffer) != flow->pts)) {
    flow->spanned++;
    flow->spanned_ns += GST_BUFFER_DURATION (buffer);
  }
  flow->pts = GST_BUFFER_PTS (buffer);
  flow->dts = GST_BUFFER_DTS (buffer);
  flow->duration = GST_BUFFER_DURATION (buffer);
  flow->running_ns = (guint64) running_ns;
  flow->buffer_flags = GST_BUFFER_FLAGS (buffer);
}

ALWAYS_INLINE PtFeedFlow *
count_begin (PtPad *pad, guint buffers, gsize bytes)
{
  PtFeedFlow *flow = &pad->inlet->flow;

  pad->calls++;
  pt_write_begin (&flow->sequence);
  flow->buffers += buffers;
  flow->bytes += bytes;
  return flow;
}

static G_GNUC_NO_INLINE void
arrive_timed (Call *call, GstPad *object, PtPad *pad, GstBuffer *first, guint buffers, gsize bytes,
              guint64 now)
{
  gint64 running_ns = pt_trail_running_time (&pad->trail, object, first);
  PtFeedFlow *flow = count_begin (pad, buffers, bytes);

  note_timed_arrival (call->thread, pad, first, buffers, running_ns, now);
  flow->pulled = FALSE;
  pt_write_end (&flow->sequence);

  guint32 frame = pt_latency_follow (pad, call->outer_pad, first, running_ns, now);

  begin_on_timeline (call, pad, PT_TIMELINE_PUSH, buffers, frame, now);
}

/* A thread that pushes from outside any call works for the block that it pushes from. The main
 * thread is the application's. */
ALWAYS_INLINE void
take_outermost_push (PtThread *thread, const PtPad *pad, GstBuffer *first)
{
  PtPad *outlet = pt_load (pad->peer);
  PtBlock *pusher = outlet ? pt_load (outlet->block) : NULL;

  if (!pusher)
    return;
  if (G_UNLIKELY (thread->account->block != pusher || thread->account->kind != PT_FEED_TASK) &&
      !thread->is_main && !(pusher->flags & PT_FEED_BIN))
    pt_thread_work_for (thread, pusher, PT_FEED_TASK);
  if (thread->sampling && pt_latency_is_awaited (outlet, first))
    pt_thread_time_next_push (thread);
}

/* After a codec has had the cache, a timed call is mostly misses. This lets them overlap. */
ALWAYS_INLINE void
prefetch_timed (const PtThread *thread, const PtPad *pad)
{
  __builtin_prefetch (thread->feed, 1);
  __builtin_prefetch (thread->account);
  __builtin_prefetch (&pad->inlet->flow, 1);
  __builtin_prefetch (&pad->inlet->flow.pts, 1);
  __builtin_prefetch (&pad->inlet->end_to_end, 1);
  __builtin_prefetch (&pad->trail.segment);
  __builtin_prefetch (pad->block);
  __builtin_prefetch (pad->account);
  __builtin_prefetch (pad->peer);
  if (thread->pad && thread->pad->inlet)
    __builtin_prefetch (&thread->pad->inlet->latency, 1);
}

ALWAYS_INLINE void
arrive (Call *call, GstPad *object, PtPad *pad, GstBuffer *first, guint buffers, gsize bytes)
{
  PtThread *thread = call->thread;

  if (!thread->sampling)
    prefetch_timed (thread, pad);
  if (thread->depth == 0)
    take_outermost_push (thread, pad, first);

  guint64 now = pt_thread_pass_buffer (thread);

  enter (call, pad, account_of_pad (thread, pad));
  if (now) {
    arrive_timed (call, object, pad, first, buffers, bytes, now);
  } else {
    pt_write_end (&count_begin (pad, buffers, bytes)->sequence);
    pad->trail.open = NULL;
  }
}

GstFlowReturn
pt_call_chain (GstPad *object, GstObject *parent, GstBuffer *buffer, GstPadChainFunction original)
{
  Call call;
  PtPad *pad = begin (&call, object);

  if (G_UNLIKELY (!pad || !pad->inlet || !buffer))
    return original (object, parent, buffer);
  arrive (&call, object, pad, buffer, 1, gst_buffer_get_size (buffer));

  GstFlowReturn result = original (object, parent, buffer);

  leave (&call);
  return result;
}

GstFlowReturn
pt_call_chain_list (GstPad *object, GstObject *parent, GstBufferList *list,
                    GstPadChainListFunction original)
{
  Call call;
  PtPad *pad = begin (&call, object);
  guint length = pad && pad->inlet && list ? gst_buffer_list_length (list) : 0;

  if (G_UNLIKELY (length == 0))
    return original (object, parent, list);
  arrive (&call, object, pad, gst_buffer_list_get (list, 0), length,
          gst_buffer_list_calculate_size (list));

  GstFlowReturn result = original (object, parent, list);

  leave (&call);
  return result;
}

GstFlowReturn
pt_call_get_range (GstPad *object, GstObject *parent, guint64 offset, guint size,
                   GstBuffer **buffer, GstPadGetRangeFunction original)
{
  Call call;
  PtPad *pad = begin (&call, object);

  if (!pad)
    return original (object, parent, offset, size, buffer);

  guint64 now = pt_thread_pass_buffer (call.thread);

  enter (&call, pad, account_of_pad (call.thread, pad));
  begin_on_timeline (&call, pad, PT_TIMELINE_PULL, 1, 0, now);

  GstFlowReturn result = original (object, parent, offset, size, buffer);
  PtPad *puller = pt_load (pad->peer);

  now = leave (&call);
  if (result == GST_FLOW_OK && *buffer && puller && puller->inlet) {
    PtFeedFlow *flow = count_begin (puller, 1, gst_buffer_get_size (*buffer));

    if (now)
      note_timed_arrival (call.thread, puller, *buffer, 1, PT_NO_RUNNING_TIME, now);
    flow->pulled = TRUE;
    pt_write_end (&flow->sequence);
  }
  return result;
}

/* Only serialized events come under the stream lock, so only they may touch the pad's state. */
static void
note_event (PtPad *pad, GstObject *parent, GstEvent *event)
{
  PtBlock *block = pt_load (pad->block);
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
  case GST_EVENT_FLUSH_STOP:
    pt_drops_note_emptied (block);
    G_GNUC_FALLTHROUGH;
  case GST_EVENT_STREAM_START:
    pt_store (pad->inlet->eos, FALSE);
    pt_trail_restart (&pad->trail, GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP);
    break;
  case GST_EVENT_SEGMENT:
    pt_trail_restart (&pad->trail, FALSE);
    break;
  case GST_EVENT_EOS:
    pt_store (pad->inlet->eos, TRUE);
    pt_drops_note_drained (pt_load (pad->peer));
    /* A sink forgets its drops as soon as it pauses. */
    if (block && block->traits & PT_IS_BASE_SINK && GST_IS_ELEMENT (parent))
      pt_drops_poll_counter (block, GST_ELEMENT_CAST (parent));
    break;
  case GST_EVENT_CAPS:
    gst_event_parse_caps (event, &caps);
    pt_describe_caps (pad->inlet, caps);
    break;
  default:
    break;
  }
}

/* Events are timed too: codecs start their workers in a caps event, and drain in an end of stream.
 */
static PtPad *
enter_event (Call *call, GstPad *object, GstObject *parent, GstEvent *event)
{
  PtPad *pad = find_pad (object);

  if (!pad || !pad->inlet || !event)
    return NULL;
  call->thread = pt_thread_self ();

  guint64 now = pt_thread_pass (call->thread);

  enter (call, NULL, pt_account_find (call->thread, pt_load (pad->block), PT_FEED_CALLED));
  begin_on_timeline (call, pad, PT_TIMELINE_EVENT, 0, 0, now);
  note_event (pad, parent, event);
  return pad;
}

static void
leave_event (const Call *call, PtPad *pad, GstEventType type)
{
  leave (call);

  /* Some elements choose their chain function by the caps. */
  if (type == GST_EVENT_CAPS && pt_load (pt_measuring)) {
    pt_registry_lock ();
    if (pad->object)
      pt_thunks_update (pad->object, pad->thunks, pt_load (pt_measuring) != 0);
    pt_registry_unlock ();
  }
}

#define DEFINE_EVENT_CALL(Result, name, Function)                                                  \
  Result name (GstPad *object, GstObject *parent, GstEvent *event, Function original)              \
  {                                                                                                \
    Call call;                                                                                     \
    PtPad *pad = enter_event (&call, object, parent, event);                                       \
    GstEventType type = pad ? GST_EVENT_TYPE (event) : GST_EVENT_UNKNOWN;                          \
    Result result = original (object, parent, event);                                              \
                                                                                                   \
    if (pad)                                                                                       \
      leave_event (&call, pad, type);                                                              \
    return result;                                                                                 \
  }

DEFINE_EVENT_CALL (gboolean, pt_call_event, GstPadEventFunction)
DEFINE_EVENT_CALL (GstFlowReturn, pt_call_event_full, GstPadEventFullFunction)

/* Only listens: elements change their state when they are asked for their latency. */
gboolean
pt_call_query (GstPad *object, GstObject *parent, GstQuery *query, GstPadQueryFunction original)
{
  if (!query || GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return original (object, parent, query);

  gboolean answered = original (object, parent, query);
  PtPad *pad = answered ? find_pad (object) : NULL;
  GstClockTime latency = GST_CLOCK_TIME_NONE;

  if (pad && pad->outlet) {
    gst_query_parse_latency (query, NULL, &latency, NULL);
    pt_store (pad->outlet->latency_us,
              latency / GST_USECOND < G_MAXUINT32 ? (guint32) (latency / GST_USECOND) + 1 : 0);
  }
  return answered;
}
