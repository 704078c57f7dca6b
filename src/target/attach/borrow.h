/* Has one thread of another process call functions, then puts it back as it was.
 *
 * Every call returns into a signal frame that holds the thread's state. So the borrower may die or
 * give up at any moment: the thread finishes the call and restores itself. Run this in a process of
 * its own with a deadline, since nothing here times out. */
#pragma once

#include "target/attach/parked.h"

typedef struct PtBorrow PtBorrow;

/* @sigreturn is the address of pt_processor.sigreturn_code in the process. NULL leaves the cause in
 * errno: EAGAIN if the thread has moved on, ENOTSUP if it has a shadow stack, or ptrace's. */
PtBorrow *pt_borrow_new (int pid, const PtParked *parked, gulong sigreturn);
/* Gives the thread back. A timed wait goes on for the time that it had left. */
void pt_borrow_free (PtBorrow *borrow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtBorrow, pt_borrow_free)

/* Copies an argument into the process; there is room for a path and a little more. */
gulong pt_borrow_store (PtBorrow *borrow, const void *data, gsize size);

/* FALSE if the thread was lost, to a stop signal or with its process; so is every later call. */
gboolean pt_borrow_call (PtBorrow *borrow, gulong function, gulong first, gulong second,
                         gulong third);
/* The result of the last system call that the function made. Its own is overwritten on return. */
glong pt_borrow_system_result (const PtBorrow *borrow);
