#include "target/attach/load.h"

#include "model/error.h"
#include "model/text.h"
#include "target/attach/borrow.h"
#include "target/memfd.h"
#include "target/proc.h"
#include "target/remote.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SEARCH_US 1000000
#define RETRY_US 2000

typedef enum {
  DONE,
  FAILED,
  LOST, /* the thread was; another attempt may work */
} Outcome;

typedef struct {
  const PtHost *host;
  const char *library;
  GBytes *contents;
  PtBorrow *borrow;
} Load;

static gulong
store_text (Load *load, const char *text)
{
  return pt_borrow_store (load->borrow, text, strlen (text) + 1);
}

static gboolean
call_dlopen (Load *load, const char *path)
{
  return pt_borrow_call (load->borrow, load->host->dlopen, store_text (load, path),
                         RTLD_NOW | RTLD_NODELETE, 0);
}

/* Whether the process means by @its_path the file that we mean by @our_path. */
static gboolean
sees_as (int pid, const char *its_path, const char *our_path)
{
  g_autofree char *through_root = g_strdup_printf ("/proc/%d/root%s", pid, its_path);
  struct stat its, ours;

  return stat (through_root, &its) == 0 && stat (our_path, &ours) == 0 &&
         its.st_dev == ours.st_dev && its.st_ino == ours.st_ino;
}

/* Returns 0, or the cause. Only a memory file has seals, and only an empty one can be ours. */
static int
fill_memory_file (int pid, const char *name, GBytes *contents)
{
  int fd = pt_memfd_open (pid, name, O_WRONLY), cause = 0;
  gssize size = (gssize) g_bytes_get_size (contents);

  if (fd < 0)
    return errno;
  if (fcntl (fd, F_GET_SEALS) < 0 || lseek (fd, 0, SEEK_END) != 0)
    cause = EEXIST;
  else if (write (fd, g_bytes_get_data (contents, NULL), size) != size)
    cause = ENOMEM;
  close (fd);
  return cause;
}

static Outcome
fail_copy (int cause, GError **error)
{
  pt_fail (error, "the tracer could not be handed to it (%s); %s", g_strerror (cause),
           PT_RESTART_TRACED);
  return FAILED;
}

/* For a process that cannot see or read our file. The doubled slash keeps the name apart from one
 * that the program may load later, and its pid lets a debugger tell whose descriptor was meant. */
static Outcome
load_copy (Load *load, GError **error)
{
  const PtHost *host = load->host;
  /* A loader that was killed may have left one open. */
  g_autofree char *name = g_strdup_printf ("%s.%u", PT_ATTACH_LIBRARY, (guint) g_get_real_time ());

  if (!pt_borrow_call (load->borrow, host->syscall, SYS_memfd_create, store_text (load, name),
                       MFD_CLOEXEC))
    return LOST;

  int fd = (int) pt_borrow_system_result (load->borrow);

  if (fd < 0)
    return fail_copy (-fd, error);

  g_autofree char *ours = g_strdup_printf ("/proc/%d/fd/%d", host->pid, fd);
  g_autofree char *by_pid = g_strdup_printf (
      "/proc/%d/fd//%d", (int) pt_proc_status_number (host->pid, host->pid, "NSpid"), fd);
  g_autofree char *by_self = g_strdup_printf ("/proc/self/fd//%d", fd);

  int cause = fill_memory_file (host->pid, name, load->contents);

  if (!cause)
    call_dlopen (load, sees_as (host->pid, by_pid, ours) ? by_pid : by_self);
  if (!pt_borrow_call (load->borrow, host->syscall, SYS_close, fd, 0))
    return LOST;
  return cause ? fail_copy (cause, error) : DONE;
}

/* g_once_impl() serves to call dlerror() and keep its result in memory. */
static Outcome
explain_failure (Load *load, GError **error)
{
  const PtHost *host = load->host;
  GOnce once = G_ONCE_INIT;
  gulong address = pt_borrow_store (load->borrow, &once, sizeof once);
  char text[256] = "";

  if (!pt_borrow_call (load->borrow, host->once, address, host->dlerror, 0) ||
      !pt_remote_read (host->pid, address, &once, sizeof once))
    return LOST;
  for (guint i = 0; i < sizeof text - 1 && (i == 0 || text[i - 1]); i++)
    pt_remote_read (host->pid, (guintptr) once.retval + i, &text[i], 1);
  if (!*text)
    return LOST;

  g_autofree char *cause = pt_text_make_printable (text);

  pt_fail (error,
           "it could not load the tracer (%s); install a pipetop built for its system "
           "where it runs, and attach with that",
           cause);
  return FAILED;
}

static Outcome
load_and_start (Load *load, PtGuest guest, GError **error)
{
  int pid = load->host->pid;

  if (!guest.entry && sees_as (pid, load->library, load->library)) {
    if (!call_dlopen (load, load->library))
      return LOST;
    if (!pt_host_find_guest (pid, &guest, error))
      return FAILED;
  }
  if (!guest.entry) {
    Outcome outcome = load_copy (load, error);

    if (outcome != DONE)
      return outcome;
    if (!pt_host_find_guest (pid, &guest, error))
      return FAILED;
  }
  if (!guest.entry)
    return explain_failure (load, error);
  /* Another thread is still loading it. */
  if (guest.state == PT_ATTACH_LOADING)
    return LOST;
  return pt_borrow_call (load->borrow, guest.entry, 0, 0, 0) ? DONE : LOST;
}

/* Where that is allowed, other work does not get between us and a thread that we hold. */
static void
set_urgent (gboolean urgent)
{
  sched_setscheduler (0, urgent ? SCHED_FIFO : SCHED_OTHER, &(struct sched_param){ urgent });
}

static Outcome
attempt (Load *load, PtParkedSearch *search, GError **error)
{
  PtParked parked;
  PtGuest guest;

  if (!pt_host_find_guest (search->pid, &guest, error))
    return FAILED;
  if (!pt_parked_find (search, &parked))
    return LOST;
  if (!pt_host_check_untraced (search->pid, parked.tid, error))
    return FAILED;
  set_urgent (TRUE);

  g_autoptr (PtBorrow) borrow = pt_borrow_new (search->pid, &parked, load->host->sigreturn);

  if (!borrow) {
    if (errno == EAGAIN || errno == ESRCH)
      return LOST;
    pt_host_explain (search->pid, errno, error);
    return FAILED;
  }
  load->borrow = borrow;
  return load_and_start (load, guest, error);
}

gboolean
pt_load (const PtHost *host, const char *library, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (library, FALSE, error);

  if (!file)
    return FALSE;

  g_autoptr (GBytes) contents = g_mapped_file_get_bytes (file);
  Load load = { .host = host, .library = library, .contents = contents };
  PtParkedSearch search = { .pid = host->pid, .started_us = g_get_monotonic_time () };
  PtHost again;

  do {
    Outcome outcome = attempt (&load, &search, error);

    set_urgent (FALSE);
    if (outcome != LOST)
      return outcome == DONE;
    g_usleep (RETRY_US);
  } while (g_get_monotonic_time () - search.started_us < SEARCH_US);

  /* It may have been stopped, or have ended, in the meantime. */
  return pt_host_examine (&again, host->pid, error) &&
         pt_fail (error, "none of its threads paused at a safe place within a second; try "
                         "again, or " PT_RESTART_TRACED);
}
