/* What the writer and the reader of recordings agree on. docs/formats.md describes the format. */
#pragma once

#include <glib.h>

/* Every gzip member of a recording starts with these bytes: deflate, an extra field, no date, Unix,
 * and the one subfield "PT". Its 8 bytes follow: the time of the member's first snapshot, in
 * milliseconds, least significant byte first. */
#define PT_MEMBER_MARK "\x1f\x8b\x08\x04\0\0\0\0\0\x03\x0c\0PT\x08\0"
#define PT_MEMBER_MARK_SIZE (sizeof PT_MEMBER_MARK - 1)
#define PT_MEMBER_HEADER_SIZE (PT_MEMBER_MARK_SIZE + sizeof (guint64))

/* What zlib's `windowBits` must be for it to read gzip. */
#define PT_GZIP_WINDOW_BITS (15 + 16)
