/* The lines of a file or a pipe, plain or gzip-compressed. */
#pragma once

#include "collectors/reader.h"

/* Some thirty times a snapshot of 1,000 blocks. */
#define PT_MAX_LINE_MIB 32

typedef struct PtLines PtLines;

typedef struct {
  const char *text; /* holds until the next call; not NUL-terminated */
  gsize length;
  gboolean ended; /* by a newline, so it was not cut */
} PtLine;

typedef enum {
  PT_DAMAGE_NONE,
  PT_DAMAGE_POSSIBLE, /* bytes that a power cut leaves too, if nothing follows them */
  PT_DAMAGE_CERTAIN,
} PtDamage;

/* Borrows @fd. */
PtLines *pt_lines_new (int fd, gboolean regular);
void pt_lines_free (PtLines *lines);

/* PT_READ_SNAPSHOT stands for a line. Never waits. What does not inflate is skipped, up to the
 * next member, and raises *@damage. */
PtReadStatus pt_lines_next (PtLines *lines, PtLine *line, PtDamage *damage, GError **error);

/* Known once a line has been read. */
gboolean pt_lines_are_compressed (const PtLines *lines);

/* Goes on from @offset in a regular file; if that is compressed, a member starts there. */
void pt_lines_restart (PtLines *lines, goffset offset);
