#include "profile/image.h"

#include "config.h"
#include "model/snapshot.h"
#include "profile/rules.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int
pt_image_open (int root_fd, const char *path)
{
  const char *relative = root_fd == AT_FDCWD ? path : path + strspn (path, "/");
  struct stat status;

  if (fstatat (root_fd, relative, &status, 0) != 0 || !S_ISREG (status.st_mode))
    return -1;
  return openat (root_fd, relative, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

#if PT_HAVE_LIBDW
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>

/* Code that no table describes is counted in pieces of this size. */
#define NAMELESS_PIECE 256

typedef struct {
  guint64 start;
  guint64 size;
  const char *name;
  int rank; /* among aliases, the highest is shown */
} Symbol;

/* A sorted table of pairs of words, of which the first locates a function. */
typedef struct {
  guint64 address;
  guint count;
} Index;

struct PtImage {
  char *path;
  int root_fd;
  gboolean debug_file_sought;
  Dwfl *dwfl;
  Dwfl_Module *module;
  const guint8 *bytes;
  size_t size;
  guint64 code_mask; /* clears the bit that marks Thumb code */
  GArray *segments;  /* GElf_Phdr, those that are loaded */
  GArray *symbols;   /* Symbol, by start */
  guint64 eh_frame_hdr;
  Index frames; /* of .eh_frame_hdr */
  Index arm_entries;
};

static gboolean
has_build_id (int fd, const unsigned char *wanted, int size)
{
  Elf *elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  const void *id;
  gboolean same =
      elf && dwelf_elf_gnu_build_id (elf, &id) == size && memcmp (id, wanted, size) == 0;

  elf_end (elf);
  return same;
}

/* In place of libdw's own search, which knows no containers and asks debuginfod servers. */
static int
find_debug_file (Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                 const char *file, const char *link, GElf_Word crc, char **found)
{
  PtImage *image = *data;
  const unsigned char *id;
  GElf_Addr id_address;
  int id_size = dwfl_module_build_id (module, &id, &id_address);

  /* A second call is for the file of shared debug entries, which has nothing of use. */
  if (image->debug_file_sought || id_size < 2)
    return -1;
  image->debug_file_sought = TRUE;

  g_autoptr (GString) by_id = g_string_new ("/usr/lib/debug/.build-id/");
  g_autofree char *folder = g_path_get_dirname (image->path);
  g_auto (GStrv) places = g_new0 (char *, 5);

  for (int i = 0; i < id_size; i++)
    g_string_append_printf (by_id, "%02x%s", id[i], i == 0 ? "/" : "");
  places[0] = g_strconcat (by_id->str, ".debug", NULL);
  if (link) {
    places[1] = g_build_filename (folder, ".debug", link, NULL);
    places[2] = g_build_filename (folder, link, NULL);
    places[3] = g_build_filename ("/usr/lib/debug", folder, link, NULL);
  }
  for (char **place = places; *place; place++) {
    int fd = pt_image_open (image->root_fd, *place);

    if (fd >= 0 && has_build_id (fd, id, id_size))
      return fd;
    if (fd >= 0)
      close (fd);
  }
  return -1;
}

/* The word that is loaded at @address, or 0. */
static guint32
read_word (const PtImage *image, guint64 address)
{
  guint32 word = 0;

  PT_EACH (GElf_Phdr, segment, image->segments) {
    guint64 offset = address - segment->p_vaddr + segment->p_offset;

    if (address - segment->p_vaddr < segment->p_filesz && offset <= image->size - sizeof word)
      memcpy (&word, image->bytes + offset, sizeof word);
  }
  return word;
}

static void
read_segments (PtImage *image, Elf *elf)
{
  /* The version and encodings that every linker gives .eh_frame_hdr. */
  const guint32 usual_header = 1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8 | DW_EH_PE_udata4 << 16 |
                               (guint32) (DW_EH_PE_datarel | DW_EH_PE_sdata4) << 24;
  GElf_Ehdr header;
  GElf_Phdr segment;
  gboolean arm = gelf_getehdr (elf, &header) && header.e_machine == EM_ARM;

  image->code_mask = ~(guint64) arm;
  for (int i = 0; gelf_getphdr (elf, i, &segment); i++) {
    if (segment.p_type == PT_LOAD)
      g_array_append_val (image->segments, segment);
    else if (segment.p_type == PT_GNU_EH_FRAME)
      image->eh_frame_hdr = segment.p_vaddr;
    else if (arm && segment.p_type == PT_ARM_EXIDX)
      image->arm_entries = (Index){ segment.p_vaddr, segment.p_filesz / 8 };
  }
  if (read_word (image, image->eh_frame_hdr) == usual_header)
    image->frames = (Index){ image->eh_frame_hdr + 12, read_word (image, image->eh_frame_hdr + 8) };
}

static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const Symbol *first = a, *second = b;

  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  return first->rank - second->rank;
}

static void
read_symbols (PtImage *image)
{
  int count = dwfl_module_getsymtab (image->module);

  for (int i = 0; i < count; i++) {
    GElf_Sym entry;
    GElf_Addr address;
    GElf_Word section;
    const char *name =
        dwfl_module_getsym_info (image->module, i, &entry, &address, &section, NULL, NULL);

    if (!name || !*name || section == SHN_UNDEF ||
        (GELF_ST_TYPE (entry.st_info) != STT_FUNC && GELF_ST_TYPE (entry.st_info) != STT_GNU_IFUNC))
      continue;

    /* The name that a programmer would have written: "malloc" before "__libc_malloc". */
    int rank = (entry.st_size ? 1000 : 0) + (GELF_ST_BIND (entry.st_info) != STB_LOCAL ? 100 : 0) -
               20 * (int) strspn (name, "_") +
               (strchr (name, '@') && !strstr (name, "@@") ? -50 : 0);
    Symbol symbol = { address & image->code_mask, entry.st_size, name, rank };

    g_array_append_val (image->symbols, symbol);
  }
  g_array_sort (image->symbols, compare_symbols);
}

PtImage *
pt_image_new (int fd, const char *path, int root_fd)
{
  static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
  PtImage *image = g_new0 (PtImage, 1);
  GElf_Addr bias;
  void **data;

  image->path = g_strdup (path);
  image->root_fd = root_fd;
  image->segments = g_array_new (FALSE, FALSE, sizeof (GElf_Phdr));
  image->symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));
  image->dwfl = dwfl_begin (&callbacks);
  /* Placed at 0, so that addresses are those in the file. */
  image->module = image->dwfl ? dwfl_report_elf (image->dwfl, path, path, fd, 0, true) : NULL;
  if (!image->module) {
    close (fd);
    pt_image_free (image);
    return NULL;
  }
  dwfl_report_end (image->dwfl, NULL, NULL);
  dwfl_module_info (image->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
  *data = image;

  Elf *elf = dwfl_module_getelf (image->module, &bias);

  image->bytes = (const guint8 *) elf_rawfile (elf, &image->size);
  if (image->bytes)
    read_segments (image, elf);
  read_symbols (image);
  return image;
}

