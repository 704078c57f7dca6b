/* Where CPU time went, by function: from samples or from a gprof file. Names are printable UTF-8
 * and live as long as the profile. Costs are seconds of CPU time. */
#pragma once

#include "model/snapshot.h"

typedef struct {
  const char *name;    /* demangled; "libx264.so.164+0x5a0c0" in stripped code */
  const char *library; /* the base name of its file; "" if there is none */
  double self_s;
  double total_s; /* with all that it calls; recursion counts once */
  double calls;   /* unknown in a sampled profile */
} PtFunction;

typedef struct {
  guint caller; /* places in `functions` */
  guint callee;
  double total_s; /* the callee's total under this caller; unknown within a gprof cycle */
  double calls;   /* unknown in a sampled profile */
} PtCall;

typedef struct {
  guint first; /* its frames are `frames[first]` onwards, outermost first */
  guint depth;
  double self_s;
} PtStack;

typedef struct {
  const char *subject; /* "block enc", "thread q:src (4319)", "camera (4312)" */
  const char *note;    /* what is left out, and why; optional */
  double total_s;      /* the sum of all self_s; 0 while there is no sample */
  double elapsed_s;    /* how long it sampled; unknown for a gprof file, as is the next */
  double samples;
  GArray *functions; /* PtFunction, by falling self_s, then total_s */
  GArray *calls;     /* PtCall, by falling total_s */
  GArray *stacks;    /* PtStack */
  GArray *frames;    /* guint, places in `functions` */

  /*< private >*/
  GStringChunk *strings;
} PtProfile;

void pt_profile_free (PtProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtProfile, pt_profile_free)

static inline PtFunction *
pt_profile_function (const PtProfile *profile, guint place)
{
  return &g_array_index (profile->functions, PtFunction, place);
}

/* @cost_s in percent of the whole profile; unknown if that is empty. */
double pt_profile_share (const PtProfile *profile, double cost_s);

/* Whether it has a library that its name does not tell already. */
gboolean pt_function_needs_library (const PtFunction *function);

/* The place of a function, or -1. Places change from one live profile to the next; names do not. */
int pt_profile_find (const PtProfile *profile, const char *name, const char *library);

/* New arrays of PtCall, costliest first. */
GArray *pt_profile_callers (const PtProfile *profile, guint function);
GArray *pt_profile_callees (const PtProfile *profile, guint function);

/* To build one, add functions, then either stacks or calls and costs, and finish it. */
PtProfile *pt_profile_new (const char *subject);
/* Appends a sentence to the note. */
void pt_profile_add_note (PtProfile *profile, const char *format, ...) G_GNUC_PRINTF (2, 3);
guint pt_profile_add_function (PtProfile *profile, const char *name, const char *library);
void pt_profile_add_stack (PtProfile *profile, const guint *frames, guint depth, double self_s);
/* Derives calls and costs from the stacks or, if there are none, likely stacks from the calls. Then
 * it sorts. */
void pt_profile_finish (PtProfile *profile);
