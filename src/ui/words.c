#include "ui/words.h"

#define DAY_S (24 * 3600)

PtFormatted
pt_words_clock (double seconds)
{
  PtFormatted out = { "-" };

  if (!(seconds >= 0 && seconds < G_MAXINT - 1))
    return out;

  /* A tick that comes a little early still belongs to its second. */
  int s = (int) (seconds + 0.05);

  if (s >= DAY_S)
    g_snprintf (out.text, sizeof out.text, "%dd %02d:%02d", s / DAY_S, s / 3600 % 24, s / 60 % 60);
  else if (s >= 3600)
    g_snprintf (out.text, sizeof out.text, "%d:%02d:%02d", s / 3600, s / 60 % 60, s % 60);
  else
    g_snprintf (out.text, sizeof out.text, "%02d:%02d", s / 60, s % 60);
  return out;
}

double
pt_words_read_time (const char *text)
{
  if (!g_regex_match_simple ("^ *(\\d{1,9}:){0,2}(\\d{1,9}(\\.\\d*)?|\\.\\d+) *$", text, 0, 0))
    return PT_UNKNOWN;

  g_auto (GStrv) parts = g_strsplit (text, ":", -1);
  double seconds = 0;

  for (char **part = parts; *part; part++)
    seconds = 60 * seconds + g_ascii_strtod (*part, NULL);
  return seconds;
}
