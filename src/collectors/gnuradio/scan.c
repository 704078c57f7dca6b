/* Each step reads one kind of object for all blocks at once, so a scan takes about twenty system
 * calls however many blocks there are. */
#include "collectors/gnuradio/scan.h"

#include "collectors/gnuradio/messages.h"
#include "feed/clock.h"
#include "model/snapshot.h"

#include <time.h>

#define N_TRIES 3
#define MAX_ITEM_SIZE (1U << 30)
#define MAX_PORTS_IN_ALL 100000

/* A block and the bytes read for it so far. */
typedef struct {
  PtGrBlock block;
  guint64 key_length;
  const guint8 *object;
  const guint8 *detail;
  const guint8 *tid;
  const guint8 *readers; /* the shared_ptr of each input */
  const guint8 *buffers; /* and of each output */
} Candidate;

/* An input and the bytes read for it so far. */
typedef struct {
  PtGrBlock *block;
  PtGrInput *input;
  guint64 address;
  const guint8 *before; /* the reader, read before its buffer */
  const guint8 *buffer;
  const guint8 *after;
} Reader;

typedef struct {
  PtGrMemory *memory;
  const PtGrLayout *layout;
  GArray *candidates;
  PtGrScan *scan;
} Scanner;

static guint64
word_at (const Scanner *scanner, const guint8 *bytes, guint offset)
{
  return pt_gr_word (scanner->memory, bytes + offset, 0);
}

static void
read_objects (Scanner *scanner, const GArray *entries)
{
  PtGrMemory *memory = scanner->memory;

  g_array_set_size (scanner->candidates, entries->len);
  for (guint i = 0; i < entries->len; i++) {
    const guint8 *entry = g_array_index (entries, PtGrEntry, i).bytes;
    Candidate *candidate = &g_array_index (scanner->candidates, Candidate, i);

    candidate->key_length = pt_gr_word (memory, entry, 1);
    candidate->block.address = word_at (scanner, entry, PT_GR_STRING_SIZE (memory->word));
    pt_gr_memory_queue (memory, candidate->block.address, scanner->layout->block.size,
                        &candidate->object);
  }
  pt_gr_memory_flush (memory);
}

static void
read_names_and_details (Scanner *scanner)
{
  const PtGrLayout *layout = scanner->layout;

  PT_EACH (Candidate, candidate, scanner->candidates) {
    PtGrBlock *block = &candidate->block;
    const guint8 *object = candidate->object;

    if (!object || !word_at (scanner, object, layout->block.detail))
      continue;
    pt_gr_memory_queue_string (scanner->memory, block->address + layout->block.symbol_name,
                               object + layout->block.symbol_name, &block->symbol_name);
    pt_gr_memory_queue_string (scanner->memory, block->address + layout->block.alias,
                               object + layout->block.alias, &block->alias);
    pt_gr_memory_queue (scanner->memory, word_at (scanner, object, layout->block.detail),
                        layout->detail.size, &candidate->detail);
  }
  pt_gr_memory_flush (scanner->memory);
}

/* A symbol name is the type and a number, and is the block's key in the registry. */
static gboolean
take_names (const Scanner *scanner, Candidate *candidate)
{
  PtGrBlock *block = &candidate->block;

  if (!block->symbol_name || !block->alias)
    return FALSE;

  gsize length = strlen (block->symbol_name);
  guint64 type_length =
      pt_gr_word (scanner->memory, candidate->object + scanner->layout->block.name, 1);

  if (length != candidate->key_length || type_length >= length ||
      strspn (block->symbol_name + type_length, "0123456789") != length - type_length)
    return FALSE;
  block->type = memcpy (pt_gr_memory_alloc (scanner->memory, type_length + 1), block->symbol_name,
                        type_length);
  return TRUE;
}

/* Whether the std::vector at @vector holds @length shared pointers. */
static gboolean
has_length (const PtGrMemory *memory, const guint8 *vector, guint length)
{
  return length <= PT_GR_MAX_PORTS &&
         pt_gr_word (memory, vector, 1) - pt_gr_word (memory, vector, 0) ==
             2 * memory->word * length;
}

static gboolean
take_detail (const Scanner *scanner, Candidate *candidate)
{
  const PtGrLayout *layout = scanner->layout;
  const guint8 *detail = candidate->detail;
  PtGrBlock *block = &candidate->block;

  block->unique_id = word_at (scanner, candidate->object, layout->block.unique_id);
  block->subscribers = word_at (scanner, candidate->object, layout->block.subscribers);
  block->n_inputs = pt_gr_u32 (detail + layout->detail.n_inputs);
  block->n_outputs = pt_gr_u32 (detail + layout->detail.n_outputs);
  block->done = detail[layout->detail.done];
  return block->unique_id <= G_MAXINT32 && block->done <= 1 &&
         has_length (scanner->memory, detail + layout->detail.inputs, block->n_inputs) &&
         has_length (scanner->memory, detail + layout->detail.outputs, block->n_outputs);
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  guint64 id_a = ((const Candidate *) a)->block.unique_id;
  guint64 id_b = ((const Candidate *) b)->block.unique_id;

  return (id_a > id_b) - (id_a < id_b);
}

