#include "collectors/board/board.h"

#include "collectors/board/formats.h"
#include "collectors/board/source.h"
#include "target/system.h"

#define DISCOVER_EVERY_S 5.0
#define WAIT_US 10000
/* A share of fewer clock ticks says little more than 0 or 100. */
#define MIN_TICKS 4

typedef struct {
  PtCollector collector;
  PtSystem *system;
  GArray *cores; /* PtCoreTimes, at the last tick */
  GPtrArray *sources;
  double discovered_s;
} Board;

static double
core_load_pct (const PtCoreTimes *now, const GArray *before)
{
  PT_EACH (PtCoreTimes, then, before)
    if (then->id == now->id && now->total_ticks >= then->total_ticks + MIN_TICKS)
      return pt_board_percent ((double) now->busy_ticks - (double) then->busy_ticks,
                               (double) (now->total_ticks - then->total_ticks));
  return PT_UNKNOWN;
}

static void
add_cores (Board *board, PtSnapshot *snapshot)
{
  g_autoptr (GArray) before = board->cores;

  board->cores = pt_system_cores (board->system);
  PT_EACH (PtCoreTimes, core, board->cores) {
    const char *name = pt_snapshot_printf (snapshot, PT_CORE_NAME_FORMAT, core->id);

    pt_snapshot_add_device (snapshot, PT_DEVICE_CORE, name)->v[PT_DEVICE_LOAD_PCT] =
        core_load_pct (core, before);
  }
}

static void
add_memory_row (PtSnapshot *snapshot, const char *name, guint64 used_bytes, guint64 total_bytes)
{
  if (total_bytes == 0 || used_bytes > total_bytes)
    return;

  PtDevice *row = pt_snapshot_add_device (snapshot, PT_DEVICE_MEMORY, name);

  row->v[PT_DEVICE_USED_BYTES] = (double) used_bytes;
  row->v[PT_DEVICE_TOTAL_BYTES] = (double) total_bytes;
}

static void
add_memory (Board *board, PtSnapshot *snapshot)
{
  PtMemoryTotals memory;

  if (!pt_system_memory (board->system, &memory))
    return;
  add_memory_row (snapshot, "ram", memory.total_bytes - memory.available_bytes, memory.total_bytes);
  add_memory_row (snapshot, "swap", memory.swap_used_bytes, memory.swap_total_bytes);
}

static void
start_sources (Board *board, const GArray *processes, gboolean discover)
{
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (int));

  PT_EACH (PtProcess, process, processes)
    g_array_append_val (pids, process->pid);
  for (guint i = 0; i < board->sources->len; i++) {
    if (discover)
      pt_board_source_discover (board->sources->pdata[i]);
    pt_board_source_start (board->sources->pdata[i], pids);
  }
}

static void
collect (PtCollector *self, PtSnapshot *snapshot)
{
  Board *board = (Board *) self;
  gboolean discover = snapshot->time_s - board->discovered_s >= DISCOVER_EVERY_S;

  if (discover)
    board->discovered_s = snapshot->time_s;
  add_cores (board, snapshot);
  add_memory (board, snapshot);
  start_sources (board, snapshot->processes, discover);

  gint64 deadline_us = g_get_monotonic_time () + WAIT_US;

  for (guint i = 0; i < board->sources->len; i++)
    pt_board_source_finish (board->sources->pdata[i], deadline_us, snapshot);
}

static void
free_board (PtCollector *self)
{
  Board *board = (Board *) self;

  g_ptr_array_unref (board->sources);
  g_array_unref (board->cores);
  pt_system_free (board->system);
  g_free (board);
}

PtCollector *
pt_board_collector_new (void)
{
  Board *board = g_new0 (Board, 1);

  board->collector = (PtCollector){ .collect = collect, .free = free_board };
  board->system = pt_system_new ();
  board->cores = pt_system_cores (board->system);
  board->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) pt_board_source_free);
  for (const PtBoardFormat *format = pt_board_formats; format->name; format++)
    g_ptr_array_add (board->sources, pt_board_source_new (format));
  start_sources (board, NULL, TRUE);
  return &board->collector;
}
