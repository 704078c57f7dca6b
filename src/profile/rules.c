#include "profile/rules.h"

#include "config.h"

#include <stdlib.h>
#include <string.h>

#if PT_HAVE_LIBDW
#include <dwarf.h>
#include <elfutils/libdw.h>

/* Reads the DWARF expressions that compilers emit: a register or the CFA, an offset and a load. */
static gboolean
compile (PtRecipe *recipe, const Dwarf_Op *ops, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    const Dwarf_Op *op = &ops[i];
    Dwarf_Word base = recipe->base;

    if (op->atom == DW_OP_call_frame_cfa) {
      base = PT_BASE_CFA;
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31 && op <= ops + 1) {
      base = op->atom - DW_OP_breg0;
      recipe->offset = (gint32) op->number;
    } else if (op->atom == DW_OP_bregx && op->number < PT_N_REGISTERS) {
      base = op->number;
      recipe->offset = (gint32) op->number2;
    } else if (op->atom == DW_OP_regx && op->number < PT_N_REGISTERS) {
      base = op->number;
      recipe->load = FALSE;
    } else if (op->atom == DW_OP_plus_uconst && op == ops + 1) {
      recipe->offset = (gint32) ((guint32) recipe->offset + op->number);
    } else if (op->atom == DW_OP_stack_value) {
      recipe->load = FALSE;
    } else if (op->atom == DW_OP_deref && !recipe->load && op == ops + count - 1) {
      recipe->load = TRUE;
    } else {
      return FALSE;
    }
    recipe->base = base;
  }
  return count > 0;
}

static gboolean
compile_cfa (PtRecipe *recipe, Dwarf_Frame *frame, guint64 address)
{
  Dwarf_Op *ops;
  size_t count;

  if (dwarf_frame_cfa (frame, &ops, &count) != 0)
    return FALSE;
  /* The linker's one expression for all stubs of an x86-64 PLT, each of which pushes a word. */
  if (count == 9 && ops[0].atom == DW_OP_breg7 && ops[1].atom == DW_OP_breg16) {
    gboolean pushed = (int) (address & 15) >= ops[4].atom - DW_OP_lit0;

    *recipe = (PtRecipe){ .base = PT_X86_64_RSP, .offset = pushed ? 16 : 8 };
    return TRUE;
  }
  return compile (recipe, ops, count) && recipe->base != PT_BASE_CFA;
}

static PtRuleKind
compile_frame (PtRule *rule, Dwarf_Frame *frame, guint64 address)
{
  bool signal;
  int return_register = dwarf_frame_info (frame, NULL, NULL, &signal);

  if (return_register < 0 || return_register >= PT_N_REGISTERS ||
      !compile_cfa (&rule->cfa, frame, address))
    return PT_RULE_UNKNOWN;
  rule->return_register = return_register;
  for (int number = 0; number < PT_N_REGISTERS; number++) {
    PtRecipe recipe = { .target = number, .load = TRUE };
    Dwarf_Op room[3], *ops;
    size_t count;

    if (dwarf_frame_register (frame, number, room, &ops, &count) != 0)
      return PT_RULE_UNKNOWN;
    /* No operations mean "the same value" if @ops is NULL, and "undefined" otherwise. */
    if (compile (&recipe, ops, count))
      rule->saved[rule->n_saved++] = recipe;
    else if (number == return_register && ops)
      return PT_RULE_OUTERMOST;
  }
  return signal ? PT_RULE_SIGNAL : PT_RULE_CALL;
}

void
pt_rule_from_cfi (PtRule *rule, Dwarf_CFI *cfi, guint64 address)
{
  Dwarf_Frame *frame;

  *rule = (PtRule){ 0 };
  if (cfi && dwarf_cfi_addrframe (cfi, address, &frame) == 0) {
    rule->kind = compile_frame (rule, frame, address);
    free (frame);
  }
}
#endif

/* The opcodes move a virtual stack pointer, which ends as the CFA. */
static gboolean
arm_pop (PtRule *rule, guint mask)
{
  if (mask == 0 || mask & 1U << PT_ARM_SP || rule->n_saved + 16 > PT_N_REGISTERS)
    return FALSE;
  for (guint number = 0; number < 16; number++) {
    if (mask & 1U << number) {
      rule->saved[rule->n_saved++] = (PtRecipe){ number, rule->cfa.base, TRUE, rule->cfa.offset };
      rule->cfa.offset += 4;
    }
  }
  if (mask & 1U << PT_ARM_PC)
    rule->return_register = PT_ARM_PC;
  return TRUE;
}