void
pt_image_free (PtImage *image)
{
  dwfl_end (image->dwfl);
  g_array_unref (image->segments);
  g_array_unref (image->symbols);
  g_free (image->path);
  g_free (image);
}

/* Follows the 31-bit offset at @address. */
static guint64
arm_follow (const PtImage *image, guint64 address)
{
  return (guint32) (address + ((gint32) (read_word (image, address) << 1) >> 1));
}

typedef guint64 (*StartOf) (const PtImage *image, guint place);

static guint64
symbol_start (const PtImage *image, guint place)
{
  return g_array_index (image->symbols, Symbol, place).start;
}

static guint64
frame_start (const PtImage *image, guint place)
{
  return image->eh_frame_hdr + (gint32) read_word (image, image->frames.address + 8 * place);
}

static guint64
arm_entry_start (const PtImage *image, guint place)
{
  return arm_follow (image, image->arm_entries.address + 8 * place) & image->code_mask;
}

/* How many of @count sorted things start at or before @address. */
static guint
count_before (const PtImage *image, StartOf start_of, guint count, guint64 address)
{
  guint low = 0;

  while (low < count) {
    guint middle = low + (count - low) / 2;

    if (start_of (image, middle) <= address)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

/* libdw does not read .ARM.exidx, which is all that a stripped 32-bit Arm library has. */
static void
read_arm_entry (const PtImage *image, guint place, PtRule *rule)
{
  const guint32 cannot_unwind = 1, compact = 1U << 31;
  guint64 address = image->arm_entries.address + 8 * place + 4;
  guint8 opcodes[64];
  gsize count = 0;

  if (read_word (image, address) == cannot_unwind)
    return;
  if (!(read_word (image, address) & compact))
    address = arm_follow (image, address);

  guint32 word = read_word (image, address);
  guint first_bytes = 3, more_words = 0;

  if (!(word & compact)) {
    address += 4; /* past the personality routine */
    more_words = read_word (image, address) >> 24;
  } else if (word >> 24 & 15) {
    first_bytes = 2;
    more_words = word >> 16 & 255;
  }
  for (guint i = 4 - first_bytes; i < 4 * (more_words + 1) && count < sizeof opcodes; i++)
    opcodes[count++] = read_word (image, address + i / 4 * 4) >> (24 - i % 4 * 8);
  pt_rule_from_arm_opcodes (rule, opcodes, count);
}

/* Returns the start of the function, or 0 if the tables do not tell it. */
static guint64
find_rule (PtImage *image, guint64 address, PtRule *rule)
{
  Dwarf_Addr bias = 0;
  Dwarf_CFI *cfi = dwfl_module_eh_cfi (image->module, &bias);

  pt_rule_from_cfi (rule, cfi, address - bias);
  if (rule->kind != PT_RULE_UNKNOWN) {
    guint before = count_before (image, frame_start, image->frames.count, address);

    return before ? frame_start (image, before - 1) : 0;
  }

  guint before = count_before (image, arm_entry_start, image->arm_entries.count, address);

  /* This loads the debug file, which can take a while. */
  cfi = dwfl_module_dwarf_cfi (image->module, &bias);
  pt_rule_from_cfi (rule, cfi, address - bias);
  if (rule->kind == PT_RULE_UNKNOWN && before)
    read_arm_entry (image, before - 1, rule);
  /* Linkers merge equal Arm entries, so one may cover many functions. */
  return 0;
}

static guint64
piece_start (const PtImage *image, guint64 address)
{
  guint before = count_before (image, arm_entry_start, image->arm_entries.count, address);

  return MAX (address / NAMELESS_PIECE * NAMELESS_PIECE,
              before ? arm_entry_start (image, before - 1) : 0);
}

const char *
pt_image_look_up (PtImage *image, guint64 file_offset, guint64 *start, PtRule *rule)
{
  guint64 address = file_offset;

  PT_EACH (GElf_Phdr, segment, image->segments) {
    if (file_offset - segment->p_offset < segment->p_filesz)
      address = file_offset - segment->p_offset + segment->p_vaddr;
  }

  guint64 table_start = find_rule (image, address, rule);
  guint before = count_before (image, symbol_start, image->symbols->len, address);
  const Symbol *symbol = before ? &g_array_index (image->symbols, Symbol, before - 1) : NULL;

  /* Assembly functions often have no size. If locals are listed too, the next one ends it. */
  gboolean unsized = symbol && symbol->size == 0 && table_start <= symbol->start &&
                     (table_start || dwfl_module_getsymtab_first_global (image->module) > 8);

  if (symbol && (unsized || address - symbol->start < symbol->size)) {
    *start = symbol->start;
    return symbol->name;
  }
  *start = table_start ? table_start : piece_start (image, address);
  return NULL;
}

#else

PtImage *
pt_image_new (int fd, const char *path, int root_fd)
{
  close (fd);
  return NULL;
}

void
pt_image_free (PtImage *image)
{
}

const char *
pt_image_look_up (PtImage *image, guint64 file_offset, guint64 *start, PtRule *rule)
{
  g_return_val_if_reached (NULL);
}

#endif
