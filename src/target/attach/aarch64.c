#include "target/attach/processor.h"

#ifdef __AARCH64EL__

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <ucontext.h>

enum {
  X8 = 8,
  LR = 30,
  SP,
  PC,
  PSTATE,
};

#define BRANCH_TYPE_BITS 0xc00
#define SHADOW_STACK_SET 0x410 /* NT_ARM_GCS */

typedef struct {
  siginfo_t info;
  ucontext_t context;
} Frame;

/* A system call keeps only the low 128 bits of the SVE registers, so the frame needs no more. */
static void
fill_frame (const PtThreadState *state, void *frame, gulong address, gulong sigreturn)
{
  const struct user_fpsimd_struct *saved = (const void *) state->vector;
  const gulong *r = state->registers.words;
  ucontext_t *context = &((Frame *) frame)->context;
  struct fpsimd_context vector = { .head = { FPSIMD_MAGIC, sizeof vector },
                                   .fpsr = saved->fpsr,
                                   .fpcr = saved->fpcr };

  context->uc_stack.ss_flags = PT_KEEP_SIGNAL_STACK;
  memcpy (&context->uc_sigmask, &state->signal_mask, sizeof state->signal_mask);
  memcpy (context->uc_mcontext.regs, r, sizeof context->uc_mcontext.regs);
  context->uc_mcontext.sp = r[SP];
  context->uc_mcontext.pc = r[PC];
  context->uc_mcontext.pstate = r[PSTATE];
  memcpy (vector.vregs, state->vector, sizeof vector.vregs);
  memcpy (context->uc_mcontext.__reserved, &vector, sizeof vector);
}

static void
prepare_call (PtRegisters *registers, gulong function, const gulong arguments[3], gulong frame,
              gulong sigreturn)
{
  gulong *r = registers->words;

  memcpy (r, arguments, 3 * sizeof *r);
  r[PC] = function;
  r[SP] = frame;
  r[LR] = sigreturn;
  r[PSTATE] &= ~BRANCH_TYPE_BITS;
}

static gboolean
replace_system_call (int tid, int number)
{
  struct iovec value = { &number, sizeof number };

  return ptrace (PTRACE_SETREGSET, tid, (gulong) NT_ARM_SYSTEM_CALL, &value) == 0;
}

const PtProcessor pt_processor = {
  .elf_machine = EM_AARCH64,
  .pc = PC,
  .sp = SP,
  .call_number = X8,
  .call_arguments = { 0, 1, 2, 3, 4, 5 },
  .call_result = 0,
  .vector_sets = { NT_PRFPREG },
  .shadow_stack_set = SHADOW_STACK_SET,
  .sigreturn_mapping = "[vdso]",
  .sigreturn_code = "\x68\x11\x80\xd2\x01\x00\x00\xd4", /* mov x8, #139; svc #0 */
  .sigreturn_size = 8,
  .fill_frame = fill_frame,
  .prepare_call = prepare_call,
  .replace_system_call = replace_system_call,
};

#endif
