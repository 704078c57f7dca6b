/* Turns the command line into a command and its options. */
#pragma once

#include "cli/command.h"

/* Returns the command that @argv names, or the monitor if it names none. --help prints and exits;
 * --version is a command that prints. Clear @options afterwards, on failure too. */
const PtCommand *pt_parse_command_line (char **argv, PtOptions *options, GError **error);
