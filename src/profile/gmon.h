/* The profile of a program built with -pg, by way of the installed gprof. */
#pragma once

#include "model/profile.h"

PtProfile *pt_gmon_read (const char *gmon_path, const char *program, GError **error);

/* Reads the call graph that `gprof -b -q` printed for @program. Other lines are left out. */
PtProfile *pt_gmon_parse (const char *call_graph, const char *program);
