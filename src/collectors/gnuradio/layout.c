#include "collectors/gnuradio/layout.h"

#include "model/error.h"
#include "target/paths.h"

#include <elf.h>
#include <string.h>

#define MAX_OFFSET 4096

static const PtGrArchitecture architectures[] = {
  { "x86_64", EM_X86_64, 8, 720 }, { "aarch64", EM_AARCH64, 8, 208 }, { "arm", EM_ARM, 4, 104 },
  { "i386", EM_386, 4, 104 },      { "riscv64", EM_RISCV, 8, 208 },
};

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define OWN_MACHINE EM_AARCH64
#elif defined(__arm__)
#define OWN_MACHINE EM_ARM
#elif defined(__i386__)
#define OWN_MACHINE EM_386
#elif defined(__riscv)
#define OWN_MACHINE EM_RISCV
#else
#define OWN_MACHINE EM_NONE
#endif

/* A member takes `words` pointers and `bytes` more. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments name a member */
#define MEMBER(key, type, member, words, bytes)                                                    \
  {                                                                                                \
    key, G_STRUCT_OFFSET (PtGrLayout, type.member), G_STRUCT_OFFSET (PtGrLayout, type.size),       \
        words, bytes                                                                               \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct {
  const char *key;
  glong value;
  glong size; /* of its class, or 0 */
  guint words;
  guint bytes;
} members[] = {
  { "block_registry.primitive_map", G_STRUCT_OFFSET (PtGrLayout, primitive_map), 0, 0, 0 },
  { "pmt_base.size", G_STRUCT_OFFSET (PtGrLayout, pmt_base_size), 0, 0, 0 },
  { "pmt_t.size", G_STRUCT_OFFSET (PtGrLayout, pmt_size), 0, 0, 0 },
  MEMBER ("block.d_name", block, name, 2, 16),
  MEMBER ("block.d_unique_id", block, unique_id, 1, 0),
  MEMBER ("block.d_symbol_name", block, symbol_name, 2, 16),
  MEMBER ("block.d_symbol_alias", block, alias, 2, 16),
  MEMBER ("block.msg_queue", block, msg_queue, 6, 0),
  MEMBER ("block.d_message_subscribers", block, subscribers, 1, 0),
  MEMBER ("block.d_detail", block, detail, 1, 0),
  MEMBER ("block_detail.thread", detail, thread, 1, 0),
  MEMBER ("block_detail.d_ninputs", detail, n_inputs, 0, 4),
  MEMBER ("block_detail.d_noutputs", detail, n_outputs, 0, 4),
  MEMBER ("block_detail.d_input", detail, inputs, 2, 0),
  MEMBER ("block_detail.d_output", detail, outputs, 2, 0),
  MEMBER ("block_detail.d_done", detail, done, 0, 1),
  MEMBER ("buffer.d_bufsize", buffer, n_items, 0, 4),
  MEMBER ("buffer.d_sizeof_item", buffer, item_size, 1, 0),
  MEMBER ("buffer.d_link", buffer, link, 1, 0),
  MEMBER ("buffer.d_write_index", buffer, index, 0, 4),
  MEMBER ("buffer.d_abs_write_offset", buffer, count, 0, 8),
  MEMBER ("buffer_reader.d_buffer", reader, buffer, 1, 0),
  MEMBER ("buffer_reader.d_read_index", reader, index, 0, 4),
  MEMBER ("buffer_reader.d_abs_read_offset", reader, count, 0, 8),
  MEMBER ("buffer_reader.d_link", reader, link, 1, 0),
};

const PtGrArchitecture *
pt_gr_architecture_find (guint elf_machine)
{
  for (gsize i = 0; i < G_N_ELEMENTS (architectures); i++) {
    if (architectures[i].elf_machine == elf_machine)
      return &architectures[i];
  }
  return NULL;
}

char *
pt_gr_version_of_library (const char *path)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("\\.so\\.v?(\\d+\\.\\d+\\.\\d+)[^/]*$", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, path, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static gboolean
table_is_for (GKeyFile *file, const char *table, const char *version, const char *architecture)
{
  g_autofree char *its_architecture = g_key_file_get_string (file, table, "architecture", NULL);
  g_auto (GStrv) versions = g_key_file_get_string_list (file, table, "versions", NULL, NULL);

  return g_strcmp0 (its_architecture, architecture) == 0 && versions &&
         g_strv_contains ((const char *const *) versions, version);
}

static gboolean
read_table (GKeyFile *file, const char *table, PtGrLayout *layout, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (members); i++) {
    g_autofree char *text = g_key_file_get_string (file, table, members[i].key, NULL);
    guint64 value = 0;

    if (!text || !g_ascii_string_to_unsigned (g_strstrip (text), 10, 0, MAX_OFFSET, &value, NULL))
      return pt_fail (error, "%s must be a number from 0 to %d", members[i].key, MAX_OFFSET);
    G_STRUCT_MEMBER (guint, layout, members[i].value) = value;
    if (members[i].size) {
      guint *size = &G_STRUCT_MEMBER (guint, layout, members[i].size);

      *size = MAX (*size, value + members[i].words * layout->architecture->word + members[i].bytes);
    }
  }
  if (layout->pmt_size < layout->architecture->word || layout->pmt_size > 32)
    return pt_fail (error, "pmt_t.size is not a smart pointer's");
  return TRUE;
}

/* FALSE without an error if the file has no such table. */
static gboolean
find_in_file (const char *path, const char *version, PtGrLayout *layout, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  if (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, error))
    return FALSE;

  g_auto (GStrv) tables = g_key_file_get_groups (file, NULL);

  for (char **table = tables; *table; table++) {
    if (table_is_for (file, *table, version, layout->architecture->name))
      return read_table (file, *table, layout, error);
  }
  return FALSE;
}

