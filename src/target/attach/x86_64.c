#include "target/attach/processor.h"

#if defined(__x86_64__) && defined(__LP64__)

#include <cpuid.h>
#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/reg.h>
#include <ucontext.h>

#define SYSCALL_SIZE 2
#define DIRECTION_FLAG 0x400
#define SHADOW_STACK_SET 0x204 /* NT_X86_SHSTK */

/* In the frame: the return address, placed as a call would leave it, then the context. */
#define RETURN_OFFSET 8
#define CONTEXT_OFFSET 16
#define VECTOR_OFFSET 1024

/* In an XSAVE area. */
#define SOFTWARE_OFFSET 464
#define HEADER_OFFSET 512
#define HEADER_END 576

static void
rewind_call (PtRegisters *registers)
{
  gulong *r = registers->words;

  /* The kernel's own codes for a call that it is going to restart. */
  if ((glong) r[ORIG_RAX] >= 0 && (glong) r[RAX] <= -512 && (glong) r[RAX] >= -516) {
    r[RAX] = r[ORIG_RAX];
    r[RIP] -= SYSCALL_SIZE;
  }
  r[ORIG_RAX] = -1;
}

/* A signal frame states which parts its XSAVE area has. Claiming more room than the thread is
 * entitled to makes the kernel drop the upper halves, so only the parts in use are counted. */
static void
describe_xsave_area (guint8 *area)
{
  struct _fpx_sw_bytes *software = (struct _fpx_sw_bytes *) (area + SOFTWARE_OFFSET);
  guint64 in_use = *(guint64 *) (area + HEADER_OFFSET);
  guint32 size = HEADER_END, end_mark = FP_XSTATE_MAGIC2;

  for (guint part = 2; part < 64; part++) {
    guint part_size, offset, unused[2];

    if (in_use >> part & 1 &&
        __get_cpuid_count (0xd, part, &part_size, &offset, &unused[0], &unused[1]))
      size = MAX (size, offset + part_size);
  }
  *software = (struct _fpx_sw_bytes){ .magic1 = FP_XSTATE_MAGIC1,
                                      .extended_size = size + sizeof end_mark,
                                      .xstate_bv = in_use | 3,
                                      .xstate_size = size };
  memcpy (area + size, &end_mark, sizeof end_mark);
}

static void
fill_frame (const PtThreadState *state, void *frame, gulong address, gulong sigreturn)
{
  static const guint8 order[] = { R8,  R9,  R10, R11, R12, R13, R14, R15, RDI,
                                  RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP, EFLAGS };
  const gulong *r = state->registers.words;
  guint8 *bytes = frame;
  ucontext_t *context = (ucontext_t *) (bytes + CONTEXT_OFFSET);

  G_STATIC_ASSERT (CONTEXT_OFFSET + sizeof (ucontext_t) <= VECTOR_OFFSET);
  memcpy (bytes + RETURN_OFFSET, &sigreturn, sizeof sigreturn);
  context->uc_stack.ss_flags = PT_KEEP_SIGNAL_STACK;
  memcpy (&context->uc_sigmask, &state->signal_mask, sizeof state->signal_mask);
  for (guint i = 0; i < G_N_ELEMENTS (order); i++)
    context->uc_mcontext.gregs[i] = r[order[i]];
  context->uc_mcontext.gregs[REG_CSGSFS] = r[CS] | r[SS] << 48;
  context->uc_mcontext.fpregs = (fpregset_t) (address + VECTOR_OFFSET);
  memcpy (bytes + VECTOR_OFFSET, state->vector, state->vector_size);
  if (state->vector_set == NT_X86_XSTATE)
    describe_xsave_area (bytes + VECTOR_OFFSET);
}

static void
prepare_call (PtRegisters *registers, gulong function, const gulong arguments[3], gulong frame,
              gulong sigreturn)
{
  gulong *r = registers->words;

  r[RIP] = function;
  r[RSP] = frame + RETURN_OFFSET;
  r[RDI] = arguments[0];
  r[RSI] = arguments[1];
  r[RDX] = arguments[2];
  r[RAX] = 0;
  r[EFLAGS] &= ~DIRECTION_FLAG;
}

static gboolean
replace_system_call (int tid, int number)
{
  return ptrace (PTRACE_POKEUSER, tid, ORIG_RAX * sizeof (gulong), (glong) number) == 0;
}

const PtProcessor pt_processor = {
  .elf_machine = EM_X86_64,
  .pc = RIP,
  .sp = RSP,
  .call_number = RAX,
  .call_arguments = { RDI, RSI, RDX, R10, R8, R9 },
  .call_result = RAX,
  .vector_sets = { NT_X86_XSTATE, NT_PRFPREG },
  .shadow_stack_set = SHADOW_STACK_SET,
  .sigreturn_code = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", /* mov $15, %rax; syscall */
  .sigreturn_size = 9,
  .rewind = rewind_call,
  .fill_frame = fill_frame,
  .prepare_call = prepare_call,
  .replace_system_call = replace_system_call,
};

#endif
