/* The memory mappings of a process. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start;
  guint64 end;
  guint64 offset; /* in the file */
  guint64 inode;
  gboolean readable;
  gboolean writable;
  gboolean executable;
  gboolean shared;
  gboolean deleted; /* the file was removed or replaced since */
  const char *path; /* as the process sees it, any bytes; "[heap]" and the like; "" for none */
} PtMapping;

typedef struct {
  PtMapping *mappings; /* by rising address */
  guint n_mappings;

  /*< private >*/
  char *text;
} PtMaps;

/* Fails with a G_FILE_ERROR; G_FILE_ERROR_ACCES means that the process is not ours to read. */
PtMaps *pt_maps_read (int pid, GError **error);
/* Takes @text, the contents of a maps file. Lines of another form are left out. */
PtMaps *pt_maps_parse (char *text);
void pt_maps_free (PtMaps *maps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtMaps, pt_maps_free)

/* The mapping that holds @address, or NULL. */
const PtMapping *pt_maps_find_address (const PtMaps *maps, guint64 address);
/* The lowest mapping of a file whose base name starts with @prefix, or NULL. */
const PtMapping *pt_maps_find_file (const PtMaps *maps, const char *prefix);
