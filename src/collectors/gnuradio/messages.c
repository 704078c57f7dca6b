/* A block's subscribers are Lisp data: a list of (output port . targets), in which each target is
 * (block name . input port). Its queues are a std::map from input port to std::deque. */
#include "collectors/gnuradio/messages.h"

#include "model/snapshot.h"

#define MAX_CELLS 100000
#define DEQUE_CHUNK_SIZE 512
#define DEQUE_WORDS 10
#define MAX_QUEUE_DEPTH (1 << 30)

typedef struct {
  PtGrMemory *memory;
  const PtGrLayout *layout;
  GArray *blocks;
  GHashTable *by_name; /* made when the first target is met */
  guint64 nil;         /* the one empty list, once it has been seen */
  guint n_cells;
  GArray *links;
} Walk;

typedef struct {
  guint64 first;
  guint64 rest;
} Pair;

static gboolean
read_pair (Walk *walk, guint64 address, Pair *pair)
{
  const PtGrLayout *layout = walk->layout;

  if (address == walk->nil || ++walk->n_cells > MAX_CELLS)
    return FALSE;

  const guint8 *object =
      pt_gr_memory_read (walk->memory, address, layout->pmt_base_size + 2 * layout->pmt_size);
  const char *class_name = object ? pt_gr_memory_class_name (walk->memory, object) : "";

  if (strcmp (class_name, "N3pmt8pmt_nullE") == 0)
    walk->nil = address;
  if (strcmp (class_name, "N3pmt8pmt_pairE") != 0 && strcmp (class_name, "N3pmt8pmt_dictE") != 0)
    return FALSE;
  pair->first = pt_gr_word (walk->memory, object + layout->pmt_base_size, 0);
  pair->rest = pt_gr_word (walk->memory, object + layout->pmt_base_size + layout->pmt_size, 0);
  return TRUE;
}

static const char *
read_symbol (const Walk *walk, guint64 address)
{
  PtGrMemory *memory = walk->memory;
  guint offset = walk->layout->pmt_base_size;
  const guint8 *object =
      pt_gr_memory_read (memory, address, offset + PT_GR_STRING_SIZE (memory->word));
  const char *text = NULL;

  if (object && strcmp (pt_gr_memory_class_name (memory, object), "N3pmt10pmt_symbolE") == 0) {
    pt_gr_memory_queue_string (memory, address + offset, object + offset, &text);
    pt_gr_memory_flush (memory);
  }
  return text;
}

/* A deque is a table of chunks, its size, and two iterators: position, chunk start and end, and
 * place in the table. Returns -1 if it was caught changing. */
static gint64
deque_length (const PtGrMemory *memory, const guint8 *deque, guint element_size)
{
  guint64 words[DEQUE_WORDS];
  const guint64 *front = words + 2, *back = words + 6;

  for (guint i = 0; i < DEQUE_WORDS; i++)
    words[i] = pt_gr_word (memory, deque, i);
  for (const guint64 *end = front; end <= back; end += 4) {
    if (end[2] - end[1] != DEQUE_CHUNK_SIZE || end[0] - end[1] >= DEQUE_CHUNK_SIZE ||
        (end[3] - words[0]) / memory->word >= words[1])
      return -1;
  }

  guint64 n_chunks = (back[3] - front[3]) / memory->word;
  guint64 n_bytes = n_chunks * DEQUE_CHUNK_SIZE + (back[0] - back[1]) - (front[0] - front[1]);

  return n_chunks < MAX_QUEUE_DEPTH && n_bytes / element_size < MAX_QUEUE_DEPTH
             ? (gint64) (n_bytes / element_size)
             : -1;
}

/* Symbols are interned, so a port is known by its address. */
static gint64
read_queue_depth (const Walk *walk, const PtGrBlock *block, guint64 port)
{
  PtGrMemory *memory = walk->memory;
  guint pmt_size = walk->layout->pmt_size;
  g_autoptr (GArray) queues =
      pt_gr_memory_read_map (memory, block->address + walk->layout->block.msg_queue,
                             pmt_size + DEQUE_WORDS * memory->word, PT_GR_MAX_PORTS);

  PT_EACH (PtGrEntry, queue, queues) {
    if (pt_gr_word (memory, queue->bytes, 0) == port)
      return deque_length (memory, queue->bytes + pmt_size, pmt_size);
  }
  return -1;
}

static PtGrBlock *
find_block (Walk *walk, const char *name)
{
  if (!walk->by_name) {
    walk->by_name = g_hash_table_new (g_str_hash, g_str_equal);
    PT_EACH (PtGrBlock, block, walk->blocks) {
      g_hash_table_insert (walk->by_name, (char *) block->symbol_name, block);
      if (*block->alias)
        g_hash_table_insert (walk->by_name, (char *) block->alias, block);
    }
  }
  return name ? g_hash_table_lookup (walk->by_name, name) : NULL;
}

static void
read_port (Walk *walk, PtGrBlock *block, Pair port)
{
  Pair list = port, target;

  while (read_pair (walk, list.rest, &list) && read_pair (walk, list.first, &target)) {
    PtGrMessageLink link = { .from = block,
                             .to = find_block (walk, read_symbol (walk, target.first)),
                             .from_port = read_symbol (walk, port.first),
                             .to_port = read_symbol (walk, target.rest) };

    if (link.to && link.from_port && link.to_port) {
      link.waiting = read_queue_depth (walk, link.to, target.rest);
      g_array_append_val (walk->links, link);
    }
  }
}

GArray *
pt_gr_messages_read (PtGrMemory *memory, const PtGrLayout *layout, GArray *blocks)
{
  Walk walk = { .memory = memory,
                .layout = layout,
                .blocks = blocks,
                .links = g_array_new (FALSE, FALSE, sizeof (PtGrMessageLink)) };

  PT_EACH (PtGrBlock, block, blocks) {
    Pair list = { .rest = block->subscribers }, port;

    while (read_pair (&walk, list.rest, &list) && read_pair (&walk, list.first, &port))
      read_port (&walk, block, port);
  }
  g_clear_pointer (&walk.by_name, g_hash_table_unref);
  return walk.links;
}
