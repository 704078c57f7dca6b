#include "target/remote.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/uio.h>

/* Bounds on tables that the process could have made endless. */
#define MAX_DYNAMIC_ENTRIES 4096
#define MAX_CHAIN_LENGTH 4096

typedef ssize_t (*Transfer) (pid_t, const struct iovec *, unsigned long, const struct iovec *,
                             unsigned long, unsigned long);

static gboolean
transfer (Transfer call, int pid, guint64 address, void *buffer, gsize size)
{
  struct iovec local = { buffer, size };
  struct iovec remote = { (void *) (guintptr) address, size };

  errno = EFAULT;
  return (guintptr) address == address && call (pid, &local, 1, &remote, 1, 0) == (ssize_t) size;
}

gboolean
pt_remote_read (int pid, guint64 address, void *buffer, gsize size)
{
  return transfer (process_vm_readv, pid, address, buffer, size);
}

gboolean
pt_remote_write (int pid, guint64 address, const void *buffer, gsize size)
{
  return transfer (process_vm_writev, pid, address, (void *) buffer, size);
}

typedef struct {
  int pid;
  gboolean wide; /* of 64 bits */
  guint64 bias;  /* what was added to its addresses when it was loaded */
  guint64 symbols;
  guint64 strings;
  guint64 gnu_hash;
  guint64 sysv_hash;
} Library;

#define ENTRY(type)                                                                                \
  union {                                                                                          \
    Elf32_##type narrow;                                                                           \
    Elf64_##type wide;                                                                             \
  }
#define FIELD(library, entry, name)                                                                \
  ((library)->wide ? (guint64) (entry).wide.name : (guint64) (entry).narrow.name)
#define READ_ENTRY(library, table, index, entry)                                                   \
  read_entry (library, table, index, &(entry),                                                     \
              (library)->wide ? sizeof (entry).wide : sizeof (entry).narrow)

static gboolean
read_entry (const Library *library, guint64 table, guint64 index, void *entry, gsize size)
{
  return pt_remote_read (library->pid, table + index * size, entry, size);
}

/* Returns the address of the dynamic section, or 0. */
static guint64
read_segments (Library *library, guint64 base)
{
  ENTRY (Ehdr) header;
  ENTRY (Phdr) segment;
  guint64 dynamic = 0;

  if (!pt_remote_read (library->pid, base, &header, sizeof header) ||
      memcmp (header.wide.e_ident, ELFMAG, SELFMAG) != 0)
    return 0;
  library->wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
  for (guint i = 0; i < FIELD (library, header, e_phnum); i++) {
    if (!READ_ENTRY (library, base + FIELD (library, header, e_phoff), i, segment))
      return 0;
    if (FIELD (library, segment, p_type) == PT_LOAD && FIELD (library, segment, p_offset) == 0)
      library->bias = base - FIELD (library, segment, p_vaddr);
    if (FIELD (library, segment, p_type) == PT_DYNAMIC)
      dynamic = FIELD (library, segment, p_vaddr);
  }
  return dynamic ? library->bias + dynamic : 0;
}

static gboolean
read_tables (Library *library, guint64 base)
{
  guint64 dynamic = read_segments (library, base);
  ENTRY (Dyn) entry;

  for (guint i = 0; dynamic && i < MAX_DYNAMIC_ENTRIES && READ_ENTRY (library, dynamic, i, entry);
       i++) {
    guint64 tag = FIELD (library, entry, d_tag);
    guint64 address = FIELD (library, entry, d_un.d_ptr);

    /* glibc relocates these in place, and musl does not. */
    if (address < base)
      address += library->bias;
    if (tag == DT_NULL)
      return library->symbols && library->strings;
    if (tag == DT_SYMTAB)
      library->symbols = address;
    else if (tag == DT_STRTAB)
      library->strings = address;
    else if (tag == DT_GNU_HASH)
      library->gnu_hash = address;
    else if (tag == DT_HASH)
      library->sysv_hash = address;
  }
  return FALSE;
}

static guint64
address_if_named (const Library *library, guint32 index, const char *name)
{
  gsize size = strlen (name) + 1;
  g_autofree char *found = g_malloc (size);
  ENTRY (Sym) symbol;

  if (!READ_ENTRY (library, library->symbols, index, symbol) ||
      FIELD (library, symbol, st_shndx) == SHN_UNDEF ||
      !pt_remote_read (library->pid, library->strings + FIELD (library, symbol, st_name), found,
                       size) ||
      memcmp (found, name, size) != 0)
    return 0;
  return library->bias + FIELD (library, symbol, st_value);
}

/* 0, which ends every chain, if it cannot be read. */
static guint32
word_at (const Library *library, guint64 table, guint64 index)
{
  guint32 word = 0;

  return read_entry (library, table, index, &word, sizeof word) ? word : 0;
}

static guint64
look_up_gnu (const Library *library, const char *name)
{
  struct {
    guint32 n_buckets, first_symbol, n_filter_words, filter_shift;
  } header;
  guint32 hash = 5381;

  if (!pt_remote_read (library->pid, library->gnu_hash, &header, sizeof header) ||
      header.n_buckets == 0)
    return 0;
  for (const char *c = name; *c; c++)
    hash = hash * 33 + (guchar) *c;

  guint64 buckets =
      library->gnu_hash + sizeof header + (guint64) header.n_filter_words * (library->wide ? 8 : 4);
  guint32 index = word_at (library, buckets, hash % header.n_buckets);

  for (guint i = 0; index && i < MAX_CHAIN_LENGTH; i++, index++) {
    guint32 link = word_at (library, buckets, header.n_buckets + index - header.first_symbol);
    guint64 address = (link | 1) == (hash | 1) ? address_if_named (library, index, name) : 0;

    if (address || link & 1)
      return address;
  }
  return 0;
}

static guint64
look_up_sysv (const Library *library, const char *name)
{
  guint32 n_buckets = word_at (library, library->sysv_hash, 0);
  guint32 hash = 0;

  for (const char *c = name; *c; c++) {
    hash = (hash << 4) + (guchar) *c;
    hash = (hash ^ ((hash & 0xf0000000) >> 24)) & 0x0fffffff;
  }

  guint32 index = n_buckets ? word_at (library, library->sysv_hash, 2 + hash % n_buckets) : 0;

  for (guint i = 0; index && i < MAX_CHAIN_LENGTH; i++) {
    guint64 address = address_if_named (library, index, name);

    if (address)
      return address;
    index = word_at (library, library->sysv_hash, (guint64) 2 + n_buckets + index);
  }
  return 0;
}

guint64
pt_remote_symbol (int pid, guint64 base, const char *name)
{
  Library library = { .pid = pid };

  if (!read_tables (&library, base))
    return 0;
  return library.gnu_hash ? look_up_gnu (&library, name) : look_up_sysv (&library, name);
}
