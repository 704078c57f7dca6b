/* The parsers of a stat line and of a maps file. */
#include "target/maps.h"
#include "target/proc.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (PtMaps) maps = pt_maps_parse (g_strdup (text));
  PtProcStat stat;

  pt_proc_stat_parse (text, &stat);
  pt_maps_find_file (maps, "libgstreamer");
  for (guint i = 0; i < maps->n_mappings; i++)
    pt_maps_find_address (maps, maps->mappings[i].start);
  return 0;
}
