/* What borrowing a thread needs to know of the processor. One file per architecture defines it. */
#pragma once

#include <glib.h>
#include <signal.h>

#define PT_FRAME_SIZE 16384
#define PT_FRAME_ALIGNMENT 64

/* For the `uc_stack` of a frame: sigreturn ignores a mode that is not valid, and so leaves the
 * thread's alternate signal stack as it is. */
#define PT_KEEP_SIGNAL_STACK (SS_ONSTACK | SS_DISABLE)

/* The general registers, as ptrace's NT_PRSTATUS has them. */
typedef struct {
  gulong words[34];
} PtRegisters;

typedef struct {
  PtRegisters registers;
  guint64 signal_mask;
  guint vector_set; /* which register set `vector` holds */
  gsize vector_size;
  guint64 vector[(PT_FRAME_SIZE - 2048) / 8];
} PtThreadState;

typedef struct {
  guint16 elf_machine; /* EM_NONE where attaching is not supported */

  /* Indexes into PtRegisters. */
  guint pc;
  guint sp;
  guint call_number; /* of a system call that is about to be made */
  guint call_arguments[6];
  guint call_result;

  guint vector_sets[2];   /* the first that the kernel has is saved */
  guint shadow_stack_set; /* nonzero in its first word while return addresses are checked */

  /* Code that every process has and that makes the rt_sigreturn call, and the mapping that it is
   * in: NULL for the C library. */
  const char *sigreturn_mapping;
  const char *sigreturn_code;
  gsize sigreturn_size;

  /* Moves a thread whose system call was interrupted back to just before that call. NULL where the
   * kernel has done so by the time that the thread stops. */
  void (*rewind) (PtRegisters *registers);

  /* Fills @frame, which is zeroed and will lie at @address, with a signal frame of @state. */
  void (*fill_frame) (const PtThreadState *state, void *frame, gulong address, gulong sigreturn);

  /* Makes @registers call @function on the stack below @frame, and return to @sigreturn. */
  void (*prepare_call) (PtRegisters *registers, gulong function, const gulong arguments[3],
                        gulong frame, gulong sigreturn);

  /* At the entry of a system call, makes it another one. */
  gboolean (*replace_system_call) (int tid, int number);
} PtProcessor;

extern const PtProcessor pt_processor;
