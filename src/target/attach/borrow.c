#include "target/attach/borrow.h"

#include "target/attach/processor.h"
#include "target/remote.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define RED_ZONE 128
#define SCRATCH_SIZE (PATH_MAX + 512)
#define LONGEST_SIGRETURN 12
#define LONGEST_SYSCALL_INSTRUCTION 4

/* The kernel's codes for an interrupted call that it will make again; the last one goes on where
 * it left off, through restart_syscall. */
#define ERESTARTSYS 512
#define ERESTART_RESTARTBLOCK 516

typedef enum {
  STOP_INTERRUPT = SIGTRAP | PTRACE_EVENT_STOP << 8,
  STOP_SYSTEM_CALL = SIGTRAP | 0x80,
} Stop;

struct PtBorrow {
  int tid;
  gboolean lost;
  int signal;       /* that it was about to receive when it was lost */
  gboolean moved;   /* it has called something */
  gboolean resumes; /* its wait has a remaining time in the kernel */
  gulong sigreturn;
  gulong frame; /* below the scratch area, which is below the thread's own stack */
  gsize stored_size;
  glong system_result;
  gsize registers_size;
  PtThreadState saved;
};

static gboolean
get_set (int tid, guint set, void *data, gsize *size)
{
  struct iovec vector = { data, *size };
  gboolean got = ptrace (PTRACE_GETREGSET, tid, (gulong) set, &vector) == 0;

  *size = vector.iov_len;
  return got;
}

static gboolean
put_set (int tid, guint set, const void *data, gsize size)
{
  struct iovec vector = { (void *) data, size };

  return ptrace (PTRACE_SETREGSET, tid, (gulong) set, &vector) == 0;
}

static gboolean
get_registers (PtBorrow *self, PtRegisters *registers)
{
  self->registers_size = sizeof *registers;
  return get_set (self->tid, NT_PRSTATUS, registers, &self->registers_size);
}

static gboolean
put_registers (PtBorrow *self, const PtRegisters *registers)
{
  return put_set (self->tid, NT_PRSTATUS, registers, self->registers_size);
}

static gboolean
put_signal_mask (PtBorrow *self, guint64 mask)
{
  return ptrace (PTRACE_SETSIGMASK, self->tid, sizeof mask, &mask) == 0;
}

/* WNOWAIT leaves a signal with the thread, so that it is still delivered if we die here. */
static gboolean
await (PtBorrow *self, Stop stop)
{
  siginfo_t info = { 0 };

  if (waitid (P_PID, self->tid, &info, WSTOPPED | WEXITED | WNOWAIT | __WALL) < 0 ||
      info.si_code != CLD_TRAPPED)
    return FALSE;
  if (info.si_status < NSIG)
    self->signal = info.si_status;
  return info.si_status == (int) stop;
}

static gboolean
run_to_system_call (PtBorrow *self)
{
  return ptrace (PTRACE_SYSCALL, self->tid, NULL, NULL) == 0 && await (self, STOP_SYSTEM_CALL);
}

static gboolean
interrupt (PtBorrow *self)
{
  return ptrace (PTRACE_INTERRUPT, self->tid, NULL, NULL) == 0;
}

/* From a stop in a system call to one on the way out of the kernel, before any instruction runs.
 * Only there do all registers take the values that they are given. */
static gboolean
leave_system_call (PtBorrow *self)
{
  return interrupt (self) && ptrace (PTRACE_CONT, self->tid, NULL, NULL) == 0 &&
         await (self, STOP_INTERRUPT);
}

/* The thread may have woken between being chosen and being stopped. */
static gboolean
is_still_parked (const PtRegisters *registers, const PtParked *parked)
{
  const gulong *r = registers->words;
  gulong arguments[6];

  for (guint i = 0; i < G_N_ELEMENTS (arguments); i++)
    arguments[i] = r[pt_processor.call_arguments[i]];
  return r[pt_processor.sp] == parked->sp && r[pt_processor.pc] < parked->pc &&
         parked->pc - r[pt_processor.pc] <= LONGEST_SYSCALL_INSTRUCTION &&
         pt_parked_classify (r[pt_processor.call_number], arguments) <=
             MAX (parked->wait, PT_WAIT_CONDITION);
}

/* Lets the thread enter its call again and interrupts it once more, to see how the kernel means to
 * restart it: on Arm the first stop does not tell. */
static gboolean
learn_restart (PtBorrow *self)
{
  PtRegisters registers;

  if (!run_to_system_call (self) || !interrupt (self) || !run_to_system_call (self) ||
      !get_registers (self, &registers))
    return FALSE;

  glong code = -(glong) registers.words[pt_processor.call_result];

  self->resumes = code == ERESTART_RESTARTBLOCK;
  return code >= ERESTARTSYS && code <= ERESTART_RESTARTBLOCK && leave_system_call (self);
}

static gboolean
has_shadow_stack (int tid)
{
  guint64 words[3] = { 0 };
  gsize size = sizeof words;

  return pt_processor.shadow_stack_set &&
         get_set (tid, pt_processor.shadow_stack_set, words, &size) && words[0];
}

static gboolean
save_vector_registers (int tid, PtThreadState *state)
{
  for (guint i = 0; i < G_N_ELEMENTS (pt_processor.vector_sets); i++) {
    state->vector_set = pt_processor.vector_sets[i];
    state->vector_size = sizeof state->vector;
    if (state->vector_set && get_set (tid, state->vector_set, state->vector, &state->vector_size))
      return state->vector_size < sizeof state->vector;
  }
  return FALSE;
}

