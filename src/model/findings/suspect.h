/* A block that limits the rate, and how to say so. */
#pragma once

#include "model/findings/evidence.h"

/* How a block spends its thread's time, in percent. */
typedef struct {
  double computes;
  double waits;
  double lacks_core;
} PtLoad;

typedef struct {
  PtNode *node;
  PtLoad load;
  double thread_pct; /* the load of all blocks on its thread */
  double thread_lacks_core_pct;
  double pace;           /* the share of the wanted rate that it reaches, or unknown */
  const PtNode *dropper; /* the leaky queue that drops the rest, or NULL */
} PtSuspect;

static inline double
pt_load_total (PtLoad load)
{
  return load.computes + load.waits + load.lacks_core;
}

/* The rate at which a block works through its stream. */
double pt_node_rate (const PtNode *node);

/* Adds a bottleneck, or a starved block if a free core would let it keep up. */
void pt_suspect_accuse (PtEvidence *evidence, const PtSuspect *suspect);
