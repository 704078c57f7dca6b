/* What the thunks do: call @original, and count and time it. They run on streaming threads. */
#pragma once

#include <gst/gst.h>

GstFlowReturn pt_call_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer,
                             GstPadChainFunction original);
GstFlowReturn pt_call_chain_list (GstPad *pad, GstObject *parent, GstBufferList *list,
                                  GstPadChainListFunction original);
GstFlowReturn pt_call_get_range (GstPad *pad, GstObject *parent, guint64 offset, guint size,
                                 GstBuffer **buffer, GstPadGetRangeFunction original);
gboolean pt_call_event (GstPad *pad, GstObject *parent, GstEvent *event,
                        GstPadEventFunction original);
GstFlowReturn pt_call_event_full (GstPad *pad, GstObject *parent, GstEvent *event,
                                  GstPadEventFullFunction original);
gboolean pt_call_query (GstPad *pad, GstObject *parent, GstQuery *query,
                        GstPadQueryFunction original);
