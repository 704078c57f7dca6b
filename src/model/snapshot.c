#include "model/snapshot.h"

#include "model/text.h"

const char *const pt_process_kind_names[] = { "other", "gstreamer", "gnuradio" };
const char *const pt_thread_role_names[] = { "other", "streaming", "worker", "runtime" };
const char *const pt_role_names[] = { "bin",  "source", "sink",  "queue", "mixer",
                                      "live", "pacer",  "leaky", "eos" };
const char *const pt_finding_kind_names[] = { "error",     "stall", "bottleneck", "starved",
                                              "throttled", "drops", "late" };
const char *const pt_device_kind_names[] = { "core", "memory", "thermal", "accelerator" };

static void
clear_block (gpointer data)
{
  PtBlock *block = data;

  g_clear_pointer (&block->latency, g_array_unref);
  g_clear_pointer (&block->end_to_end, g_array_unref);
  g_clear_pointer (&block->inputs, g_array_unref);
  g_clear_pointer (&block->properties, g_array_unref);
  g_clear_pointer (&block->tids, g_array_unref);
}

PtSnapshot *
pt_snapshot_new (void)
{
  PtSnapshot *snapshot = g_atomic_rc_box_new0 (PtSnapshot);

  snapshot->unix_time_s = snapshot->monitor_cpu_pct = PT_UNKNOWN;
  snapshot->processes = g_array_new (FALSE, FALSE, sizeof (PtProcess));
  snapshot->threads = g_array_new (FALSE, FALSE, sizeof (PtThread));
  snapshot->blocks = g_array_new (FALSE, FALSE, sizeof (PtBlock));
  snapshot->links = g_array_new (FALSE, FALSE, sizeof (PtLink));
  snapshot->findings = g_array_new (FALSE, FALSE, sizeof (PtFinding));
  snapshot->events = g_array_new (FALSE, FALSE, sizeof (PtEvent));
  snapshot->devices = g_array_new (FALSE, FALSE, sizeof (PtDevice));
  g_array_set_clear_func (snapshot->blocks, clear_block);
  snapshot->strings = g_string_chunk_new (4096);
  snapshot->block_index = g_hash_table_new (NULL, NULL);
  return snapshot;
}

PtSnapshot *
pt_snapshot_ref (const PtSnapshot *snapshot)
{
  return g_atomic_rc_box_acquire ((PtSnapshot *) snapshot);
}

static void
clear_snapshot (gpointer data)
{
  PtSnapshot *snapshot = data;

  g_array_unref (snapshot->processes);
  g_array_unref (snapshot->threads);
  g_array_unref (snapshot->blocks);
  g_array_unref (snapshot->links);
  g_array_unref (snapshot->findings);
  g_array_unref (snapshot->events);
  g_array_unref (snapshot->devices);
  g_string_chunk_free (snapshot->strings);
  g_hash_table_unref (snapshot->block_index);
}

void
pt_snapshot_unref (PtSnapshot *snapshot)
{
  g_atomic_rc_box_release_full (snapshot, clear_snapshot);
}

const char *
pt_snapshot_text (PtSnapshot *snapshot, const char *text)
{
  return text ? pt_text_keep (snapshot->strings, text) : NULL;
}

const char *
pt_snapshot_printf (PtSnapshot *snapshot, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  return pt_snapshot_text (snapshot, text);
}

PtBlockId
pt_block_id_new (void)
{
  static PtBlockId last;

  return ++last;
}

/* Appends @row to *@array, which is made if need be, and returns its place there. */
static gpointer
append (GArray **array, gconstpointer row, guint size)
{
  if (!*array)
    *array = g_array_new (FALSE, FALSE, size);
  g_array_append_vals (*array, row, 1);
  return (*array)->data + (gsize) size * ((*array)->len - 1);
}

#define FORGET_VALUES(row)                                                                         \
  for (gsize i = 0; i < G_N_ELEMENTS ((row).v); i++)                                               \
  (row).v[i] = PT_UNKNOWN

PtProcess *
pt_snapshot_add_process (PtSnapshot *snapshot, int pid, const char *name)
{
  PtProcess row = { .pid = pid, .name = pt_snapshot_text (snapshot, name) };

  FORGET_VALUES (row);
  return append (&snapshot->processes, &row, sizeof row);
}

