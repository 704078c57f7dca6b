/* The least that a monitor of active threads can cost: reads each one's schedstat once a second,
 * and does nothing with it. Usage: bench_reads PID */
#include "model/snapshot.h"
#include "target/descriptors.h"
#include "target/proc.h"

#include <fcntl.h>
#include <stdlib.h>

int
main (int argc, char **argv)
{
  int pid = argc == 2 ? (int) strtol (argv[1], NULL, 10) : 0;
  g_autoptr (GArray) files = pt_proc_tids (pid);
  char text[80];

  pt_descriptors_raise ();
  PT_EACH (int, file, files) {
    g_snprintf (text, sizeof text, "/proc/%d/task/%d/schedstat", pid, *file);
    *file = open (text, O_RDONLY | O_CLOEXEC);
  }
  for (gboolean alive = files->len > 0; alive; g_usleep (G_USEC_PER_SEC)) {
    PT_EACH (int, file, files)
      alive &= pt_proc_reread (*file, text, sizeof text);
  }
  return 0;
}
