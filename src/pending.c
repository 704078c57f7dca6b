/* Stand-ins that let the program link while its parts are being written. */
#include "cli/command.h"
#include "collectors/board/board.h"
#include "collectors/gnuradio/gnuradio.h"
#include "collectors/gstreamer/gstreamer.h"
#include "collectors/log/log.h"
#include "collectors/replay/replay.h"
#include "export/writer.h"
#include "model/error.h"
#include "model/findings.h"
#include "target/attach.h"

#define WEAK __attribute__ ((weak))
#define MISSING(value) g_set_error (error, PT_ERROR, PT_ERROR_FAILED, "%s is not written", __func__); return value
static int missing (const PtOptions *options, GError **error) { MISSING (1); }
#define COMMAND(n) WEAK const PtCommand pt_command_##n = { .name = #n, .summary = "", .run = missing }
COMMAND (report); COMMAND (graph); COMMAND (profile); COMMAND (trace); COMMAND (diff); COMMAND (doctor);
static void nothing (PtCollector *self, PtSnapshot *snapshot) {}
static void keep (PtCollector *self) {}
static PtCollector empty = { nothing, keep };
WEAK int pt_screen_run (const PtOptions *options, GError **error) { MISSING (1); }
WEAK PtCollector *pt_board_collector_new (void) { return &empty; }
WEAK PtCollector *pt_gnuradio_collector_new (int pid) { return &empty; }
WEAK PtCollector *pt_gstreamer_collector_new (int pid, gboolean from_start, GError **error) { return NULL; }
WEAK void pt_gstreamer_collector_refresh (PtCollector *collector, PtBlockId block) {}
WEAK PtReader *pt_log_reader_new (const char *path, double interval_s, gboolean follow, GError **error) { MISSING (NULL); }
WEAK PtReader *pt_replay_reader_new (const char *path, GError **error) { MISSING (NULL); }
WEAK PtWriter *pt_json_writer_new (int fd) { return NULL; }
WEAK PtWriter *pt_recording_writer_new (const char *path, gboolean force, GError **error) { MISSING (NULL); }
WEAK PtWriter *pt_prometheus_writer_new (const char *path, GError **error) { MISSING (NULL); }
WEAK void pt_findings_derive (const PtHistory *history) {}
WEAK gboolean pt_attach (int pid, GError **error) { MISSING (FALSE); }
