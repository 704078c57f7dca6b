/* Brings SIGINT, SIGTERM and SIGHUP to the default main context. There is one at a time. */
#pragma once

#include <glib.h>

typedef struct PtSignals PtSignals;

/* A hang-up that is ignored, as under nohup, stays so. After SIGTERM or SIGHUP, standard output is
 * discarded once it takes no more, so that a stalled reader cannot keep pipetop from ending. */
PtSignals *pt_signals_new (void (*handler) (int number, gpointer data), gpointer data,
                           GError **error);
void pt_signals_free (PtSignals *signals);
