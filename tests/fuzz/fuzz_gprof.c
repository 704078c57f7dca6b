/* The reader of gprof's call graph, and the views of what it gives. */
#include "export/profile.h"
#include "profile/gmon.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (PtProfile) profile = pt_gmon_parse (text, "program");

  g_free (pt_profile_to_text (profile));
  g_free (pt_profile_to_dot (profile));
  g_free (pt_profile_to_folded (profile));
  return 0;
}
