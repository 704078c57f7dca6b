#include "collectors/gnuradio/process.h"

#include "model/error.h"
#include "target/maps.h"
#include "target/remote.h"

#include <elf.h>
#include <unistd.h>

#define MAX_TID_OFFSET 4096

static gpointer
refuse_access (GError **error)
{
  g_autofree char *yama = NULL;

  g_file_get_contents ("/proc/sys/kernel/yama/ptrace_scope", &yama, NULL, NULL);
  pt_fail (error, "no permission to read its memory; %s",
           geteuid () == 0        ? "give pipetop the capability SYS_PTRACE"
           : yama && *yama == '1' ? "use sudo, or start it with pipetop -- COMMAND"
                                  : "use sudo");
  return NULL;
}

/* glibc describes the member to debuggers as its bits, its count and its offset. */
static guint
find_tid_offset (int pid, const PtMaps *maps, const PtGrArchitecture *architecture)
{
  const PtMapping *libc = pt_maps_find_file (maps, "libc.so");
  guint64 address = libc ? pt_remote_symbol (pid, libc->start, "_thread_db_pthread_tid") : 0;
  guint32 member[3];

  if (address && pt_remote_read (pid, address, member, sizeof member) && member[2] < MAX_TID_OFFSET)
    return member[2];
  return architecture->tid_offset;
}

/* A C++ program that names the registry has its own copy, which the library then uses. */
static guint64
find_registry (int pid, const PtMaps *maps, const PtMapping *library)
{
  g_autofree char *link = g_strdup_printf ("/proc/%d/exe", pid);
  g_autofree char *program = g_file_read_link (link, NULL);
  g_autofree char *name = program ? g_path_get_basename (program) : NULL;
  const PtMapping *mapping = name ? pt_maps_find_file (maps, name) : NULL;
  guint64 copy = mapping ? pt_remote_symbol (pid, mapping->start, "global_block_registry") : 0;

  return copy ? copy : pt_remote_symbol (pid, library->start, "global_block_registry");
}

PtGrProcess *
pt_gr_process_open (int pid, GError **error)
{
  g_autoptr (GError) maps_error = NULL;
  g_autoptr (PtMaps) maps = pt_maps_read (pid, &maps_error);
  const PtMapping *library = maps ? pt_maps_find_file (maps, PT_GR_LIBRARY) : NULL;
  Elf32_Ehdr header; /* up to e_machine, both classes are alike */

  if (g_error_matches (maps_error, G_FILE_ERROR, G_FILE_ERROR_ACCES))
    return refuse_access (error);
  if (!library) {
    pt_fail (error, "it has not loaded " PT_GR_LIBRARY);
    return NULL;
  }
  if (!pt_remote_read (pid, library->start, &header, sizeof header))
    return refuse_access (error);

  g_autoptr (PtGrProcess) process = g_new0 (PtGrProcess, 1);
  const PtGrArchitecture *architecture = pt_gr_architecture_find (header.e_machine);

  process->version = pt_gr_version_of_library (library->path);
  if (!architecture || !process->version) {
    pt_fail (error, "%s is of an unknown %s", library->path,
             architecture ? "version" : "architecture");
    return NULL;
  }
  if (!pt_gr_layout_find (process->version, architecture, &process->layout, error))
    return NULL;

  process->registry = find_registry (pid, maps, library);
  if (!process->registry) {
    pt_fail (error, "%s exports no block registry", library->path);
    return NULL;
  }
  process->tid_offset = find_tid_offset (pid, maps, architecture);
  process->memory = pt_gr_memory_new (pid, architecture->word);
  return g_steal_pointer (&process);
}

void
pt_gr_process_free (PtGrProcess *process)
{
  g_clear_pointer (&process->memory, pt_gr_memory_free);
  g_free (process->version);
  g_free (process);
}