static void
keep_valid_candidates (Scanner *scanner)
{
  GArray *candidates = scanner->candidates;
  guint n_kept = 0, n_ports = 0;

  PT_EACH (Candidate, candidate, candidates) {
    if (!candidate->detail || !take_names (scanner, candidate) || !take_detail (scanner, candidate))
      continue;
    n_ports += candidate->block.n_inputs + candidate->block.n_outputs;
    if (n_ports <= MAX_PORTS_IN_ALL)
      g_array_index (candidates, Candidate, n_kept++) = *candidate;
  }
  g_array_set_size (candidates, n_kept);
  g_array_sort (candidates, compare_ages);

  /* Two entries lead to one block when a new block takes a freed one's address. */
  n_kept = 0;
  PT_EACH (Candidate, candidate, candidates) {
    if (!n_kept || compare_ages (candidate, &g_array_index (candidates, Candidate, n_kept - 1)))
      g_array_index (candidates, Candidate, n_kept++) = *candidate;
  }
  g_array_set_size (candidates, n_kept);
}

/* Thread ids are read before any counter. A restart in between then shows as a counter that fell,
 * or as a new thread in the next scan, and never as neither. */
static void
read_threads_and_ports (Scanner *scanner, guint tid_offset)
{
  const PtGrLayout *layout = scanner->layout;
  PtGrMemory *memory = scanner->memory;

  PT_EACH (Candidate, candidate, scanner->candidates) {
    const guint8 *detail = candidate->detail;

    pt_gr_memory_queue (memory, word_at (scanner, detail, layout->detail.thread) + tid_offset, 4,
                        &candidate->tid);
    pt_gr_memory_queue (memory, word_at (scanner, detail, layout->detail.inputs),
                        2 * memory->word * candidate->block.n_inputs, &candidate->readers);
    pt_gr_memory_queue (memory, word_at (scanner, detail, layout->detail.outputs),
                        2 * memory->word * candidate->block.n_outputs, &candidate->buffers);
  }
  pt_gr_memory_flush (memory);

  PT_EACH (Candidate, candidate, scanner->candidates) {
    PtGrBlock *block = &candidate->block;

    block->tid = candidate->tid ? MAX ((gint32) pt_gr_u32 (candidate->tid), 0) : 0;
    block->class_name = pt_gr_memory_class_name (memory, candidate->object);
    block->inputs = pt_gr_memory_alloc (memory, block->n_inputs * sizeof (PtGrInput));
    block->outputs = pt_gr_memory_alloc (memory, block->n_outputs * sizeof (PtGrPort));
    g_array_append_val (scanner->scan->blocks, *block);
  }
}

static gboolean
reader_stood_still (const Scanner *scanner, const Reader *reader)
{
  return reader->after && memcmp (reader->before, reader->after, scanner->layout->reader.size) == 0;
}

/* A buffer's level is the distance between two indexes that different threads move. It is exact if
 * the reader is the same before and after its buffer is read. */
static void
read_buffers (const Scanner *scanner, GArray *readers)
{
  const PtGrLayout *layout = scanner->layout;

  PT_EACH (Reader, reader, readers)
    pt_gr_memory_queue (scanner->memory, reader->address, layout->reader.size, &reader->before);
  pt_gr_memory_flush (scanner->memory);

  scanner->scan->time_s = (double) pt_clock_ns (CLOCK_BOOTTIME) / 1e9;
  for (guint try = 0; try < N_TRIES; try++) {
    PT_EACH (Reader, reader, readers) {
      if (!reader->before || reader_stood_still (scanner, reader))
        continue;

      guint64 buffer = word_at (scanner, reader->before, layout->reader.buffer);

      if (try > 0)
        pt_gr_memory_queue (scanner->memory, reader->address, layout->reader.size, &reader->before);
      pt_gr_memory_queue (scanner->memory, buffer, layout->buffer.size, &reader->buffer);
      pt_gr_memory_queue (scanner->memory, reader->address, layout->reader.size, &reader->after);
    }
    pt_gr_memory_flush (scanner->memory);
  }
}

