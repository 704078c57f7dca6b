/* What the terminal named by TERM can do, without touching it. */
#pragma once

/* The number of its colours, or -1 if it is unknown or cannot place the cursor. */
int pt_terminfo_colours (void);
