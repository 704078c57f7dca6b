#include "profile/record.h"

#include <string.h>
#include <time.h>

/* The registers that are asked for, by the kernel's numbers. */
#if defined(__x86_64__)
#define REGISTER_MASK 0xff01ffULL /* ax to ip, and r8 to r15 */
#elif defined(__aarch64__)
#define REGISTER_MASK 0x1ffffffffULL /* x0 to x30, sp and pc */
#elif defined(__arm__)
#define REGISTER_MASK 0xffffULL
#else
#define REGISTER_MASK 0ULL
#endif

struct perf_event_attr
pt_record_attr (void)
{
  struct perf_event_attr attr = pt_event_clock ();

  attr.size = PERF_ATTR_SIZE_VER4;
  attr.sample_period = PT_SAMPLE_PERIOD_NS;
  attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID;
  attr.mmap = attr.mmap2 = 1;
  attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
  if (REGISTER_MASK) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = REGISTER_MASK;
    attr.sample_stack_user = PT_SAMPLE_STACK_BYTES;
  }
  return attr;
}

typedef struct {
  const guint8 *at;
  gsize left;
  gboolean overrun;
} Cursor;

static const guint8 *
take (Cursor *cursor, void *copy, guint64 size)
{
  const guint8 *start = cursor->at;

  if (size > cursor->left) {
    cursor->overrun = TRUE;
    return NULL;
  }
  if (copy)
    memcpy (copy, start, size);
  cursor->at += size;
  cursor->left -= size;
  return start;
}

static guint64
take_word (Cursor *cursor)
{
  guint64 word = 0;

  take (cursor, &word, sizeof word);
  return word;
}

static void
take_registers (Cursor *cursor, guint64 abi, PtMachine *machine)
{
  guint64 values[64] = { 0 };

  take (cursor, values, sizeof *values * __builtin_popcountll (REGISTER_MASK));
#if defined(__x86_64__)
  static const guint8 places[] = { 0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8 };

  for (gsize i = 0; i < sizeof places; i++)
    machine->registers[i] = values[places[i]];
  machine->pc = machine->registers[PT_X86_64_RIP];
  machine->arch = abi == PERF_SAMPLE_REGS_ABI_64 ? PT_ARCH_X86_64 : PT_ARCH_OTHER;
#else
  /* A 64-bit kernel numbers the registers of a 32-bit thread as a 32-bit kernel does. */
  memcpy (machine->registers, values, sizeof machine->registers);
  machine->arch = abi == PERF_SAMPLE_REGS_ABI_64 ? PT_ARCH_AARCH64 : PT_ARCH_ARM;
  machine->pc = values[REGISTER_MASK >> 32 ? 32 : PT_ARM_PC];
#endif
}

static void
take_sample (Cursor *cursor, PtRecord *record)
{
  PtMachine *machine = &record->machine;

  *machine = (PtMachine){ .pc = take_word (cursor) };
  take (cursor, &record->pid, sizeof (guint32));
  take (cursor, &record->tid, sizeof (guint32));
  record->time_ns = take_word (cursor);
  record->event_id = take_word (cursor);
  if (!REGISTER_MASK)
    return;

  guint64 abi = take_word (cursor);

  if (abi != PERF_SAMPLE_REGS_ABI_NONE)
    take_registers (cursor, abi, machine);

  guint64 room = take_word (cursor);

  machine->stack = take (cursor, NULL, room);

  guint64 filled = room ? take_word (cursor) : 0;

  machine->stack_size = MIN (filled, room);
}

static void
take_mapping (Cursor *cursor, PtRecord *record)
{
  PtMapping *mapping = &record->mapping;

  take (cursor, &record->pid, sizeof (guint32));
  take (cursor, &record->tid, sizeof (guint32));
  *mapping = (PtMapping){ .start = take_word (cursor), .executable = TRUE };
  mapping->end = mapping->start + take_word (cursor);
  mapping->offset = take_word (cursor);
  take_word (cursor); /* the device */
  mapping->inode = take_word (cursor);
  take (cursor, NULL, 16); /* the inode's generation, the protection and the flags */
  mapping->path = (const char *) cursor->at;
  cursor->overrun |= !memchr (cursor->at, '\0', cursor->left);
  mapping->deleted = !cursor->overrun && g_str_has_suffix (mapping->path, " (deleted)");
}

PtRecordKind
pt_record_parse (const guint8 *bytes, gsize size, PtRecord *record)
{
  Cursor cursor = { bytes, size, FALSE };
  struct perf_event_header header = { 0 };
  PtRecordKind kind = PT_RECORD_OTHER;

  take (&cursor, &header, sizeof header);
  if (header.type == PERF_RECORD_SAMPLE) {
    kind = PT_RECORD_SAMPLE;
    record->in_kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    take_sample (&cursor, record);
  } else if (header.type == PERF_RECORD_MMAP2) {
    kind = PT_RECORD_MAPPING;
    take_mapping (&cursor, record);
  } else if (header.type == PERF_RECORD_LOST) {
    kind = PT_RECORD_LOST;
    take_word (&cursor);
    record->lost = take_word (&cursor);
  }
  return cursor.overrun ? PT_RECORD_OTHER : kind;
}
