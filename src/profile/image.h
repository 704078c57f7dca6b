/* One program or library: the names of its functions, and its unwinding rules. Debug files are
 * looked for on the disk alone. */
#pragma once

#include "profile/machine.h"

typedef struct PtImage PtImage;

/* Takes @fd, which is the file @path below the folder @root_fd. NULL if it is no ELF file. */
PtImage *pt_image_new (int fd, const char *path, int root_fd);
void pt_image_free (PtImage *image);

/* Describes the code at @file_offset. Returns the symbol of its function, or NULL; either way
 * @start gets the address in the file at which the function starts, as nearly as is known. */
const char *pt_image_look_up (PtImage *image, guint64 file_offset, guint64 *start, PtRule *rule);

/* Opens the regular file @path below @root_fd, or returns -1. */
int pt_image_open (int root_fd, const char *path);
