/* Where the tracer starts in a process that a monitor has attached to. */
#include "config.h"
#include "feed/attach.h"
#include "tracer/attach/search.h"
#include "tracer/attach/stuck.h"
#include "tracer/registry.h"

/* For a process that is only just starting. */
#define INIT_WAIT_US 1000000

PT_EXPORT PtAttachStatus pipetop_attach_status = { .version = PT_VERSION };

/* The monitor reads it from outside. */
static void
set_state (PtAttachState state)
{
  g_atomic_int_set (&pipetop_attach_status.state, state);
}

__attribute__ ((constructor)) static void
loaded (void)
{
  set_state (PT_ATTACH_LOADED);
}

static PtAttachState
start_tracer (void)
{
  gint64 deadline_us = g_get_monotonic_time () + INIT_WAIT_US;

  while (!gst_is_initialized ()) {
    if (g_get_monotonic_time () > deadline_us)
      return PT_ATTACH_UNINITIALISED;
    g_usleep (5000);
  }
  if (!pt_tracer_start (PT_TRACER_ATTACHED))
    return PT_ATTACH_FAILED;

  GList *pipelines = pt_search_pipelines ();

  for (GList *item = pipelines; item; item = item->next)
    pt_registry_adopt (item->data);
  pt_tracer_ready ();
  g_list_free_full (pipelines, gst_object_unref);
  return PT_ATTACH_DONE;
}

static void *
run (void *unused)
{
  pt_stuck_tolerate_begin ();
  set_state (start_tracer ());
  pt_stuck_tolerate_end ();
  return NULL;
}

/* Runs on the borrowed thread. */
PT_EXPORT void
pipetop_attach (void)
{
  if (__atomic_exchange_n (&pipetop_attach_status.state, PT_ATTACH_SEARCHING, __ATOMIC_SEQ_CST) ==
      PT_ATTACH_SEARCHING)
    return;
  if (!pt_tracer_spawn ("pipetop-attach", run, NULL))
    set_state (PT_ATTACH_FAILED);
}
