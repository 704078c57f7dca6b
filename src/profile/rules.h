/* Makes unwinding rules from the tables in ELF files, and follows them. */
#pragma once

#include "profile/machine.h"

struct Dwarf_CFI_s;

/* Both leave @rule unknown if they cannot tell. */
void pt_rule_from_cfi (PtRule *rule, struct Dwarf_CFI_s *cfi, guint64 address);
/* @opcodes are those of the exception tables of 32-bit Arm. */
void pt_rule_from_arm_opcodes (PtRule *rule, const guint8 *opcodes, gsize count);

/* Moves @machine to the caller's frame; an unknown rule follows the frame pointer. @stack_start is
 * the address of the stack's copy. Returns FALSE if there is no such frame in it. */
gboolean pt_rule_step (const PtRule *rule, PtMachine *machine, guint64 stack_start);

guint64 pt_machine_stack_pointer (const PtMachine *machine);
