/* Finds and checks the gzip members of a recording in a regular file, without inflating others. */
#pragma once

#include <glib.h>

/* The offset of the last member that starts before the offset @limit and at or before @time_s, or
 * 0 if there is none. */
goffset pt_member_find (int fd, goffset limit, double time_s);

/* Whether the member at @offset was written whole and has changed since. One that was cut short,
 * by a kill or a power cut, is not damaged. */
gboolean pt_member_is_damaged (int fd, goffset offset);
