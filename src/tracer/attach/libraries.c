#include "tracer/attach/libraries.h"

#include <link.h>
#include <string.h>

static void
read_needed (PtLibrary *library, const ElfW (Dyn) * dynamic, guintptr bias)
{
  guintptr strings = 0;

  for (const ElfW (Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB)
      strings = entry->d_un.d_ptr;
  }
  /* glibc relocates it in place, and musl does not. */
  if (strings < bias)
    strings += bias;
  for (const ElfW (Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_NEEDED)
      g_ptr_array_add (library->needed, g_path_get_basename ((char *) strings + entry->d_un.d_val));
  }
}

static int
add_library (struct dl_phdr_info *info, size_t size, void *libraries)
{
  PtLibrary library = { .path = g_strdup (info->dlpi_name ? info->dlpi_name : ""),
                        .needed = g_ptr_array_new_with_free_func (g_free) };
  const char *slash = strrchr (library.path, '/');

  library.name = slash ? slash + 1 : library.path;
  for (guint i = 0; i < info->dlpi_phnum; i++) {
    const ElfW (Phdr) *segment = &info->dlpi_phdr[i];
    guintptr start = info->dlpi_addr + segment->p_vaddr;

    if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
      library.code = (PtRange){ start, start + segment->p_memsz };
    else if (segment->p_type == PT_DYNAMIC)
      read_needed (&library, (const ElfW (Dyn) *) start, info->dlpi_addr);
  }
  g_array_append_val (libraries, library);
  return 0;
}

static void
clear_library (gpointer data)
{
  PtLibrary *library = data;

  g_free (library->path);
  g_ptr_array_unref (library->needed);
}

static int
compare_addresses (gconstpointer a, gconstpointer b)
{
  const PtRange *first = a, *second = b;

  return (first->start > second->start) - (first->start < second->start);
}

static void
mark_gstreamer (GArray *libraries)
{
  g_autoptr (GHashTable) unmarked = g_hash_table_new (g_str_hash, g_str_equal);
  GQueue queue = G_QUEUE_INIT;

  for (guint i = 0; i < libraries->len; i++) {
    PtLibrary *library = &g_array_index (libraries, PtLibrary, i);

    if (g_str_has_prefix (library->name, "libgst"))
      g_queue_push_tail (&queue, library);
    else
      g_hash_table_insert (unmarked, (gpointer) library->name, library);
  }
  for (PtLibrary *library; (library = g_queue_pop_head (&queue));) {
    library->of_gstreamer = TRUE;
    for (guint i = 0; i < library->needed->len; i++) {
      PtLibrary *needed = g_hash_table_lookup (unmarked, library->needed->pdata[i]);

      if (g_hash_table_remove (unmarked, library->needed->pdata[i]))
        g_queue_push_tail (&queue, needed);
    }
  }
}

GArray *
pt_libraries_list (void)
{
  GArray *libraries = g_array_new (FALSE, FALSE, sizeof (PtLibrary));

  g_array_set_clear_func (libraries, clear_library);
  dl_iterate_phdr (add_library, libraries);
  g_array_sort (libraries, compare_addresses);
  mark_gstreamer (libraries);
  return libraries;
}

const PtLibrary *
pt_libraries_find_path (GArray *libraries, const char *path)
{
  for (guint i = 0; i < libraries->len; i++) {
    const PtLibrary *library = &g_array_index (libraries, PtLibrary, i);

    if (strcmp (library->path, path) == 0)
      return library;
  }
  return NULL;
}

gboolean
pt_library_uses (const PtLibrary *user, const PtLibrary *library)
{
  return user == library ||
         g_ptr_array_find_with_equal_func (user->needed, library->name, g_str_equal, NULL);
}

gboolean
pt_libraries_program_uses (GArray *libraries, const PtLibrary *library)
{
  for (guint i = 0; i < libraries->len; i++) {
    const PtLibrary *user = &g_array_index (libraries, PtLibrary, i);

    if (!user->of_gstreamer && pt_library_uses (user, library))
      return TRUE;
  }
  return FALSE;
}
