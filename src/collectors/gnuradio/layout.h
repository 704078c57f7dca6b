/* Where each build of GNU Radio keeps its members: the tables of share/gnuradio. */
#pragma once

#include <glib.h>

#define PT_GR_LIBRARY "libgnuradio-runtime.so"

typedef struct {
  const char *name;
  guint elf_machine;
  guint word;       /* the size of a pointer */
  guint tid_offset; /* in glibc's struct pthread, for a C library that does not publish it */
} PtGrArchitecture;

/* Offsets in bytes. Each class's `size` reaches to the end of the last member that is read. */
typedef struct {
  const PtGrArchitecture *architecture;
  guint primitive_map;
  struct {
    guint name, unique_id, symbol_name, alias, msg_queue, subscribers, detail, size;
  } block;
  struct {
    guint thread, n_inputs, n_outputs, inputs, outputs, done, size;
  } detail;
  struct {
    guint n_items, item_size, link, index, count, size;
  } buffer;
  struct {
    guint buffer, index, count, link, size;
  } reader;
  guint pmt_base_size;
  guint pmt_size;
} PtGrLayout;

/* NULL if pipetop does not know it. */
const PtGrArchitecture *pt_gr_architecture_find (guint elf_machine);

/* The three leading numbers ("3.10.5") of the version in a library's file name, or NULL. */
char *pt_gr_version_of_library (const char *path);

/* Looks in the user's tables, then in pipetop's own. */
gboolean pt_gr_layout_find (const char *version, const PtGrArchitecture *architecture,
                            PtGrLayout *layout, GError **error);

/* For `doctor`: one line on the GNU Radio in PATH, with the remedy unless *@fits. NULL if none. */
char *pt_gnuradio_describe_installed (gboolean *fits);