/* A damaged file does not hide the others; the first one is named in *@damage. */
static gboolean
find_in_folder (const char *folder, const char *version, PtGrLayout *layout, char **damage)
{
  g_autoptr (GDir) dir = folder ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    if (!g_str_has_suffix (name, ".layout"))
      continue;

    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_autoptr (GError) error = NULL;

    *layout = (PtGrLayout){ .architecture = layout->architecture };
    if (find_in_file (path, version, layout, &error))
      return TRUE;
    if (error && !*damage)
      *damage = g_strdup_printf ("%s is damaged (%s)", path, error->message);
  }
  return FALSE;
}

gboolean
pt_gr_layout_find (const char *version, const PtGrArchitecture *architecture, PtGrLayout *layout,
                   GError **error)
{
  g_autofree char *users = g_build_filename (g_get_user_data_dir (), "pipetop", "gnuradio", NULL);
  g_autofree char *own = pt_path_find (PT_PATH_LAYOUTS, NULL);
  g_autofree char *damage = NULL;

  layout->architecture = architecture;
  if (find_in_folder (users, version, layout, &damage) ||
      find_in_folder (own, version, layout, &damage))
    return TRUE;
  if (damage)
    pt_fail (error, "%s; make it again with make-layout", damage);
  else if (!own)
    pt_fail (error, "the layout tables are missing; install pipetop again");
  else
    pt_fail (error, "no layout for GNU Radio %s on %s; run %s/make-layout %s > %s/mine.layout",
             version, architecture->name, own, version, users);
  return FALSE;
}

char *
pt_gnuradio_describe_installed (gboolean *fits)
{
  const char *argv[] = { "gnuradio-config-info", "--version", NULL };
  g_autofree char *printed = NULL;

  *fits = FALSE;
  if (!g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                     NULL, NULL, &printed, NULL, NULL, NULL))
    return NULL;

  g_autofree char *library = g_strconcat (PT_GR_LIBRARY ".", g_strstrip (printed), NULL);
  g_autofree char *version = pt_gr_version_of_library (library);
  const PtGrArchitecture *architecture = pt_gr_architecture_find (OWN_MACHINE);
  g_autoptr (GError) error = NULL;
  PtGrLayout layout;

  if (!version || !architecture)
    return g_strdup ("thread names only: this GNU Radio's version or architecture is unknown");
  if (!pt_gr_layout_find (version, architecture, &layout, &error))
    return g_strconcat ("thread names only: ", error->message, NULL);
  *fits = TRUE;
  return g_strdup_printf ("GNU Radio %s on %s has a layout", version, architecture->name);
}
