#include "target/attach/processor.h"

#ifdef __ARMEL__

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <ucontext.h>

enum {
  R7 = 7,
  SP = 13,
  LR,
  PC,
  CPSR,
};

#define THUMB_BIT 0x20
#define IF_THEN_BITS 0x0600fc00
#define VFP_MAGIC 0x56465001
#define SET_SYSCALL_REQUEST 23 /* PTRACE_SET_SYSCALL */

typedef struct {
  siginfo_t info;
  ucontext_t context;
} Frame;

/* The kernel's struct vfp_sigframe. */
typedef struct {
  guint32 magic;
  guint32 size;
  guint64 registers[33]; /* d0 to d31, and fpscr */
  guint32 exception_state[3];
} VfpRecord;

static void
fill_frame (const PtThreadState *state, void *frame, gulong address, gulong sigreturn)
{
  ucontext_t *context = &((Frame *) frame)->context;
  VfpRecord vector = { .magic = VFP_MAGIC, .size = sizeof vector };

  context->uc_stack.ss_flags = PT_KEEP_SIGNAL_STACK;
  memcpy (&context->uc_sigmask, &state->signal_mask, sizeof state->signal_mask);
  /* r0 to cpsr lie in the same order in both. */
  memcpy ((guint8 *) &context->uc_mcontext + G_STRUCT_OFFSET (mcontext_t, arm_r0),
          state->registers.words, (CPSR + 1) * sizeof (gulong));
  memcpy (vector.registers, state->vector, MIN (state->vector_size, sizeof vector.registers));
  memcpy (context->uc_regspace, &vector, sizeof vector);
}

/* The address of a Thumb function is odd. That of @sigreturn is even, as it is Arm code. */
static void
prepare_call (PtRegisters *registers, gulong function, const gulong arguments[3], gulong frame,
              gulong sigreturn)
{
  gulong *r = registers->words;

  memcpy (r, arguments, 3 * sizeof *r);
  r[PC] = function & ~1ul;
  r[SP] = frame;
  r[LR] = sigreturn;
  r[CPSR] = (r[CPSR] & ~(THUMB_BIT | IF_THEN_BITS)) | (function & 1 ? THUMB_BIT : 0);
}

static gboolean
replace_system_call (int tid, int number)
{
  return ptrace (SET_SYSCALL_REQUEST, tid, NULL, number) == 0;
}

const PtProcessor pt_processor = {
  .elf_machine = EM_ARM,
  .pc = PC,
  .sp = SP,
  .call_number = R7,
  .call_arguments = { 0, 1, 2, 3, 4, 5 },
  .call_result = 0,
  .vector_sets = { NT_ARM_VFP },
  .sigreturn_mapping = "[sigpage]",
  .sigreturn_code = "\xad\x70\xa0\xe3", /* mov r7, #173; the svc after it varies by kernel */
  .sigreturn_size = 4,
  .fill_frame = fill_frame,
  .prepare_call = prepare_call,
  .replace_system_call = replace_system_call,
};

#endif
