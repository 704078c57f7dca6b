/* The views of a finished profile. */
#pragma once

#include "model/profile.h"

/* A flat profile, the shares of the libraries, and the call graph, after the manner of gprof. */
char *pt_profile_to_text (const PtProfile *profile);

/* The call graph, pruned to what matters and coloured by cost. */
char *pt_profile_to_dot (const PtProfile *profile);

/* A line per stack for flame-graph viewers: "main;work;burn 120", in samples or milliseconds. */
char *pt_profile_to_folded (const PtProfile *profile);
