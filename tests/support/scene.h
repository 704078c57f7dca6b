/* Builds snapshots from short descriptions, for the tests of what is derived from them. */
#pragma once

#include "model/history.h"
#include "support/test.h"

/* Rows are separated by ';' and their words by spaces:
 *
 *   NAME [ROLE]... [METRIC=VALUE]... [state=S] [pending=S] [error=TEXT] [type=T] [tid=N]...
 *   FROM>TO [message] [METRIC=VALUE]... [caps=CAPS]
 *   @TID [drives=NAME] [works=NAME] [inside=NAME] [METRIC=VALUE]...
 *
 * Roles and metrics have their JSON names, as in "queue.fill_pct". A block's id is its place in the
 * text. Blocks play unless told otherwise, and belong to the last bin before them. A later row with
 * the same name changes the block. */
PtSnapshot *pt_scene (PtProcessKind kind, double interval_s, const char *description);

/* Pushes @snapshot, which it takes, and derives its findings. */
void pt_scene_push (PtHistory *history, PtSnapshot *snapshot);

/* The newest findings, one a line, as "KIND: TEXT (CURE)". Valid until the next call. */
const char *pt_scene_verdict (const PtHistory *history);
