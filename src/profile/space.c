#include "profile/space.h"

#include "model/snapshot.h"
#include "profile/image.h"
#include "profile/rules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SITES 100000

/* What is known of one address. Asking libdw takes microseconds, and addresses recur. */
typedef struct {
  guint64 address; /* first, for g_int64_hash() */
  const PtSymbol *symbol;
  PtRule rule;
} Site;

struct PtSpace {
  int pid;
  int root_fd;
  guint64 address_mask;
  GArray *mappings; /* PtMapping, oldest first */
  GStringChunk *paths;
  GHashTable *images;  /* "INODE PATH" to a PtImage, or to NULL */
  GHashTable *sites;   /* a set of Site */
  GHashTable *symbols; /* "LIBRARY/NAME" to a PtSymbol */
};

static void
free_image (gpointer image)
{
  if (image)
    pt_image_free (image);
}

static void
free_symbol (gpointer data)
{
  PtSymbol *symbol = data;

  g_free (symbol->name);
  g_free (symbol->library);
  g_free (symbol);
}

PtSpace *
pt_space_new (int pid)
{
  PtSpace *space = g_new0 (PtSpace, 1);
  g_autofree char *root = g_strdup_printf ("/proc/%d/root", pid);

  space->pid = pid;
  space->root_fd = open (root, O_PATH | O_CLOEXEC);
  space->mappings = g_array_new (FALSE, FALSE, sizeof (PtMapping));
  space->paths = g_string_chunk_new (4096);
  space->images = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_image);
  space->sites = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  space->symbols = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_symbol);
  return space;
}

void
pt_space_free (PtSpace *space)
{
  if (space->root_fd >= 0)
    close (space->root_fd);
  g_array_unref (space->mappings);
  g_string_chunk_free (space->paths);
  g_hash_table_unref (space->images);
  g_hash_table_unref (space->sites);
  g_hash_table_unref (space->symbols);
  g_free (space);
}

static gboolean
site_is_in (gpointer site, gpointer value, gpointer data)
{
  const PtMapping *mapping = data;

  return ((Site *) site)->address - mapping->start < mapping->end - mapping->start;
}

void
pt_space_map (PtSpace *space, const PtMapping *mapping)
{
  PtMapping copy = *mapping;
  gboolean overlaps = FALSE;

  if (!mapping->executable)
    return;
  for (guint i = space->mappings->len; i-- > 0;) {
    const PtMapping *old = &g_array_index (space->mappings, PtMapping, i);

    if (old->start == copy.start && old->end == copy.end && old->offset == copy.offset &&
        old->inode == copy.inode && !overlaps)
      return;
    if (old->start < copy.end && old->end > copy.start)
      overlaps = TRUE;
    if (old->start >= copy.start && old->end <= copy.end)
      g_array_remove_index (space->mappings, i);
  }
  if (overlaps)
    g_hash_table_foreach_remove (space->sites, site_is_in, &copy);
  copy.path = g_string_chunk_insert_const (space->paths, copy.path);
  g_array_append_val (space->mappings, copy);
  while (space->address_mask < copy.end)
    space->address_mask = space->address_mask << 1 | 1;
}

/* The kernel gives every process of one word size the same. */
static int
open_vdso (const PtMapping *mapping)
{
  int fd = (mapping->start > G_MAXUINT32) == (sizeof (long) == 8)
               ? memfd_create ("vdso", MFD_CLOEXEC)
               : -1;

  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  if (fd >= 0 &&
      write (fd, (const void *) getauxval (AT_SYSINFO_EHDR), mapping->end - mapping->start) <= 0) {
    close (fd);
    return -1;
  }
  return fd;
}

