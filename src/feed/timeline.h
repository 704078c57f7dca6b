/* The timeline: a second memfd beside the feed, empty and unmapped until a monitor asks for it.
 *
 * It is a pool of chunks. A thread takes the lowest free chunk, fills it with events and takes
 * another; the monitor reads each and frees it. So a slow pipeline touches a few pages, a burst has
 * the whole pool, and a thread that finds none free drops its event and counts it.
 *
 * One monitor at a time holds an F_OFD_SETLK write lock on the file and changes `request`. On its
 * next tick the tracer empties the pool, copies `request` to `granted` and records, until the lock
 * is gone. The layout is the same for 32 and 64 bits, and neither side trusts the other's words. */
#pragma once

#include <stdint.h>

#define PT_TIMELINE_NAME "pipetop-timeline-1" /* the number is the layout's version */
#define PT_TIMELINE_CHUNKS 8192
#define PT_TIMELINE_CHUNK_EVENTS 253
#define PT_TIMELINE_MAX_DEPTH 8192 /* twice the pads that the feed has room for */
#define PT_TIMELINE_SPAN_NAME_SIZE 64

typedef enum {
  PT_TIMELINE_BEGIN,      /* of a pad call into `block` */
  PT_TIMELINE_END,        /* of the call at `depth` */
  PT_TIMELINE_WORKS_FOR,  /* outside calls, the thread works for `block` */
  PT_TIMELINE_SPAN_BEGIN, /* the next `count` events' bytes are its name */
  PT_TIMELINE_SPAN_END,
  PT_TIMELINE_EXIT,
} PtTimelineKind;

typedef struct {
  uint32_t time_low; /* of CLOCK_MONOTONIC, in nanoseconds */
  uint32_t block;    /* a serial of the feed */
  uint32_t frame;    /* the same for a buffer on both sides of a queue, or 0 */
  uint16_t count;    /* buffers; 0 for an event */
  uint16_t kind : 3;
  uint16_t depth : 13; /* how many calls enclose the call */
} PtTimelineEvent;

#define PT_TIMELINE_COUNT_MASK 0xffffU
#define PT_TIMELINE_SEALED 0x80000000U /* no more events will come */
#define PT_TIMELINE_CUT 0x40000000U    /* and the thread dropped those that followed */
#define PT_TIMELINE_LAST 0x20000000U   /* or the thread has ended */

typedef struct {
  /* How many events it has, and the flags above. Its thread stores it
   * with release order after the rest, the monitor loads it with acquire order. */
  uint32_t state;
  uint32_t thread;    /* a serial, since tids recur */
  int32_t tid;        /* in the process's own pid namespace */
  uint32_t sequence;  /* among the chunks of its thread, from 0 */
  uint32_t time_high; /* of all its events */
  uint32_t reserved[3];
  char name[16]; /* of the thread, in its first chunk */
  PtTimelineEvent events[PT_TIMELINE_CHUNK_EVENTS];
} PtTimelineChunk;

typedef struct {
  uint32_t request;
  uint32_t granted; /* stored with release order after the pool is emptied */
  uint32_t dropped; /* events; it wraps */
  uint32_t freed;   /* changes when the monitor has freed chunks */
  uint32_t reserved[764];
  /* A bit for each chunk. A thread sets it with acquire order; the monitor zeroes the chunk's
   * state and clears it with release order. */
  uint32_t taken[PT_TIMELINE_CHUNKS / 32];
  PtTimelineChunk chunks[PT_TIMELINE_CHUNKS];
} PtTimelinePool;

_Static_assert(sizeof (PtTimelineChunk) == 4096, "a chunk is a page");
_Static_assert(sizeof (PtTimelinePool) == 4096 * (PT_TIMELINE_CHUNKS + 1), "so is the header");
