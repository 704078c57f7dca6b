#include "tracer/attach/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_THREAD_LOCAL_SIZE (1 << 20)
#define SMALLEST_COPY 1024

/* A raw system call, since a sanitizer's wrapper would object to the addresses. */
gboolean
pt_memory_read (guintptr address, void *buffer, gsize size)
{
  struct iovec local = { buffer, size }, remote = { (void *) address, size };

  return syscall (SYS_process_vm_readv, getpid (), &local, 1ul, &remote, 1ul, 0ul) == (glong) size;
}

GArray *
pt_memory_list_heaps (void)
{
  GArray *heaps = g_array_new (FALSE, FALSE, sizeof (PtRange));
  g_autofree char *maps = NULL;
  char *rest = NULL;

  if (!g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL))
    return heaps;
  for (char *line = strtok_r (maps, "\n", &rest); line; line = strtok_r (NULL, "\n", &rest)) {
    PtRange range;

    range.start = g_ascii_strtoull (line, &line, 16);
    range.end = g_ascii_strtoull (line + 1, &line, 16);
    if (g_str_has_prefix (line, " rw-p ") && !strchr (line, '/'))
      g_array_append_val (heaps, range);
  }
  return heaps;
}

static int
compare_address (const void *key, const void *element)
{
  guintptr address = *(const guintptr *) key;
  const PtRange *range = element;

  return (address >= range->end) - (address < range->start);
}

gpointer
pt_memory_find_range (GArray *ranges, guintptr address)
{
  return ranges->len ? bsearch (&address, ranges->data, ranges->len,
                                g_array_get_element_size (ranges), compare_address)
                     : NULL;
}

GArray *
pt_memory_list_threads (void)
{
  GArray *tids = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/task", 0, NULL);

  for (const char *name; folder && (name = g_dir_read_name (folder));) {
    int tid = (int) g_ascii_strtoll (name, NULL, 10);

    g_array_append_val (tids, tid);
  }
  return tids;
}

/* glibc keeps a thread's descriptor at the top of its stack, with the thread-local variables next
 * to it, and tells the kernel of a list head inside it. This works for running threads too. */
static guintptr
descriptor_of (int tid)
{
  guintptr head = 0;
  gsize size;

  syscall (SYS_get_robust_list, tid, &head, &size);
  return head;
}

static GArray *
clear_range (GArray *words, guintptr start, gsize size)
{
  for (guint i = 0; i < words->len; i++) {
    if (g_array_index (words, guintptr, i) - start < size)
      g_array_index (words, guintptr, i) = 0;
  }
  return words;
}

GArray *
pt_memory_copy_stack (int tid, gsize size)
{
  GArray *words = g_array_new (FALSE, FALSE, sizeof (guintptr));
  /* The kernel puts its random bytes just above the main thread's frames. */
  guintptr top = tid == getpid () ? getauxval (AT_RANDOM) : descriptor_of (tid);
  gsize own_depth = descriptor_of (0) - (guintptr) __builtin_frame_address (0);

  top -= top % sizeof (guintptr);
  for (size += MIN (own_depth, MAX_THREAD_LOCAL_SIZE); size >= SMALLEST_COPY && top > size;
       size = size * 3 / 4) {
    size -= size % sizeof (guintptr);
    g_array_set_size (words, size / sizeof (guintptr));
    if (pt_memory_read (top - size, words->data, size))
      return clear_range (words, top - size, size);
  }
  return g_array_set_size (words, 0);
}
