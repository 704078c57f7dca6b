/* Reaches the anonymous memory files of another process. */
#pragma once

/* Opens the memfd that process @pid made as @name, with the @flags of open(). Returns -1 with errno
 * set: to ENOENT if it has none. */
int pt_memfd_open (int pid, const char *name, int flags);
