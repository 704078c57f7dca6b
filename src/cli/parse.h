/* Turns the command line into a command and its options. */
#pragma once

#include "cli/command.h"

/* Returns the command that @argv names, or the monitor if it names none. --help prints and exits;
 * --version is a command that prints. Clear @options afterwards, on failure too. */
const PtCommand *pt_parse_command_line (char **argv, PtOptions *options, GError **error);
void pt_options_clear (PtOptions *options);

/* "20ms", "1.5s", "500us" or "2m", in seconds; FALSE without a unit or unless it is above 0. */
gboolean pt_parse_duration (const char *text, double *seconds);
