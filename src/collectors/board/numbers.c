#include "collectors/board/numbers.h"

#include <string.h>

double
pt_board_number (const char *text, const char **rest)
{
  const char *start = text + strspn (text, " \t");
  char *end = (char *) start;
  double value = PT_UNKNOWN;

  if (g_ascii_isdigit (start[*start == '-']))
    value = g_ascii_strtod (start, &end);
  if (rest)
    *rest = end + strspn (end, " \t");
  return fabs (value) <= (double) G_MAXUINT64 ? value : PT_UNKNOWN;
}

double
pt_board_number_after (const char *text, const char *key)
{
  const char *found = strstr (text, key);

  if (!found)
    return PT_UNKNOWN;
  found += strlen (key);
  return pt_board_number (found + strspn (found, " \t:="), NULL);
}

double
pt_board_percent (double part, double whole)
{
  return part >= 0 && whole > 0 ? fmin (100 * part / whole, 100) : PT_UNKNOWN;
}
