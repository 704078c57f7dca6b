/* Times as the screen spells them, and as the user types them. */
#pragma once

#include "model/format.h"

/* "02:14", "1:02:14" or "3d 01:02". */
PtFormatted pt_words_clock (double seconds);

/* Reads "90", "0.5", "1:30" or "1:02:14" as seconds; unknown for anything else. */
double pt_words_read_time (const char *text);
