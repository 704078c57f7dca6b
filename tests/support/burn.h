/* The fixtures in tests/fixtures/profile. */
#pragma once

#include "support/test.h"

#define PT_BURN(name) "'" PT_TEST_BUILT ("fixtures/profile/" name) "' "

/* Starts a gst-launch line that may use the elements ptburn and ptspin. */
#define PT_BURN_LAUNCH                                                                             \
  "gst-launch-1.0 -q --no-fault '--gst-plugin-load=" PT_TEST_BUILT (                               \
      "fixtures/profile/libgstptburn.so") "," PT_TEST_BUILT ("libgstpttest.so") "' "

/* Starts a program that traces itself, for -p. */
#define PT_BURN_SERVICE                                                                            \
  "env 'GST_PLUGIN_PATH=" PT_TEST_BUILD_DIR "/src/tracer' GST_TRACERS=pipetop " PT_BURN_LAUNCH

/* Skips the test where the kernel forbids perf events. */
void pt_require_perf_events (void);
