#include "support/burn.h"

#include "profile/event.h"

#include <unistd.h>

void
pt_require_perf_events (void)
{
  struct perf_event_attr attr = pt_event_clock ();

  attr.exclude_kernel = 1;

  int fd = pt_event_open (&attr, 0, -1);

  if (fd < 0)
    skip ();
  close (fd);
}
