/* Numbers as drivers print them. Whatever is not one is unknown. */
#pragma once

#include "model/metrics.h"

/* The decimal number that @text starts with, after any blanks. @rest, unless NULL, is set to what
 * follows it and its blanks. */
double pt_board_number (const char *text, const char **rest);

/* The number that follows the first @key in @text, after any blanks, colons and equals signs. */
double pt_board_number_after (const char *text, const char *key);

/* @part of @whole in percent, 100 at most. Unknown if @whole is not above 0. */
double pt_board_percent (double part, double whole);
