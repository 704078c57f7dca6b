/* One look at the blocks, buffers and message connections in a GNU Radio process. */
#pragma once

#include "collectors/gnuradio/layout.h"
#include "collectors/gnuradio/memory.h"

#define PT_GR_MAX_BLOCKS 20000
#define PT_GR_MAX_PORTS 4096

typedef struct PtGrBlock PtGrBlock;

/* One end of a buffer. The rest is valid only if `capacity` is not 0. */
typedef struct {
  guint capacity; /* in items */
  guint item_size;
  guint64 count; /* items read or written since the flowgraph last started */
} PtGrPort;

typedef struct {
  PtGrPort port;
  PtGrBlock *from;
  guint from_port;
  gint64 waiting; /* items, or -1 if the buffer moved too fast to tell */
} PtGrInput;

struct PtGrBlock {
  guint64 address;
  guint64 unique_id;
  const char *type;
  const char *symbol_name;
  const char *alias; /* "" if it has none */
  const char *class_name;
  int tid; /* of the thread that last ran it, or of whichever thread has that one's stack now */
  gboolean done;
  guint n_inputs;
  guint n_outputs;
  PtGrInput *inputs;
  PtGrPort *outputs;
  guint64 subscribers; /* the address of that PMT dictionary */
};

typedef struct {
  PtGrBlock *from;
  PtGrBlock *to;
  const char *from_port;
  const char *to_port;
  gint64 waiting; /* messages at that input port, or -1 */
} PtGrMessageLink;

/* It borrows from the PtGrMemory that it was read with. */
typedef struct {
  double time_s;      /* when the counters were read, on CLOCK_BOOTTIME */
  guint n_registered; /* primitive blocks, also those that never ran or failed validation */
  GArray *blocks;     /* PtGrBlock, those that have been started, oldest first */
  GArray *message_links;
} PtGrScan;

/* @registry is the address of global_block_registry. Resets @memory. Returns NULL if the registry
 * cannot be read, or keeps changing. A block or a port that fails validation is left out. */
PtGrScan *pt_gr_scan_read (PtGrMemory *memory, const PtGrLayout *layout, guint64 registry,
                           guint tid_offset);
void pt_gr_scan_free (PtGrScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtGrScan, pt_gr_scan_free)