/* Returns how many bytes the first instruction takes, or 0 if it cannot be followed. */
static gsize
arm_instruction (PtRule *rule, const guint8 *opcodes, gsize count)
{
  int code = opcodes[0];
  int operand = count > 1 ? opcodes[1] : 0;
  gint32 *offset = &rule->cfa.offset;

  if (code < 0x80) {
    *offset += (code & 0x40 ? -4 : 4) * ((code & 0x3f) + 1);
    return 1;
  }
  if (code < 0x90)
    return arm_pop (rule, (code & 15) << 12 | operand << 4) ? 2 : 0;
  if (code < 0xa0) {
    rule->cfa = (PtRecipe){ .base = code & 15 };
    return rule->n_saved == 0;
  }
  if (code < 0xb0)
    return arm_pop (rule, ((2U << (code & 7)) - 1) << 4 | (code & 8 ? 1U << PT_ARM_LR : 0));
  if (code == 0xb1)
    return arm_pop (rule, operand & 15) ? 2 : 0;
  if (code == 0xb2) {
    gsize used = 1;

    *offset += 0x204;
    do {
      if (used == count || used == 4)
        return 0;
      *offset += (opcodes[used] & 0x7f) << (7 * used - 5);
    } while (opcodes[used++] & 0x80);
    return used;
  }
  /* The rest pop floating-point registers. */
  if (code == 0xb3 || code == 0xc8 || code == 0xc9) {
    *offset += 8 * ((operand & 15) + 1) + (code == 0xb3 ? 4 : 0);
    return 2;
  }
  if ((code & 0xf8) == 0xb8 || (code & 0xf8) == 0xd0) {
    *offset += 8 * ((code & 7) + 1) + (code < 0xd0 ? 4 : 0);
    return 1;
  }
  return 0;
}

void
pt_rule_from_arm_opcodes (PtRule *rule, const guint8 *opcodes, gsize count)
{
  const guint8 finish = 0xb0;

  *rule = (PtRule){ .return_register = PT_ARM_LR, .cfa.base = PT_ARM_SP };
  for (gsize at = 0, used; at < count && opcodes[at] != finish; at += used) {
    used = arm_instruction (rule, opcodes + at, count - at);
    if (used == 0)
      return;
  }
  rule->kind = PT_RULE_CALL;
}

#define FRAME_RECORD(fp, ra, size, fp_offset, ra_offset)                                           \
  {                                                                                                \
    .kind = PT_RULE_CALL, .return_register = (ra), .n_saved = 2, .cfa = { 0, fp, FALSE, size },    \
    .saved = { { fp, fp, TRUE, fp_offset }, { ra, fp, TRUE, ra_offset } },                         \
  }

static const struct {
  guint8 stack_pointer;
  guint8 word_size;
  PtRule frame_record;
} arches[] = {
  [PT_ARCH_X86_64] = { PT_X86_64_RSP, 8, FRAME_RECORD (PT_X86_64_RBP, PT_X86_64_RIP, 16, 0, 8) },
  [PT_ARCH_AARCH64] = { PT_AARCH64_SP, 8, FRAME_RECORD (PT_AARCH64_FP, PT_AARCH64_LR, 16, 0, 8) },
  [PT_ARCH_ARM] = { PT_ARM_SP, 4, FRAME_RECORD (PT_ARM_FP, PT_ARM_LR, 4, -4, 0) },
};

guint64
pt_machine_stack_pointer (const PtMachine *machine)
{
  return machine->registers[arches[machine->arch].stack_pointer];
}

static gboolean
follow (const PtRecipe *recipe, const PtMachine *machine, guint64 stack_start, guint64 cfa,
        guint64 *value)
{
  gsize size = arches[machine->arch].word_size;
  guint64 base = recipe->base == PT_BASE_CFA ? cfa : machine->registers[recipe->base];
  guint64 address = base + (guint64) (gint64) recipe->offset;

  *value = address;
  if (!recipe->load)
    return TRUE;
  if (machine->stack_size < size || address - stack_start > machine->stack_size - size)
    return FALSE;
  *value = 0;
  memcpy (value, machine->stack + (address - stack_start), size);
  return TRUE;
}

static const PtRule *
frame_pointer_rule (const PtMachine *machine, guint64 stack_start)
{
  /* On 32-bit Arm, a function that calls none saves only its caller's frame pointer. */
  static const PtRule arm_leaf = {
    PT_RULE_CALL, PT_ARM_LR, 1, { 0, PT_ARM_FP, FALSE, 4 }, { { PT_ARM_FP, PT_ARM_FP, TRUE, 0 } }
  };
  guint64 saved;

  if (machine->arch == PT_ARCH_ARM && machine->pc / 2 != machine->registers[PT_ARM_LR] / 2 &&
      follow (&arm_leaf.saved[0], machine, stack_start, 0, &saved) &&
      saved - stack_start < machine->stack_size)
    return &arm_leaf;
  return &arches[machine->arch].frame_record;
}

gboolean
pt_rule_step (const PtRule *rule, PtMachine *machine, guint64 stack_start)
{
  guint64 *stack_pointer = &machine->registers[arches[machine->arch].stack_pointer];
  guint64 cfa, values[PT_N_REGISTERS];

  if (rule->kind == PT_RULE_UNKNOWN)
    rule = frame_pointer_rule (machine, stack_start);
  if (machine->arch == PT_ARCH_OTHER || rule->kind == PT_RULE_OUTERMOST ||
      !follow (&rule->cfa, machine, stack_start, 0, &cfa) || cfa < *stack_pointer)
    return FALSE;
  for (guint i = 0; i < rule->n_saved; i++) {
    if (follow (&rule->saved[i], machine, stack_start, cfa, &values[i]))
      continue;
    if (rule->saved[i].target == rule->return_register)
      return FALSE;
    /* In an epilogue the table still names the slots that were popped. */
    values[i] = machine->registers[rule->saved[i].target];
  }
  for (guint i = 0; i < rule->n_saved; i++)
    machine->registers[rule->saved[i].target] = values[i];

  gboolean moved =
      cfa != *stack_pointer || machine->pc != machine->registers[rule->return_register];

  *stack_pointer = cfa;
  machine->pc = machine->registers[rule->return_register];
  return moved;
}
