#include "target/attach/host.h"

#include "config.h"
#include "model/error.h"
#include "model/snapshot.h"
#include "target/attach/processor.h"
#include "target/maps.h"
#include "target/proc.h"
#include "target/remote.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define SEARCH_STEP 65536
#define MAX_SEARCHED_SIZE (16 << 20)

/* Yama does not restrict the reading of `maps`, so it is the cause only where that is allowed. */
static gboolean
explain_permission (int pid, GError **error)
{
  char text[8];

  if (!pt_proc_read (AT_FDCWD, text, sizeof text, "/proc/%d/maps", pid) && geteuid () != 0)
    return pt_fail (error, "it is not yours to debug; run pipetop with sudo");
  if (!pt_proc_read (AT_FDCWD, text, sizeof text, "/proc/sys/kernel/yama/ptrace_scope"))
    text[0] = '0';
  if (text[0] == '3')
    return pt_fail (error, "Yama forbids debugging until the next boot "
                           "(kernel.yama.ptrace_scope is 3); " PT_RESTART_TRACED);
  if (geteuid () == 0)
    return pt_fail (error, "root may not debug it here; give pipetop CAP_SYS_PTRACE (in a "
                           "container, --cap-add SYS_PTRACE), or " PT_RESTART_TRACED);
  if (text[0] != '0')
    return pt_fail (error, "Yama restricts debugging; run pipetop with sudo, or "
                           "`sudo sysctl kernel.yama.ptrace_scope=0`");
  return pt_fail (error, "a security policy forbids debugging it; run pipetop with sudo, "
                         "or " PT_RESTART_TRACED);
}

gboolean
pt_host_explain (int pid, int cause, GError **error)
{
  PtProcStat stat;

  if (!pt_proc_stat (pid, &stat) || pt_proc_stat_has_ended (&stat))
    return pt_fail (error, "it has ended");
  if (cause == EPERM || cause == EACCES)
    return explain_permission (pid, error);
  if (cause == ENOTSUP)
    return pt_fail (error, "it runs with a shadow stack; " PT_RESTART_TRACED);
  return pt_fail (error, "it cannot be debugged (%s); " PT_RESTART_TRACED, g_strerror (cause));
}

gboolean
pt_host_check_untraced (int pid, int tid, GError **error)
{
  int debugger = (int) pt_proc_status_number (pid, tid, "TracerPid");

  return debugger <= 0 ||
         pt_fail (error, "it is already traced by process %d; detach that debugger first",
                  debugger);
}

/* Each thread has filters of its own, and the tracer runs on any that streams. */
static gboolean
check_unconfined (int pid, GError **error)
{
  g_autoptr (GArray) tids = pt_proc_tids (pid);

  PT_EACH (int, tid, tids) {
    if (pt_proc_status_number (pid, *tid, "Seccomp") > 0)
      return pt_fail (error,
                      "it is confined by seccomp, which could kill it for loading the tracer; %s",
                      PT_RESTART_TRACED);
  }
  return TRUE;
}

static gboolean
check_architecture (int pid, const PtMapping *libc, GError **error)
{
  ElfW (Ehdr) header;

  if (!pt_remote_read (pid, libc->start, &header, sizeof header))
    return pt_host_explain (pid, errno, error);
  if (header.e_machine != pt_processor.elf_machine ||
      header.e_ident[EI_CLASS] != (sizeof (gulong) == 8 ? ELFCLASS64 : ELFCLASS32))
    return pt_fail (error, "it is of another architecture; use a pipetop built for that");
  return TRUE;
}

static gulong
search_mapping (int pid, const PtMapping *mapping)
{
  gsize overlap = pt_processor.sigreturn_size;
  g_autofree char *code = g_malloc (SEARCH_STEP + overlap);
  guint64 end = MIN (mapping->end, mapping->start + MAX_SEARCHED_SIZE);

  for (guint64 at = mapping->start; at < end; at += SEARCH_STEP) {
    gsize size = MIN (SEARCH_STEP + overlap, end - at);
    const char *found = pt_remote_read (pid, at, code, size)
                            ? memmem (code, size, pt_processor.sigreturn_code, overlap)
                            : NULL;

    if (found)
      return at + (found - code);
  }
  return 0;
}

static gulong
find_sigreturn (int pid, const PtMaps *maps, const PtMapping *libc)
{
  const char *home = pt_processor.sigreturn_mapping ? pt_processor.sigreturn_mapping : libc->path;
  gulong address = 0;

  for (guint i = 0; i < maps->n_mappings && !address; i++) {
    if (maps->mappings[i].executable && strcmp (maps->mappings[i].path, home) == 0)
      address = search_mapping (pid, &maps->mappings[i]);
  }
  return address;
}

