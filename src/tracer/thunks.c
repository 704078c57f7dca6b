#include "tracer/thunks.h"

#include "tracer/calls.h"
#include "tracer/tracer.h"

#define MAX_THUNKS 256

/* Published before the thunk that reads an entry can be called. */
static GCallback originals[PT_N_PAD_FUNCTIONS][MAX_THUNKS];

/* clang-format off */
#define TIMES_16(DO, high) \
  DO (high##0) DO (high##1) DO (high##2) DO (high##3) DO (high##4) DO (high##5) DO (high##6) \
  DO (high##7) DO (high##8) DO (high##9) DO (high##a) DO (high##b) DO (high##c) DO (high##d) \
  DO (high##e) DO (high##f)
#define TIMES_64(DO) TIMES_16 (DO, 0x0) TIMES_16 (DO, 0x1) TIMES_16 (DO, 0x2) TIMES_16 (DO, 0x3)
#define TIMES_256(DO) TIMES_64 (DO) \
  TIMES_16 (DO, 0x4) TIMES_16 (DO, 0x5) TIMES_16 (DO, 0x6) TIMES_16 (DO, 0x7) \
  TIMES_16 (DO, 0x8) TIMES_16 (DO, 0x9) TIMES_16 (DO, 0xa) TIMES_16 (DO, 0xb) \
  TIMES_16 (DO, 0xc) TIMES_16 (DO, 0xd) TIMES_16 (DO, 0xe) TIMES_16 (DO, 0xf)

#define ORIGINAL(Type, function, n) ((Type) pt_acquire (originals[function][n]))

#define CHAIN(n) \
  static GstFlowReturn chain_##n (GstPad *pad, GstObject *parent, GstBuffer *buffer) \
  { return pt_call_chain (pad, parent, buffer, ORIGINAL (GstPadChainFunction, PT_PAD_CHAIN, n)); }
#define CHAIN_LIST(n) \
  static GstFlowReturn chain_list_##n (GstPad *pad, GstObject *parent, GstBufferList *list) \
  { return pt_call_chain_list (pad, parent, list, \
                               ORIGINAL (GstPadChainListFunction, PT_PAD_CHAIN_LIST, n)); }
#define EVENT(n) \
  static gboolean event_##n (GstPad *pad, GstObject *parent, GstEvent *event) \
  { return pt_call_event (pad, parent, event, ORIGINAL (GstPadEventFunction, PT_PAD_EVENT, n)); }
#define EVENT_FULL(n) \
  static GstFlowReturn event_full_##n (GstPad *pad, GstObject *parent, GstEvent *event) \
  { return pt_call_event_full (pad, parent, event, \
                               ORIGINAL (GstPadEventFullFunction, PT_PAD_EVENT_FULL, n)); }
#define GET_RANGE(n) \
  static GstFlowReturn get_range_##n (GstPad *pad, GstObject *parent, guint64 offset, guint size, \
                                      GstBuffer **buffer) \
  { return pt_call_get_range (pad, parent, offset, size, buffer, \
                              ORIGINAL (GstPadGetRangeFunction, PT_PAD_GET_RANGE, n)); }
#define QUERY(n) \
  static gboolean query_##n (GstPad *pad, GstObject *parent, GstQuery *query) \
  { return pt_call_query (pad, parent, query, ORIGINAL (GstPadQueryFunction, PT_PAD_QUERY, n)); }

TIMES_256 (CHAIN)
TIMES_64 (CHAIN_LIST)
TIMES_256 (EVENT)
TIMES_64 (EVENT_FULL)
TIMES_64 (GET_RANGE)
TIMES_256 (QUERY)

#define CHAIN_ENTRY(n) G_CALLBACK (chain_##n),
#define CHAIN_LIST_ENTRY(n) G_CALLBACK (chain_list_##n),
#define EVENT_ENTRY(n) G_CALLBACK (event_##n),
#define EVENT_FULL_ENTRY(n) G_CALLBACK (event_full_##n),
#define GET_RANGE_ENTRY(n) G_CALLBACK (get_range_##n),
#define QUERY_ENTRY(n) G_CALLBACK (query_##n),

static const struct {
  GstPadDirection direction;
  gsize offset;
  GCallback thunks[MAX_THUNKS];
} functions[PT_N_PAD_FUNCTIONS] = {
  [PT_PAD_CHAIN] = { GST_PAD_SINK, offsetof (GstPad, chainfunc), { TIMES_256 (CHAIN_ENTRY) } },
  [PT_PAD_CHAIN_LIST] =
      { GST_PAD_SINK, offsetof (GstPad, chainlistfunc), { TIMES_64 (CHAIN_LIST_ENTRY) } },
  [PT_PAD_EVENT] = { GST_PAD_SINK, offsetof (GstPad, eventfunc), { TIMES_256 (EVENT_ENTRY) } },
  [PT_PAD_EVENT_FULL] =
      { GST_PAD_SINK, offsetof (GstPad, ABI.abi.eventfullfunc), { TIMES_64 (EVENT_FULL_ENTRY) } },
  [PT_PAD_GET_RANGE] =
      { GST_PAD_SRC, offsetof (GstPad, getrangefunc), { TIMES_64 (GET_RANGE_ENTRY) } },
  [PT_PAD_QUERY] = { GST_PAD_SRC, offsetof (GstPad, queryfunc), { TIMES_256 (QUERY_ENTRY) } },
};
/* clang-format on */

/* The number of the thunk that is, or leads to, @pointer; -1 if there is none and none to bind. */
static int
find_thunk (PtPadFunction function, GCallback pointer, gboolean bind)
{
  for (int n = 0; n < MAX_THUNKS && functions[function].thunks[n]; n++) {
    if (!originals[function][n]) {
      if (!bind)
        return -1;
      pt_publish (originals[function][n], pointer);
    }
    if (originals[function][n] == pointer || functions[function].thunks[n] == pointer)
      return n;
  }
  if (bind)
    pt_feed->header.full |= 1u << PT_FEED_THUNKS;
  return -1;
}

gboolean
pt_thunks_update (GstPad *pad, GCallback installed[PT_N_PAD_FUNCTIONS], gboolean wrap)
{
  gboolean complete = TRUE;

  for (PtPadFunction function = 0; function < PT_N_PAD_FUNCTIONS; function++) {
    GCallback *place = G_STRUCT_MEMBER_P (pad, functions[function].offset);
    GCallback current = pt_load (*place);

    if (functions[function].direction != GST_PAD_DIRECTION (pad) || !current ||
        (wrap && current == installed[function]))
      continue;

    int n = find_thunk (function, current, wrap);

    if (n < 0) {
      complete = complete && (!wrap || function == PT_PAD_QUERY);
      continue;
    }
    installed[function] = functions[function].thunks[n];

    /* Fails, as it should, if the element has just set another function. The setters are of no use:
     * they fire destroy notifiers. */
    __atomic_compare_exchange_n (place, &current,
                                 wrap ? installed[function] : originals[function][n], FALSE,
                                 __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  }
  return complete;
}
