#include "target/clock.h"

#include "target/proc.h"

#include <fcntl.h>
#include <string.h>

gint64
pt_clock_offset_ns (int pid)
{
  char text[256], *end;

  if (!pt_proc_read (AT_FDCWD, text, sizeof text, "/proc/%d/timens_offsets", pid) ||
      !g_str_has_prefix (text, "monotonic"))
    return 0;

  gint64 seconds = g_ascii_strtoll (text + strlen ("monotonic"), &end, 10);

  return seconds * 1000000000 + g_ascii_strtoll (end, NULL, 10);
}
