/* The limit on open files. pipetop holds one for each thread that it watches. */
#pragma once

/* Raises the soft limit to the hard one, and returns the limit. */
int pt_descriptors_raise (void);
/* Puts back the limit that pipetop was started with. A child may call it after a fork. */
void pt_descriptors_restore (void);
