/* Spells snapshots as JSON. docs/formats.md describes the result. */
#pragma once

#include "model/snapshot.h"

#include <jansson.h>

/* Spells the snapshots of a run in turn. A zeroed one is ready. */
typedef struct {
  PtSnapshot *previous;
  GString *line, *previous_line;
  GArray *thread_spans; /* where each thread's row lies in `line` */
} PtJsonEncoder;

/* @snapshot as one line, which holds until the next call. Caps and properties that are as they were
 * in the snapshot before are left out. */
const GString *pt_json_encode (PtJsonEncoder *encoder, const PtSnapshot *snapshot);
/* Frees what it holds, so that the next line is a whole one. */
void pt_json_encoder_clear (PtJsonEncoder *encoder);

/* Appends @snapshot as one whole line. */
void pt_json_append (GString *out, const PtSnapshot *snapshot);

/* @value with only the digits that mean something. Rounding again changes nothing. */
double pt_json_round (PtUnit unit, double value);
double pt_json_round_metric (const PtMetric *metric, double value);

/* Sets @key to @value, rounded, unless that is unknown. */
void pt_json_put_number (json_t *object, const char *key, PtUnit unit, double value);
/* Takes @root. */
void pt_json_append_line (GString *out, json_t *root);