static gboolean
write_frame (PtBorrow *self)
{
  g_autofree void *frame = g_malloc0 (PT_FRAME_SIZE);
  gulong sp = self->saved.registers.words[pt_processor.sp];

  self->frame = (sp - RED_ZONE - SCRATCH_SIZE - PT_FRAME_SIZE) & -(gulong) PT_FRAME_ALIGNMENT;
  pt_processor.fill_frame (&self->saved, frame, self->frame, self->sigreturn);
  return pt_remote_write (self->tid, self->frame, frame, PT_FRAME_SIZE);
}

/* Since its addresses were looked up, the process may have run another program, and the thread's
 * id may have gone to another process. */
static gboolean
is_same_program (PtBorrow *self, int pid)
{
  char code[LONGEST_SIGRETURN], path[64];

  g_snprintf (path, sizeof path, "/proc/%d/task/%d", pid, self->tid);
  return access (path, F_OK) == 0 &&
         pt_remote_read (self->tid, self->sigreturn, code, pt_processor.sigreturn_size) &&
         memcmp (code, pt_processor.sigreturn_code, pt_processor.sigreturn_size) == 0;
}

/* Returns 0, or the cause. */
static int
take (PtBorrow *self, int pid, const PtParked *parked)
{
  PtThreadState *saved = &self->saved;

  if (!interrupt (self) || !await (self, STOP_INTERRUPT) ||
      !get_registers (self, &saved->registers))
    return EAGAIN;
  if (pt_processor.rewind)
    pt_processor.rewind (&saved->registers);
  if (!is_still_parked (&saved->registers, parked) || !is_same_program (self, pid))
    return EAGAIN;
  if (has_shadow_stack (self->tid))
    return ENOTSUP;
  if (ptrace (PTRACE_GETSIGMASK, self->tid, sizeof saved->signal_mask, &saved->signal_mask) < 0 ||
      !save_vector_registers (self->tid, saved) || !learn_restart (self) || !write_frame (self))
    return EAGAIN;
  return 0;
}

PtBorrow *
pt_borrow_new (int pid, const PtParked *parked, gulong sigreturn)
{
  /* Without TRACESYSGOOD, our death during a system call stop would send the thread SIGTRAP. */
  if (ptrace (PTRACE_SEIZE, parked->tid, NULL, (gulong) PTRACE_O_TRACESYSGOOD) < 0)
    return NULL;

  PtBorrow *self = g_new0 (PtBorrow, 1);

  self->tid = parked->tid;
  self->sigreturn = sigreturn;

  int cause = take (self, pid, parked);

  if (cause)
    g_clear_pointer (&self, pt_borrow_free);
  errno = cause;
  return self;
}

gulong
pt_borrow_store (PtBorrow *self, const void *data, gsize size)
{
  gulong address = self->frame + PT_FRAME_SIZE + self->stored_size;

  if (size > SCRATCH_SIZE - self->stored_size || self->lost ||
      !pt_remote_write (self->tid, address, data, size))
    self->lost = TRUE;
  else
    self->stored_size += (size + 15) & ~(gsize) 15;
  return address;
}

/* Leaves the thread just before its sigreturn, which would forget the time left of its wait. At
 * each step here, a thread that is let go still ends up in that sigreturn. */
static gboolean
run_to_return (PtBorrow *self)
{
  PtRegisters registers;

  while (run_to_system_call (self) && get_registers (self, &registers)) {
    if (registers.words[pt_processor.pc] - self->sigreturn <= LONGEST_SIGRETURN) {
      registers.words[pt_processor.pc] = self->sigreturn;
      return put_registers (self, &registers) &&
             pt_processor.replace_system_call (self->tid, SYS_getpid) && leave_system_call (self);
    }
    self->system_result = (glong) registers.words[pt_processor.call_result];
  }
  return FALSE;
}

gboolean
pt_borrow_call (PtBorrow *self, gulong function, gulong first, gulong second, gulong third)
{
  const gulong arguments[] = { first, second, third };
  PtRegisters registers = self->saved.registers;

  if (self->lost)
    return FALSE;
  pt_processor.prepare_call (&registers, function, arguments, self->frame, self->sigreturn);
  self->moved = TRUE;
  /* Signals are blocked only once the thread is bound for the frame, which unblocks them. */
  self->lost = !put_registers (self, &registers) || !put_signal_mask (self, G_MAXUINT64) ||
               !run_to_return (self);
  return !self->lost;
}

glong
pt_borrow_system_result (const PtBorrow *self)
{
  return self->system_result;
}

/* The general registers go last: until then the frame would put everything right. */
static void
restore (PtBorrow *self)
{
  const PtThreadState *saved = &self->saved;

  if (put_set (self->tid, saved->vector_set, saved->vector, saved->vector_size) &&
      put_signal_mask (self, saved->signal_mask) && put_registers (self, &saved->registers) &&
      self->resumes && run_to_system_call (self))
    pt_processor.replace_system_call (self->tid, SYS_restart_syscall);
}

void
pt_borrow_free (PtBorrow *self)
{
  if (self->moved && !self->lost)
    restore (self);
  ptrace (PTRACE_DETACH, self->tid, NULL, (gulong) self->signal);
  g_free (self);
}