PtThread *
pt_snapshot_add_thread (PtSnapshot *snapshot, int pid, int tid, const char *name)
{
  PtThread row = {
    .pid = pid, .tid = tid, .own_tid = tid, .name = pt_snapshot_text (snapshot, name)
  };

  FORGET_VALUES (row);
  return append (&snapshot->threads, &row, sizeof row);
}

PtBlock *
pt_snapshot_add_block (PtSnapshot *snapshot, int pid, PtBlockId id, const char *name,
                       const char *type)
{
  PtBlock row = { .id = id,
                  .pid = pid,
                  .name = pt_snapshot_text (snapshot, name),
                  .type = pt_snapshot_text (snapshot, type) };

  FORGET_VALUES (row);
  g_hash_table_insert (snapshot->block_index, GUINT_TO_POINTER (id),
                       GUINT_TO_POINTER (snapshot->blocks->len + 1));
  return append (&snapshot->blocks, &row, sizeof row);
}

PtLink *
pt_snapshot_add_link (PtSnapshot *snapshot, PtBlockId from, PtBlockId to)
{
  PtLink row = { .from = from, .to = to };

  FORGET_VALUES (row);
  return append (&snapshot->links, &row, sizeof row);
}

PtFinding *
pt_snapshot_add_finding (PtSnapshot *snapshot, PtFindingKind kind, PtBlockId block,
                         const char *text)
{
  PtFinding row = { .kind = kind, .block = block, .text = pt_snapshot_text (snapshot, text) };

  return append (&snapshot->findings, &row, sizeof row);
}

void
pt_snapshot_add_event (PtSnapshot *snapshot, PtBlockId block, const char *text)
{
  PtEvent row = { .block = block, .text = pt_snapshot_text (snapshot, text) };

  append (&snapshot->events, &row, sizeof row);
}

PtDevice *
pt_snapshot_add_device (PtSnapshot *snapshot, PtDeviceKind kind, const char *name)
{
  PtDevice row = { .kind = kind, .name = pt_snapshot_text (snapshot, name) };

  FORGET_VALUES (row);
  return append (&snapshot->devices, &row, sizeof row);
}

PtInput *
pt_block_add_input (PtSnapshot *snapshot, PtBlock *block, const char *pad)
{
  PtInput row = { .pad = pt_snapshot_text (snapshot, pad) };

  FORGET_VALUES (row);
  return append (&block->inputs, &row, sizeof row);
}

void
pt_block_add_property (PtSnapshot *snapshot, PtBlock *block, const char *name, const char *value)
{
  PtProperty row = { pt_snapshot_text (snapshot, name), pt_snapshot_text (snapshot, value) };

  append (&block->properties, &row, sizeof row);
}

void
pt_block_add_tid (PtBlock *block, int tid)
{
  append (&block->tids, &tid, sizeof tid);
}

PtProcess *
pt_snapshot_find_process (const PtSnapshot *snapshot, int pid)
{
  PT_EACH (PtProcess, process, snapshot->processes) {
    if (process->pid == pid)
      return process;
  }
  return NULL;
}

PtBlock *
pt_snapshot_find_block (const PtSnapshot *snapshot, PtBlockId id)
{
  guint place =
      GPOINTER_TO_UINT (g_hash_table_lookup (snapshot->block_index, GUINT_TO_POINTER (id)));

  return place ? &g_array_index (snapshot->blocks, PtBlock, place - 1) : NULL;
}

guint
pt_snapshot_block_place (const PtSnapshot *snapshot, const PtBlock *block)
{
  return block - &g_array_index (snapshot->blocks, PtBlock, 0);
}

char *
pt_snapshot_describe_event (const PtSnapshot *snapshot, const PtEvent *event)
{
  const PtBlock *block = pt_snapshot_find_block (snapshot, event->block);

  return block && !g_str_has_prefix (event->text, block->name)
             ? g_strconcat (block->name, ": ", event->text, NULL)
             : g_strdup (event->text);
}

PtFinding *
pt_snapshot_find_finding (const PtSnapshot *snapshot, PtFindingKind kind, PtBlockId block)
{
  PT_EACH (PtFinding, finding, snapshot ? snapshot->findings : NULL) {
    if (finding->kind == kind && finding->block == block)
      return finding;
  }
  return NULL;
}
