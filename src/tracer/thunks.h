/* Swaps a pad's functions for thunks that measure them, and back.
 *
 * Each distinct original function gets a thunk of its own, for good: elements save whatever pointer
 * a pad has and call it later, so a thunk must always lead to the same function. */
#pragma once

#include <gst/gst.h>

typedef enum {
  PT_PAD_CHAIN,
  PT_PAD_CHAIN_LIST,
  PT_PAD_EVENT,
  PT_PAD_EVENT_FULL,
  PT_PAD_GET_RANGE,
  PT_PAD_QUERY,
  PT_N_PAD_FUNCTIONS
} PtPadFunction;

/* Makes @pad wrapped or not, and notes its thunks in @installed.
 * Returns FALSE if there was no thunk left for it. Call under the registry's lock. */
gboolean pt_thunks_update (GstPad *pad, GCallback installed[PT_N_PAD_FUNCTIONS], gboolean wrap);