static int
open_mapping (const PtSpace *space, const PtMapping *mapping)
{
  g_autofree char *mapped =
      g_strdup_printf ("/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                       space->pid, mapping->start, mapping->end);
  g_autofree char *program = g_strdup_printf ("/proc/%d/exe", space->pid);
  /* These reach a file that was replaced since, or one of a process under chroot. */
  const char *by_inode[] = { mapped, program, mapping->path };
  struct stat status;

  if (strcmp (mapping->path, "[vdso]") == 0)
    return open_vdso (mapping);
  if (mapping->inode == 0)
    return -1;
  for (gsize i = 0; i < G_N_ELEMENTS (by_inode); i++) {
    if (stat (by_inode[i], &status) == 0 && status.st_ino == mapping->inode)
      return pt_image_open (AT_FDCWD, by_inode[i]);
  }
  /* An overlay file system reports other inodes than the mapping does. */
  return mapping->deleted ? -1 : pt_image_open (space->root_fd, mapping->path);
}

static PtImage *
get_image (PtSpace *space, const PtMapping *mapping)
{
  g_autofree char *key =
      g_strdup_printf ("%" G_GUINT64_FORMAT " %s", mapping->inode, mapping->path);
  gpointer image;

  if (!g_hash_table_lookup_extended (space->images, key, NULL, &image)) {
    int fd = open_mapping (space, mapping);

    image = fd >= 0 ? pt_image_new (fd, mapping->path, space->root_fd) : NULL;
    g_hash_table_insert (space->images, g_steal_pointer (&key), image);
  }
  return image;
}

/* The C++ library is loaded only now: it would take a megabyte of every run. */
static char *
demangle (const char *symbol)
{
  static char *(*cxa_demangle) (const char *, char *, size_t *, int *);
  static gboolean sought;
  g_autofree char *name = g_strndup (symbol, strcspn (symbol, "@"));

  if (!g_str_has_prefix (name, "_Z"))
    return g_steal_pointer (&name);
  if (!sought) {
    void *library = dlopen ("libstdc++.so.6", RTLD_LAZY);

    *(void **) &cxa_demangle = library ? dlsym (library, "__cxa_demangle") : NULL;
    sought = TRUE;
  }

  char *plain = cxa_demangle ? cxa_demangle (name, NULL, NULL, NULL) : NULL;

  return plain ? plain : g_steal_pointer (&name);
}

static const PtSymbol *
intern (PtSpace *space, const char *name, const char *library)
{
  g_autofree char *key = g_strconcat (library, "/", name, NULL);
  PtSymbol *symbol = g_hash_table_lookup (space->symbols, key);

  if (!symbol) {
    symbol = g_new (PtSymbol, 1);
    *symbol = (PtSymbol){ demangle (name), g_strdup (library) };
    g_hash_table_insert (space->symbols, g_steal_pointer (&key), symbol);
  }
  return symbol;
}

static void
describe (PtSpace *space, const PtMapping *mapping, Site *site)
{
  PtImage *image = get_image (space, mapping);
  g_autofree char *library = g_path_get_basename (mapping->path);
  guint64 start;

  if (!image) {
    gboolean generated = mapping->inode == 0 || (mapping->deleted && !strstr (library, ".so"));

    site->symbol = generated ? intern (space, "[generated code]", "")
                             : intern (space, "[unreadable file]", library);
    return;
  }

  const char *name = pt_image_look_up (image, site->address - mapping->start + mapping->offset,
                                       &start, &site->rule);
  g_autofree char *by_offset =
      name ? NULL : g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", library, start);

  site->symbol = intern (space, name ? name : by_offset, library);
}

/* NULL if there is no code at @address. */
static const Site *
get_site (PtSpace *space, guint64 address)
{
  Site *site = g_hash_table_lookup (space->sites, &address);

  for (guint i = space->mappings->len; !site && i-- > 0;) {
    const PtMapping *mapping = &g_array_index (space->mappings, PtMapping, i);

    if (address >= mapping->start && address < mapping->end) {
      if (g_hash_table_size (space->sites) == MAX_SITES)
        g_hash_table_remove_all (space->sites);
      site = g_new0 (Site, 1);
      site->address = address;
      describe (space, mapping, site);
      g_hash_table_add (space->sites, site);
    }
  }
  return site;
}

gboolean
pt_space_has_code (PtSpace *space, guint64 address)
{
  return get_site (space, address) != NULL;
}

guint
pt_space_unwind (PtSpace *space, const PtMachine *machine, const PtSymbol **frames, guint room)
{
  PtMachine frame = *machine;
  guint64 stack_start = pt_machine_stack_pointer (machine);
  const Site *site = get_site (space, frame.pc);
  guint depth = 0;

  if (!site)
    frames[depth++] = intern (space, "[unknown]", "");
  while (site && depth < room) {
    frames[depth++] = site->symbol;
    if (!pt_rule_step (&site->rule, &frame, stack_start))
      break;
    /* AArch64 signs return addresses in their top bits, and Arm marks Thumb code in the lowest. */
    if (frame.arch == PT_ARCH_AARCH64)
      frame.pc &= space->address_mask;
    if (frame.arch == PT_ARCH_ARM)
      frame.pc &= ~(guint64) 1;
    /* A return address may lie past the end of the function that made the call. */
    site = get_site (space, frame.pc - (site->rule.kind != PT_RULE_SIGNAL));
  }
  return depth;
}
