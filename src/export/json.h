/* Spells snapshots as JSON. docs/formats.md describes the result. */
#pragma once

#include "model/snapshot.h"

#include <jansson.h>

/* Appends @snapshot to @out as one line. Caps and properties that are as they were in @previous are
 * left out; without @previous, all are written. */
void pt_json_append (GString *out, const PtSnapshot *snapshot, const PtSnapshot *previous);

/* @value with only the digits that mean something. Rounding again changes nothing. */
double pt_json_round (PtUnit unit, double value);

/* Sets @key to @value, rounded, unless that is unknown. */
void pt_json_put_number (json_t *object, const char *key, PtUnit unit, double value);
void pt_json_append_line (GString *out, const json_t *root);