/* A library, as opposed to a view of its file that the program has mapped: that has no code. */
static const PtMapping *
find_library (const PtMaps *maps, const char *prefix)
{
  const PtMapping *first = NULL;

  for (guint i = 0; i < maps->n_mappings; i++) {
    const PtMapping *mapping = &maps->mappings[i];
    const char *slash = strrchr (mapping->path, '/');

    if (!slash || !g_str_has_prefix (slash + 1, prefix))
      continue;
    if (mapping->offset == 0)
      first = mapping;
    if (mapping->executable && first && first->inode == mapping->inode)
      return first;
  }
  return NULL;
}

static const PtMapping *
find_libc (const PtMaps *maps)
{
  static const char *const names[] = { "libc.so", "libc-2.", "ld-musl-" };
  const PtMapping *libc = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names) && !libc; i++)
    libc = find_library (maps, names[i]);
  return libc;
}

static gulong
symbol_of (int pid, const PtMapping *library, const char *name)
{
  return library ? pt_remote_symbol (pid, library->start, name) : 0;
}

static gboolean
find_functions (PtHost *host, const PtMaps *maps, const PtMapping *libc, GError **error)
{
  int pid = host->pid;
  /* Before glibc 2.34 they are in libdl, which GStreamer needs too. */
  const PtMapping *loader = symbol_of (pid, libc, "dlopen") ? libc : find_library (maps, "libdl");

  host->dlopen = symbol_of (pid, loader, "dlopen");
  host->dlerror = symbol_of (pid, loader, "dlerror");
  host->syscall = symbol_of (pid, libc, "syscall");
  host->once = symbol_of (pid, find_library (maps, "libglib-2.0.so"), "g_once_impl");
  host->sigreturn = find_sigreturn (pid, maps, libc);
  if (!host->dlopen || !host->dlerror || !host->syscall || !host->once || !host->sigreturn)
    return pt_fail (error, "its C library is not one that pipetop knows; %s", PT_RESTART_TRACED);
  return TRUE;
}

static PtMaps *
read_maps (int pid, GError **error)
{
  PtMaps *maps = pt_maps_read (pid, NULL);

  if (maps && maps->n_mappings > 0)
    return maps;
  pt_host_explain (pid, maps ? ESRCH : EACCES, error);
  g_clear_pointer (&maps, pt_maps_free);
  return NULL;
}

gboolean
pt_host_examine (PtHost *host, int pid, GError **error)
{
  PtProcStat stat;

  *host = (PtHost){ .pid = pid };
  if (pt_processor.elf_machine == EM_NONE)
    return pt_fail (error, "that needs x86-64 or Arm; " PT_RESTART_TRACED);

  g_autoptr (PtMaps) maps = read_maps (pid, error);

  if (!maps)
    return FALSE;

  const PtMapping *libc = find_libc (maps);

  if (!libc)
    return pt_fail (error, "it is statically linked and cannot load the tracer; link it "
                           "dynamically, or leave out --attach to see its threads");
  if (!check_architecture (pid, libc, error))
    return FALSE;
  if (!find_library (maps, "libgstreamer-1.0.so"))
    return pt_fail (error, "it has not loaded GStreamer; leave out --attach to see its "
                           "threads, or choose another process");
  if (!pt_host_check_untraced (pid, pid, error) || !check_unconfined (pid, error))
    return FALSE;
  if (pt_proc_stat (pid, &stat) && stat.state == 'T')
    return pt_fail (error, "it is stopped; continue it with `kill -CONT %d`", pid);
  return find_functions (host, maps, libc, error);
}

gboolean
pt_host_find_guest (int pid, PtGuest *guest, GError **error)
{
  g_autoptr (PtMaps) maps = read_maps (pid, error);

  *guest = (PtGuest){ 0 };
  if (!maps)
    return FALSE;

  const PtMapping *library = find_library (maps, PT_ATTACH_LIBRARY);

  if (!library)
    library = find_library (maps, "memfd:" PT_ATTACH_LIBRARY);
  if (!library)
    return TRUE;
  guest->entry = symbol_of (pid, library, PT_ATTACH_ENTRY);
  guest->status = symbol_of (pid, library, PT_ATTACH_STATUS);
  return pt_host_update_guest (pid, guest, error);
}

gboolean
pt_host_update_guest (int pid, PtGuest *guest, GError **error)
{
  PtAttachStatus status = { 0 };

  if (!pt_remote_read (pid, guest->status, &status, sizeof status) &&
      (guest->status || errno != EFAULT))
    return pt_host_explain (pid, errno, error);
  if (!guest->entry || strncmp (status.version, PT_VERSION, sizeof status.version) != 0)
    return pt_fail (error, "it holds the tracer of another version of pipetop; use that "
                           "version, or restart the process");
  guest->state = status.state;
  return TRUE;
}
