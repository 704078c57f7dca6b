/* The code in one process: turns a stopped thread into the functions on its stack. */
#pragma once

#include "profile/machine.h"
#include "target/maps.h"

typedef struct PtSpace PtSpace;

/* There is one for each name and library, and it lives as long as the space. */
typedef struct {
  char *name;
  char *library;
} PtSymbol;

/* Files are opened as process @pid sees them, even after it has ended. */
PtSpace *pt_space_new (int pid);
void pt_space_free (PtSpace *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtSpace, pt_space_free)

/* Takes the place of whatever was there. Memory that is not executable is left out. */
void pt_space_map (PtSpace *space, const PtMapping *mapping);

gboolean pt_space_has_code (PtSpace *space, guint64 address);

/* Writes at least one and at most @room functions to @frames, innermost first. */
guint pt_space_unwind (PtSpace *space, const PtMachine *machine, const PtSymbol **frames,
                       guint room);
