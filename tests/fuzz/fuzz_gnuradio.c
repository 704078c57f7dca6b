/* Reads any bytes as the memory of a 32-bit GNU Radio 3.10.5, with its block registry at the start.
 * The seed is a source and a sink, joined by a buffer and by a message port. */
#include "collectors/gnuradio/rows.h"
#include "export/json.h"

#include <elf.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define BASE 0x10000000
#define SIZE 65536

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
look (PtGrMemory *memory, const PtGrLayout *layout, PtGrTracker *tracker)
{
  g_autoptr (PtGrScan) scan = pt_gr_scan_read (memory, layout, BASE, 0);
  g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();
  g_autoptr (GString) out = g_string_new (NULL);

  if (!scan)
    return;
  snapshot->time_s = 1;
  snapshot->interval_s = 1e-9;
  pt_snapshot_add_thread (snapshot, memory->pid, 1, "source0")->serial = 1;
  pt_snapshot_add_thread (snapshot, memory->pid, 2, "sink1")->serial = 2;
  pt_gr_rows_add (snapshot, memory->pid, scan, pt_gr_tracker_update (tracker, scan, snapshot));
  PT_EACH (PtLink, link, snapshot->links) {
    g_assert_nonnull (pt_snapshot_find_block (snapshot, link->from));
    g_assert_false (link->v[PT_LINK_PER_S] < 0 || link->v[PT_LINK_FILL_PCT] > 100);
  }
  pt_json_append (out, snapshot);
  g_assert_true (g_utf8_validate (out->str, (gssize) out->len, NULL));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static guint8 *image;
  static PtGrLayout layout;

  if (!image) {
    image = mmap ((void *) BASE, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_assert_true (image == (void *) BASE);
    g_assert_true (pt_gr_layout_find ("3.10.5", pt_gr_architecture_find (EM_ARM), &layout, NULL));
  }

  g_autoptr (PtGrMemory) memory = pt_gr_memory_new (getpid (), 4);
  PtGrTracker *tracker = pt_gr_tracker_new (getpid ());

  /* Each half of the input is the memory at one moment. */
  for (gsize half = 0; half < 2; half++) {
    memset (image, 0, SIZE);
    memcpy (image, data + half * (size / 2), MIN (size / 2, SIZE));
    look (memory, &layout, tracker);
  }
  pt_gr_tracker_free (tracker);
  return 0;
}
