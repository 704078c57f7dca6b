/* Makes a snapshot of its JSON, which is not trusted. */
#pragma once

#include "model/snapshot.h"

#include <jansson.h>

/* Caps and properties that @root leaves out come from @previous, which may be NULL. Names that this
 * version does not know are ignored. In the result, block ids are unique, parents and the ends of
 * links exist, and no bin contains itself. */
PtSnapshot *pt_replay_parse (json_t *root, const PtSnapshot *previous, GError **error);
