#include "tracer/timeline/spans.h"

#include <link.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* As the header lays it out. */
typedef struct {
  ElfW (Nhdr) header;
  char name[8];
  int32_t offset; /* from here to the hook */
} Note;

static const Note wanted = { { 8, 4, 1 }, "pipetop", 0 };

/* A child that was forked during a scan would find the loader's lock taken for good. */
static pthread_mutex_t scanning = PTHREAD_MUTEX_INITIALIZER;

static void
lock (void)
{
  pthread_mutex_lock (&scanning);
}

static void
unlock (void)
{
  pthread_mutex_unlock (&scanning);
}

static void
guard_forks (void)
{
  pthread_atfork (lock, unlock, unlock);
}

static int
is_loaded (const struct dl_phdr_info *object, uintptr_t address, size_t size, unsigned flag)
{
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW (Phdr) *segment = &object->dlpi_phdr[i];

    if (segment->p_type == PT_LOAD && segment->p_flags & flag && size <= segment->p_memsz &&
        address - object->dlpi_addr - segment->p_vaddr <= segment->p_memsz - size)
      return 1;
  }
  return 0;
}

/* The loader unloads nothing while this runs. */
static int
connect_object (struct dl_phdr_info *object, size_t size, void *hook)
{
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW (Phdr) *segment = &object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;

    if (segment->p_type != PT_NOTE || !is_loaded (object, start, segment->p_filesz, PF_R))
      continue;
    for (size_t at = 0; at + sizeof (Note) <= segment->p_filesz; at += 4) {
      const Note *note = (const Note *) (start + at);
      uintptr_t place = (uintptr_t) &note->offset + (uintptr_t) (intptr_t) note->offset;

      if (memcmp (note, &wanted, offsetof (Note, offset)) == 0 &&
          is_loaded (object, place, sizeof (PtSpanHook), PF_W))
        __atomic_store_n ((PtSpanHook *) place, *(PtSpanHook *) hook, __ATOMIC_RELAXED);
    }
  }
  return 0;
}

void
pt_spans_connect (PtSpanHook hook)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, guard_forks);
  lock ();
  dl_iterate_phdr (connect_object, &hook);
  unlock ();
}
