/* The kernel's records, and the unwinder on the registers and the stack that a process chose. */
#include "profile/record.h"
#include "profile/rules.h"

#include <stdint.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static PtSpace *space;
  const PtSymbol *frames[64];
  PtRecord record;
  PtRule rule;

  if (!space) {
    g_autoptr (PtMaps) maps = pt_maps_read (getpid (), NULL);
    PtMapping code = *pt_maps_find_address (maps, (uintptr_t) getpid);

    /* Real code and tables, at addresses that are easy to hit. */
    code.end -= code.start;
    code.start = 0;
    space = pt_space_new (getpid ());
    pt_space_map (space, &code);
  }
  pt_rule_from_arm_opcodes (&rule, data, MIN (size, 64));
  if (pt_record_parse (data, size, &record) == PT_RECORD_SAMPLE)
    pt_space_unwind (space, &record.machine, frames, G_N_ELEMENTS (frames));
  return 0;
}