/* Sets the input's `from` if its buffer is an output of the block that the buffer names. */
static gboolean
find_writer (const Scanner *scanner, const Reader *reader, GHashTable *places)
{
  const PtGrLayout *layout = scanner->layout;
  guint64 writer = word_at (scanner, reader->buffer, layout->buffer.link);
  guint64 buffer = word_at (scanner, reader->after, layout->reader.buffer);
  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, GSIZE_TO_POINTER (writer)));

  if (!place)
    return FALSE;

  const Candidate *candidate = &g_array_index (scanner->candidates, Candidate, place - 1);

  for (guint port = 0; candidate->buffers && port < candidate->block.n_outputs; port++) {
    if (pt_gr_word (scanner->memory, candidate->buffers, 2 * port) == buffer) {
      reader->input->from = &g_array_index (scanner->scan->blocks, PtGrBlock, place - 1);
      reader->input->from_port = port;
      return TRUE;
    }
  }
  return FALSE;
}

static void
take_reader (const Scanner *scanner, const Reader *reader, GHashTable *places)
{
  const PtGrLayout *layout = scanner->layout;

  if (!reader->before || !reader->buffer || !reader->after ||
      word_at (scanner, reader->after, layout->reader.link) != reader->block->address)
    return;

  guint n_items = pt_gr_u32 (reader->buffer + layout->buffer.n_items);
  guint64 item_size = word_at (scanner, reader->buffer, layout->buffer.item_size);
  guint write_index = pt_gr_u32 (reader->buffer + layout->buffer.index);
  guint read_index = pt_gr_u32 (reader->after + layout->reader.index);
  guint64 written = pt_gr_u64 (reader->buffer + layout->buffer.count);
  guint64 read = pt_gr_u64 (reader->after + layout->reader.count);
  guint64 read_before = pt_gr_u64 (reader->before + layout->reader.count);

  /* The counts need not differ by the level: a reconfiguration may reset them and keep the items.
   */
  if (n_items < 2 || write_index >= n_items || read_index >= n_items || !item_size ||
      item_size > MAX_ITEM_SIZE || written > read + 2 * (guint64) n_items ||
      read_before > written + 2 * (guint64) n_items || !find_writer (scanner, reader, places))
    return;

  PtGrInput *input = reader->input;

  /* One slot always stays free, except in the single-mapped buffers of accelerators. */
  input->port = (PtGrPort){ n_items - 1, item_size, read };
  input->from->outputs[input->from_port] = (PtGrPort){ n_items - 1, item_size, written };
  if (!reader_stood_still (scanner, reader))
    input->waiting = -1;
  else if (write_index == read_index && written >= read + n_items)
    input->waiting = n_items - 1;
  else
    input->waiting = ((guint64) write_index + n_items - read_index) % n_items;
}

static void
read_streams (const Scanner *scanner)
{
  g_autoptr (GArray) readers = g_array_new (FALSE, FALSE, sizeof (Reader));
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < scanner->candidates->len; i++) {
    const guint8 *pointers = g_array_index (scanner->candidates, Candidate, i).readers;
    PtGrBlock *block = &g_array_index (scanner->scan->blocks, PtGrBlock, i);

    g_hash_table_insert (places, GSIZE_TO_POINTER (block->address), GUINT_TO_POINTER (i + 1));
    for (guint port = 0; pointers && port < block->n_inputs; port++) {
      Reader reader = { .block = block,
                        .input = &block->inputs[port],
                        .address = pt_gr_word (scanner->memory, pointers, 2 * port) };

      g_array_append_val (readers, reader);
    }
  }
  read_buffers (scanner, readers);
  PT_EACH (Reader, reader, readers)
    take_reader (scanner, reader, places);
}

PtGrScan *
pt_gr_scan_read (PtGrMemory *memory, const PtGrLayout *layout, guint64 registry, guint tid_offset)
{
  g_autoptr (GArray) entries = NULL;

  pt_gr_memory_reset (memory);
  for (guint try = 0; try < N_TRIES && !entries && !memory->failure; try++)
    entries =
        pt_gr_memory_read_map (memory, registry + layout->primitive_map,
                               PT_GR_STRING_SIZE (memory->word) + memory->word, PT_GR_MAX_BLOCKS);
  if (!entries)
    return NULL;

  g_autoptr (PtGrScan) scan = g_new0 (PtGrScan, 1);
  g_autoptr (GArray) candidates = g_array_new (FALSE, TRUE, sizeof (Candidate));
  Scanner scanner = { memory, layout, candidates, scan };

  scan->n_registered = entries->len;
  scan->blocks = g_array_sized_new (FALSE, FALSE, sizeof (PtGrBlock), entries->len);
  read_objects (&scanner, entries);
  read_names_and_details (&scanner);
  keep_valid_candidates (&scanner);
  read_threads_and_ports (&scanner, tid_offset);
  read_streams (&scanner);
  scan->message_links = pt_gr_messages_read (memory, layout, scan->blocks);
  return memory->failure ? NULL : g_steal_pointer (&scan);
}

void
pt_gr_scan_free (PtGrScan *scan)
{
  g_array_unref (scan->blocks);
  g_array_unref (scan->message_links);
  g_free (scan);
}
