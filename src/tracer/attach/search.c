#include "tracer/attach/search.h"

#include "tracer/attach/claim.h"
#include "tracer/attach/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#define STACK_SIZE 65536
#define PAGES_AT_ONCE 4096
#define PAGES_PER_COPY 16

/* A streaming thread has its task and its pads on its stack, also while it is paused or stuck. */
static void
search_stacks (PtClaims *claims, GArray *heaps)
{
  g_autoptr (GArray) tids = pt_memory_list_threads ();
  g_autoptr (GHashTable) tried = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < tids->len; i++) {
    g_autoptr (GArray) stack = pt_memory_copy_stack (g_array_index (tids, int, i), STACK_SIZE);

    for (guint j = 0; j < stack->len; j++) {
      guintptr word = g_array_index (stack, guintptr, j);

      if (word && word % sizeof (guintptr) == 0 && g_hash_table_add (tried, (gpointer) word) &&
          pt_memory_find_range (heaps, word))
        pt_claims_try (claims, word);
    }
  }
}

/* Only pages that are in memory are read: the rest is mostly address space never used. */
static void
search_heap (PtClaims *claims, const PtRange *heap)
{
  gsize page = sysconf (_SC_PAGESIZE);
  g_autofree guintptr *copy = g_malloc (PAGES_PER_COPY * page);
  guchar resident[PAGES_AT_ONCE];

  for (gsize n_pages, at = heap->start; at < heap->end; at += n_pages * page) {
    n_pages = MIN ((heap->end - at) / page, PAGES_AT_ONCE);
    if (mincore ((void *) at, n_pages * page, resident) < 0)
      continue;
    for (gsize i = 0, run; i < n_pages; i += MAX (run, 1)) {
      for (run = 0; run < PAGES_PER_COPY && i + run < n_pages && resident[i + run] & 1;)
        run++;
      if (run > 0 && pt_memory_read (at + i * page, copy, run * page))
        pt_claims_try_copy (claims, at + i * page, copy, run * page / sizeof *copy);
    }
  }
}

GList *
pt_search_pipelines (void)
{
  g_autoptr (GArray) heaps = pt_memory_list_heaps ();
  PtClaims *claims = pt_claims_new ();

  search_stacks (claims, heaps);
  if (pt_claims_count (claims) == 0) {
    for (guint i = 0; i < heaps->len; i++)
      search_heap (claims, &g_array_index (heaps, PtRange, i));
  }
  return pt_claims_finish (claims);
}
