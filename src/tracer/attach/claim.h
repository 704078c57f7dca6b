/* Turns an address that may be a pad's into a reference to its pipeline, while other threads make
 * and destroy objects. One thread at a time. */
#pragma once

#include <gst/gst.h>

typedef struct PtClaims PtClaims;

PtClaims *pt_claims_new (void);

/* @address may be anything. If it is that of a pad, or of a pad's task, in a top-level element that
 * is not in the NULL state, that element is kept. */
void pt_claims_try (PtClaims *claims, guintptr address);

/* The same for each pad that lies in the memory at @start, of which @copy is a copy. */
void pt_claims_try_copy (PtClaims *claims, guintptr start, const guintptr *copy, gsize n_words);
guint pt_claims_count (const PtClaims *claims);

/* Frees @claims. Returns the elements, each once and with a reference. */
GList *pt_claims_finish (PtClaims *claims);
