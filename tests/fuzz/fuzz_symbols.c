/* The input is the image of a library in a process that cannot be trusted. */
#include "target/remote.h"

#include <stdint.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  pt_remote_symbol (getpid (), (guintptr) data, "f");
  return 0;
}
