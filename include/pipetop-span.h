/* Marks spans of an application's own on pipetop's timelines. SPDX-License-Identifier: MIT
 *
 *   pipetop_span_begin ("detect");
 *   detect (frame);
 *   pipetop_span_end ();
 *
 * Spans nest, and end on the thread on which they began. The first 64 bytes of a name are copied.
 * There is nothing to link, and while nobody traces each call costs a load and a branch. It is C or
 * C++ for GCC or Clang; on other systems than Linux, or with PIPETOP_NO_SPANS, it does nothing. */
#ifndef PIPETOP_SPAN_H
#define PIPETOP_SPAN_H

#if defined(__linux__) && defined(__GNUC__) && !defined(PIPETOP_NO_SPANS)

#ifdef __cplusplus
extern "C" {
#endif

/* Each program and library has one of these. The tracer finds it by the note below, and sets it
 * while it records. A null name ends a span. */
extern __attribute__ ((visibility ("hidden"))) void (*pipetop_span_hook) (const char *name);
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__ ((weak, used,
                visibility ("hidden"))) void (*pipetop_span_hook) (const char *name) = 0;

__asm__(".pushsection .note.pipetop, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4, 1\n"
        ".asciz \"pipetop\"\n"
        ".long pipetop_span_hook - .\n"
        ".popsection");

#ifdef __cplusplus
}
#endif

static __inline__ void
pipetop_span_mark (const char *name)
{
  void (*hook) (const char *) = __atomic_load_n (&pipetop_span_hook, __ATOMIC_RELAXED);

  if (__builtin_expect (hook != 0, 0))
    hook (name);
}

#define pipetop_span_begin(name) pipetop_span_mark (name)
#define pipetop_span_end() pipetop_span_mark (0)

#else

#define pipetop_span_begin(name) ((void) (name))
#define pipetop_span_end() ((void) 0)

#endif
#endif
