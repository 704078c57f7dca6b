#include "ui/terminfo.h"

#include <curses.h>
#include <term.h>
#include <unistd.h>

int
pt_terminfo_colours (void)
{
  int cause;

  if (setupterm (NULL, STDOUT_FILENO, &cause) != OK)
    return -1;

  int colours = !cursor_address ? -1 : max_colors > 0 ? max_colors : 0;

  del_curterm (cur_term);
  return colours;
}
