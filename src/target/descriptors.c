#include "target/descriptors.h"

#include <glib.h>
#include <sys/resource.h>

static struct rlimit original;

int
pt_descriptors_raise (void)
{
  if (original.rlim_max == 0)
    getrlimit (RLIMIT_NOFILE, &original);

  struct rlimit raised = { original.rlim_max, original.rlim_max };

  rlim_t limit = setrlimit (RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : original.rlim_cur;

  return (int) MIN (limit, G_MAXINT);
}

void
pt_descriptors_restore (void)
{
  if (original.rlim_max != 0)
    setrlimit (RLIMIT_NOFILE, &original);
}
