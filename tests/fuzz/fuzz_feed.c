/* The monitor may be root and the traced process anybody: no feed may upset its reader. */
#include "support/feed.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  pt_snapshot_unref (pt_test_read_damaged_feed (data, size));
  return 0;
}
