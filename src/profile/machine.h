/* A stopped thread, and the rules that lead from one of its frames to the caller's. */
#pragma once

#include <glib.h>

typedef enum {
  PT_ARCH_OTHER, /* only the innermost function is known */
  PT_ARCH_X86_64,
  PT_ARCH_AARCH64,
  PT_ARCH_ARM,
} PtArch;

/* Registers go by their DWARF numbers. */
#define PT_N_REGISTERS 32
#define PT_X86_64_RBP 6
#define PT_X86_64_RSP 7
#define PT_X86_64_RIP 16
#define PT_AARCH64_FP 29
#define PT_AARCH64_LR 30
#define PT_AARCH64_SP 31
#define PT_ARM_FP 11
#define PT_ARM_SP 13
#define PT_ARM_LR 14
#define PT_ARM_PC 15

typedef struct {
  PtArch arch;
  guint64 pc;
  guint64 registers[PT_N_REGISTERS];
  const guint8 *stack; /* a copy of the memory from the stack pointer up */
  gsize stack_size;
} PtMachine;

/* As a base: the canonical frame address, which is the caller's stack pointer. */
#define PT_BASE_CFA PT_N_REGISTERS

/* Register @target of the caller is @base plus @offset or, with @load, the word at that address. */
typedef struct {
  guint8 target;
  guint8 base;
  guint8 load;
  gint32 offset;
} PtRecipe;

typedef enum {
  PT_RULE_UNKNOWN,
  PT_RULE_CALL,
  PT_RULE_SIGNAL, /* the caller was interrupted: its address is no return address */
  PT_RULE_OUTERMOST,
} PtRuleKind;

typedef struct {
  PtRuleKind kind;
  guint8 return_register;
  guint8 n_saved;
  PtRecipe cfa;
  PtRecipe saved[PT_N_REGISTERS]; /* other registers keep their values */
} PtRule;
