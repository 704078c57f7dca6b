#include "collectors/gnuradio/memory.h"

#include <errno.h>
#include <limits.h>
#include <sys/uio.h>

#define MAX_BYTES (64 << 20)
#define MAX_STRING_LENGTH 4096
#define MAX_CLASSES 4096
#define CLASS_NAME_LENGTH 48
#define SMALLEST_PAGE 4096

typedef struct {
  guint64 address;
  gsize size;
  gboolean is_text; /* its one NUL must be its last byte */
  const guint8 **bytes;
} Request;

PtGrMemory *
pt_gr_memory_new (int pid, guint word)
{
  PtGrMemory *memory = g_new0 (PtGrMemory, 1);

  memory->pid = pid;
  memory->word = word;
  memory->queue = g_array_new (FALSE, FALSE, sizeof (Request));
  memory->allocations = g_ptr_array_new_with_free_func (g_free);
  memory->class_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return memory;
}

void
pt_gr_memory_free (PtGrMemory *memory)
{
  g_array_unref (memory->queue);
  g_ptr_array_unref (memory->allocations);
  g_hash_table_unref (memory->class_names);
  g_free (memory);
}

void
pt_gr_memory_reset (PtGrMemory *memory)
{
  g_ptr_array_set_size (memory->allocations, 0);
  memory->n_bytes = 0;
  memory->failure = 0;
}

static gpointer
keep (PtGrMemory *memory, gpointer allocation)
{
  g_ptr_array_add (memory->allocations, allocation);
  return allocation;
}

gpointer
pt_gr_memory_alloc (PtGrMemory *memory, gsize size)
{
  return keep (memory, g_malloc0 (size));
}

static void
queue_request (PtGrMemory *memory, Request request)
{
  *request.bytes = NULL;
  if (!request.address || !request.size || request.size > MAX_BYTES - memory->n_bytes ||
      request.address > G_MAXSIZE - request.size)
    return;
  memory->n_bytes += request.size;
  g_array_append_val (memory->queue, request);
}

void
pt_gr_memory_queue (PtGrMemory *memory, guint64 address, gsize size, const guint8 **bytes)
{
  queue_request (memory, (Request){ address, size, FALSE, bytes });
}

static gboolean
is_text (const guint8 *bytes, gsize size)
{
  return memchr (bytes, 0, size) == bytes + size - 1;
}

void
pt_gr_memory_queue_string (PtGrMemory *memory, guint64 address, const guint8 *string,
                           const char **text)
{
  guint64 data = pt_gr_word (memory, string, 0), length = pt_gr_word (memory, string, 1);
  const guint8 *inside = string + 2 * memory->word;

  *text = NULL;
  if (data == address + 2 * memory->word) {
    if (length < 16 && is_text (inside, length + 1))
      *text = (const char *) inside;
  } else if (length <= MAX_STRING_LENGTH) {
    queue_request (memory, (Request){ data, length + 1, TRUE, (const guint8 **) text });
  }
}

/* Reads requests until one fails, and returns how many are dealt with, that one included. */
static guint
read_some (PtGrMemory *memory, const Request *requests, guint n_requests)
{
  struct iovec remote[IOV_MAX], local = { NULL, 0 };

  n_requests = MIN (n_requests, IOV_MAX);
  for (guint i = 0; i < n_requests; i++) {
    remote[i] = (struct iovec){ GSIZE_TO_POINTER (requests[i].address), requests[i].size };
    local.iov_len += requests[i].size;
  }
  local.iov_base = g_malloc (local.iov_len);

  ssize_t n_read = process_vm_readv (memory->pid, &local, 1, remote, n_requests, 0);

  if (n_read < 0 && errno != EFAULT)
    memory->failure = errno == ESRCH ? ESRCH : EPERM;
  if (n_read <= 0) {
    g_free (local.iov_base);
    return memory->failure ? n_requests : 1;
  }

  const guint8 *bytes = keep (memory, g_realloc (local.iov_base, n_read)), *end = bytes + n_read;

  for (guint i = 0; i < n_requests; bytes += requests[i++].size) {
    if (requests[i].size > (gsize) (end - bytes))
      return i + 1;
    if (!requests[i].is_text || is_text (bytes, requests[i].size))
      *requests[i].bytes = bytes;
  }
  return n_requests;
}

