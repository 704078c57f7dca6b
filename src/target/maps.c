#include "target/maps.h"

#include <stdlib.h>
#include <string.h>

/* Reads a number and the @separator after it. */
static gboolean
take_number (char **at, guint base, char separator, guint64 *number)
{
  char *end;

  *number = g_ascii_strtoull (*at, &end, base);
  if (end == *at || (*end != separator && *end != '\0'))
    return FALSE;
  *at = *end ? end + 1 : end;
  return TRUE;
}

static gboolean
parse_line (char *at, PtMapping *mapping)
{
  static const char deleted[] = " (deleted)";
  guint64 device;

  if (!take_number (&at, 16, '-', &mapping->start) || !take_number (&at, 16, ' ', &mapping->end) ||
      strnlen (at, 5) < 5)
    return FALSE;
  mapping->readable = at[0] == 'r';
  mapping->writable = at[1] == 'w';
  mapping->executable = at[2] == 'x';
  mapping->shared = at[3] == 's';
  at += 5;
  if (!take_number (&at, 16, ' ', &mapping->offset) || !take_number (&at, 16, ':', &device) ||
      !take_number (&at, 16, ' ', &device) || !take_number (&at, 10, ' ', &mapping->inode))
    return FALSE;
  at += strspn (at, " ");
  mapping->path = at;
  mapping->deleted = g_str_has_suffix (at, deleted);
  if (mapping->deleted)
    at[strlen (at) - strlen (deleted)] = '\0';
  return mapping->start < mapping->end;
}

PtMaps *
pt_maps_parse (char *text)
{
  GArray *mappings = g_array_new (FALSE, FALSE, sizeof (PtMapping));
  PtMaps *maps = g_new0 (PtMaps, 1);

  maps->text = text;
  for (char *line; (line = strsep (&text, "\n"));) {
    PtMapping mapping;

    if (parse_line (line, &mapping))
      g_array_append_val (mappings, mapping);
  }
  maps->n_mappings = mappings->len;
  maps->mappings = (PtMapping *) (gpointer) g_array_free (mappings, FALSE);
  return maps;
}

PtMaps *
pt_maps_read (int pid, GError **error)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", pid);
  char *text;

  return g_file_get_contents (path, &text, NULL, error) ? pt_maps_parse (text) : NULL;
}

void
pt_maps_free (PtMaps *maps)
{
  g_free (maps->mappings);
  g_free (maps->text);
  g_free (maps);
}

static int
compare_address (const void *key, const void *element)
{
  guint64 address = *(const guint64 *) key;
  const PtMapping *mapping = element;

  return (address >= mapping->end) - (address < mapping->start);
}

const PtMapping *
pt_maps_find_address (const PtMaps *maps, guint64 address)
{
  if (maps->n_mappings == 0)
    return NULL;
  return bsearch (&address, maps->mappings, maps->n_mappings, sizeof (PtMapping), compare_address);
}

const PtMapping *
pt_maps_find_file (const PtMaps *maps, const char *prefix)
{
  for (guint i = 0; i < maps->n_mappings; i++) {
    const char *slash = strrchr (maps->mappings[i].path, '/');

    if (slash && g_str_has_prefix (slash + 1, prefix))
      return &maps->mappings[i];
  }
  return NULL;
}
