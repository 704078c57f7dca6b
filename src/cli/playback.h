/* The source of a session that plays a recording or a log: for the screen in real time, and
 * otherwise as fast as it can be read. */
#pragma once

#include "cli/outlet.h"
#include "collectors/reader.h"

typedef struct PtPlayback PtPlayback;

PtPlayback *pt_playback_new (PtOutlet *outlet, GError **error);
/* The outlet has its handlers: from now on the main context delivers snapshots. */
void pt_playback_begin (PtPlayback *playback);
void pt_playback_free (PtPlayback *playback);

const PtReader *pt_playback_reader (const PtPlayback *playback);
void pt_playback_set_speed (PtPlayback *playback, double speed);
gboolean pt_playback_seek (PtPlayback *playback, double time_s, GError **error);
gboolean pt_playback_seek_next_finding (PtPlayback *playback, GError **error);
