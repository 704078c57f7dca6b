/* The commands. Each lives in its own file, with the options that only it takes. */
#pragma once

#include "cli/options.h"

typedef struct {
  const char *name;
  const char *arguments; /* for the usage line; NULL if it takes none */
  const char *summary;
  gboolean takes_source;
  const GOptionEntry *entries; /* or NULL */
  /* Returns the exit status. If it sets @error, main prints that and picks the status. */
  int (*run) (const PtOptions *options, GError **error);
} PtCommand;

extern const PtCommand pt_command_report;
extern const PtCommand pt_command_graph;
extern const PtCommand pt_command_profile;
extern const PtCommand pt_command_trace;
extern const PtCommand pt_command_diff;
extern const PtCommand pt_command_doctor;

/* The live screen, which runs when no command is named and the output is a terminal. */
int pt_screen_run (const PtOptions *options, GError **error);
