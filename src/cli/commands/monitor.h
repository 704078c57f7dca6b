/* What pipetop does when no command is named: the screen, text tables or JSON. */
#pragma once

#include "cli/command.h"

extern const PtCommand pt_command_monitor;