void
pt_gr_memory_flush (PtGrMemory *memory)
{
  GArray *queue = memory->queue;

  for (guint done = 0; done < queue->len;)
    done += read_some (memory, &g_array_index (queue, Request, done), queue->len - done);
  g_array_set_size (queue, 0);
}

const guint8 *
pt_gr_memory_read (PtGrMemory *memory, guint64 address, gsize size)
{
  const guint8 *bytes;

  pt_gr_memory_queue (memory, address, size, &bytes);
  pt_gr_memory_flush (memory);
  return bytes;
}

/* A map is its comparator, a header node and a count. A node is its colour, parent, left and right,
 * then its value. The tree is read level by level; each node must name the parent it came from. */
GArray *
pt_gr_memory_read_map (PtGrMemory *memory, guint64 address, gsize entry_size, guint max_entries)
{
  const guint word = memory->word;
  const guint8 *map = pt_gr_memory_read (memory, address, PT_GR_MAP_SIZE (word));

  if (!map || pt_gr_word (memory, map, 5) > max_entries)
    return NULL;

  guint n_entries = pt_gr_word (memory, map, 5), n_found = 0;
  g_autoptr (GArray) entries = g_array_sized_new (FALSE, FALSE, sizeof (PtGrEntry), n_entries);
  g_autofree struct {
    guint64 address, parent;
    const guint8 *bytes;
  } *nodes = g_malloc_n (n_entries + 2, sizeof *nodes);

  nodes[0].address = pt_gr_word (memory, map, 2);
  nodes[0].parent = address + word;
  n_found = nodes[0].address != 0;
  while (entries->len < n_found && n_found <= n_entries) {
    guint level_end = n_found;

    for (guint i = entries->len; i < level_end; i++)
      pt_gr_memory_queue (memory, nodes[i].address, 4 * word + entry_size, &nodes[i].bytes);
    pt_gr_memory_flush (memory);
    for (guint i = entries->len; i < level_end && n_found <= n_entries; i++) {
      if (!nodes[i].bytes || pt_gr_word (memory, nodes[i].bytes, 1) != nodes[i].parent)
        return NULL;

      PtGrEntry entry = { nodes[i].address + 4 * word, nodes[i].bytes + 4 * word };

      g_array_append_val (entries, entry);
      for (guint side = 2; side <= 3; side++) {
        nodes[n_found].address = pt_gr_word (memory, nodes[i].bytes, side);
        nodes[n_found].parent = nodes[i].address;
        n_found += nodes[n_found].address != 0;
      }
    }
  }
  return n_found == n_entries ? g_steal_pointer (&entries) : NULL;
}

static guint64
read_word (PtGrMemory *memory, guint64 address)
{
  const guint8 *bytes = pt_gr_memory_read (memory, address, memory->word);

  return bytes ? pt_gr_word (memory, bytes, 0) : 0;
}

const char *
pt_gr_memory_class_name (PtGrMemory *memory, const guint8 *object)
{
  guint64 vtable = pt_gr_word (memory, object, 0);
  char *name = g_hash_table_lookup (memory->class_names, GSIZE_TO_POINTER (vtable));

  if (name)
    return name;

  /* The word before a vtable points to the type_info, whose second word points to the name. */
  guint64 type_info = read_word (memory, vtable - memory->word);
  guint64 text = type_info ? read_word (memory, type_info + memory->word) : 0;
  gsize size = CLASS_NAME_LENGTH;
  const guint8 *bytes = pt_gr_memory_read (memory, text, size);

  if (!bytes) {
    size = MIN (size, SMALLEST_PAGE - text % SMALLEST_PAGE);
    bytes = pt_gr_memory_read (memory, text, size);
  }
  if (!bytes || g_hash_table_size (memory->class_names) >= MAX_CLASSES)
    return "";
  name = g_strndup ((const char *) bytes, size);
  g_hash_table_insert (memory->class_names, GSIZE_TO_POINTER (vtable), name);
  return name;
}
