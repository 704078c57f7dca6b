/* The feed: the shared memory in which the tracer counts and from which monitors read.
 *
 * It is a sparse, size-sealed memfd with one layout for 32 and 64 bits. Counters only grow, so any
 * number of monitors can take differences. Times are the traced process's CLOCK_MONOTONIC and
 * thread ids are those of its pid namespace. Text may lack its terminator. A monitor trusts none of
 * it, and the tracer follows no index that it reads back from it.
 *
 * A monitor holds an F_OFD_SETLK read lock on the file, then adds 1 to `doorbell` and wakes it. */
#pragma once

#include "feed/durations.h"
#include "feed/launch.h"

#define PT_FEED_MAGIC 0x706f7470u
#define PT_FEED_VERSION 1

/* The names of the tracer's own threads. */
#define PT_SERVICE_THREAD "pipetop"
#define PT_INSPECTOR_THREAD "pipetop-inspect"

enum {
  PT_FEED_MAX_BLOCKS = 4096,
  PT_FEED_MAX_PADS = 4096, /* of each direction; a ghost pad takes one of each */
  PT_FEED_MAX_THREADS = 4096,
  PT_FEED_MAX_ACCOUNTS = 16384,
  PT_FEED_LEVELS = 8,
  PT_FEED_WARNINGS = 16,
  PT_FEED_SLOT_BITS = 14,
};

typedef uint64_t PtFeedU64 __attribute__ ((aligned (8)));
typedef double PtFeedDouble __attribute__ ((aligned (8)));
#define PT_FEED_NONE UINT64_MAX

/* Names a record: its slot, and above that how often the slot was used. 0 names nothing. */
typedef uint32_t PtFeedSerial;
#define PT_FEED_SLOT(serial) ((serial) & ((1u << PT_FEED_SLOT_BITS) - 1))

typedef enum {
  PT_FEED_BIN = 1 << 0,
  PT_FEED_SOURCE = 1 << 1,
  PT_FEED_SINK = 1 << 2,
  PT_FEED_QUEUE = 1 << 3,
  PT_FEED_MIXER = 1 << 4,
  PT_FEED_LIVE = 1 << 5,
  PT_FEED_PACER = 1 << 6,
  PT_FEED_LEAKY = 1 << 7,
  PT_FEED_COUNTS_DROPS = 1 << 8,
  PT_FEED_DEAD = 1 << 9, /* destroyed; the record stays until its slot is needed */
} PtFeedBlockFlag;

typedef struct {
  uint32_t sequence;
  PtFeedSerial serial;
  PtFeedSerial parent;
  uint32_t flags;
  uint32_t state; /* GstState, as is the next */
  uint32_t pending;
  uint32_t starts; /* how often it has left the NULL state, or failed to */
  char name[188];
  char type[64];
} PtFeedIdentity;

/* Each field is PT_FEED_NONE where the element does not tell, or sets no limit. */
typedef struct {
  PtFeedU64 buffers;
  PtFeedU64 bytes;
  PtFeedU64 time_ns;
} PtFeedAmount;

/* The share of the limit that binds, which may pass 1; negative if no limit applies. */
static inline double
pt_feed_fill (const PtFeedAmount *level, const PtFeedAmount *limit)
{
  const uint64_t pairs[][2] = { { level->buffers, limit->buffers },
                                { level->bytes, limit->bytes },
                                { level->time_ns, limit->time_ns } };
  double fill = -1;

  for (int i = 0; i < 3; i++) {
    if (pairs[i][0] != PT_FEED_NONE && pairs[i][1] != PT_FEED_NONE && pairs[i][1] != 0 &&
        (double) pairs[i][0] / (double) pairs[i][1] > fill)
      fill = (double) pairs[i][0] / (double) pairs[i][1];
  }
  return fill;
}

typedef struct {
  uint32_t sequence;
  uint32_t n_levels; /* level n is at n % PT_FEED_LEVELS */
  PtFeedAmount limit;
  struct {
    PtFeedU64 at_ns;
    PtFeedAmount amount;
  } levels[PT_FEED_LEVELS];
  PtFeedU64 dropped;
  PtFeedU64 latency_ns; /* 1 more than what the pipeline has set on this sink, or 0 */
  PtFeedU64 age_at_ns;
  PtFeedDouble age_ns;
} PtFeedReadings;

typedef struct {
  uint32_t sequence;
  uint32_t reserved;
  char error[320];
  char properties[1400]; /* name=value lines */
} PtFeedTexts;

typedef struct {
  PtFeedIdentity identity;
  PtFeedReadings readings;
  PtFeedTexts texts;
} PtFeedBlock;

typedef enum {
  PT_FEED_LINKED = 1 << 0,     /* without it, `peer` is the last one that the pad had */
  PT_FEED_INTERNAL = 1 << 1,   /* the inner half of a ghost pad */
  PT_FEED_UNMEASURED = 1 << 2, /* no thunk was left for one of its functions */
} PtFeedPadFlag;

typedef struct {
  uint32_t sequence;
  PtFeedSerial serial;
  PtFeedSerial block;
  PtFeedSerial peer; /* a pad of the other direction, as is the next */
  PtFeedSerial twin; /* the other half of a ghost pad */
  uint32_t flags;
  char name[64];
} PtFeedPad;

typedef struct {
  PtFeedPad pad;
  uint32_t holder_tid; /* the thread that had its stream lock when last looked at, or 0 */
  uint32_t latency_us; /* 1 more than the last answer to a latency query, or 0 */
} PtFeedOutlet;

/* Written under the pad's stream lock. Every buffer is counted; the fields from `last_ns` on follow
 * the timed calls, which on a very fast thread are a sample. */
typedef struct {
  uint32_t sequence;
  PtFeedSerial thread;
  PtFeedU64 buffers;
  PtFeedU64 bytes;
  PtFeedU64 last_ns;
  PtFeedU64 first_ns; /* the first arrival since measuring last began, and the counts after it */
  PtFeedU64 first_buffers;
  PtFeedU64 first_bytes;
  PtFeedU64 gaps;
  PtFeedU64 gaps_ns;
  PtFeedDouble gap_squares;
  PtFeedU64 timed;   /* buffers in timed calls */
  PtFeedU64 spanned; /* those of them with a duration and a time of their own */
  PtFeedU64 spanned_ns;
  PtFeedU64 pts; /* of the last buffer, as are the rest */
  PtFeedU64 dts;
  PtFeedU64 duration;
  PtFeedU64 running_ns; /* signed; INT64_MIN if it has none */
  uint32_t buffer_flags;
  uint32_t pulled;
} PtFeedFlow;

typedef struct {
  uint32_t sequence;
  uint32_t reserved;
  char text[504];
} PtFeedCaps;

typedef struct {
  PtFeedPad pad;
  uint32_t holder_tid;
  uint32_t eos;
  PtFeedFlow flow;
  PtFeedCaps caps;
  PtFeedDurations latency;    /* from here to the block's output */
  PtFeedDurations end_to_end; /* from the source to here */
} PtFeedInlet;

typedef enum {
  PT_FEED_CALLED, /* inside a call to one of the block's pads */
  PT_FEED_TASK,   /* outside any call, on a thread that the block drives */
  PT_FEED_WORKER,
  PT_FEED_PLACED_WORKER, /* known only by the library that it runs in */
} PtFeedAccountKind;

typedef struct {
  PtFeedU64 cpu_ns;
  PtFeedU64 off_ns;
} PtFeedTimes;

/* The time that one thread spends for one block. A later thread may carry it on. */
typedef struct {
  uint32_t sequence;
  PtFeedSerial serial;
  PtFeedSerial block;
  PtFeedSerial thread;
  uint32_t kind;
  uint32_t reserved;
  PtFeedTimes timed;
  PtFeedTimes sampled; /* the part of `timed` by which the thread's `untimed` is shared out */
} PtFeedAccount;

/* Time since `mark_ns`, and CPU beyond `cpu_booked_ns`, is not booked yet and is `account`'s. */
typedef struct {
  uint32_t sequence;
  PtFeedSerial serial;
  uint32_t tid;         /* 0 once it has ended */
  PtFeedSerial account; /* changes without the counter, as does the next */
  PtFeedSerial root;    /* its account outside any call */
  uint32_t sampling;    /* calls go untimed now: `mark_ns` moves only with the kernel's tick */
  PtFeedU64 mark_ns;
  PtFeedU64 cpu_booked_ns;
  PtFeedU64 excess_ns; /* booked as CPU, and then found to be short sleeps */
  PtFeedTimes untimed;
  PtFeedTimes unowned; /* as an account's `sampled`, for time that is no block's */
  PtFeedU64 reserved[6];
} PtFeedThread;

typedef struct {
  uint32_t sequence;
  PtFeedSerial block;
  char text[248];
} PtFeedWarning;

typedef enum {
  PT_FEED_BLOCKS,
  PT_FEED_INLETS,
  PT_FEED_OUTLETS,
  PT_FEED_THREADS,
  PT_FEED_ACCOUNTS,
  PT_FEED_N_TABLES,
  PT_FEED_THUNKS = PT_FEED_N_TABLES, /* only ever `full` */
} PtFeedTable;

typedef struct {
  uint32_t sequence;
  uint32_t measuring;
  PtFeedU64 measuring_since_ns;
  PtFeedU64 tick_ns;
} PtFeedPulse;

typedef struct {
  uint32_t magic; /* these three keep their places in every version */
  uint32_t version;
  uint32_t pid;
  uint32_t used[PT_FEED_N_TABLES]; /* slots from here on were never touched */
  uint32_t full;                   /* a bit for each PtFeedTable that ran out */
  uint32_t n_warnings;             /* warning n is at n % PT_FEED_WARNINGS */
  uint32_t answered;               /* a futex: the last `doorbell` at which it was measuring */

  /* Written by monitors. */
  uint32_t doorbell;
  PtFeedSerial refresh_block; /* whose properties to read again */
  uint32_t interval_ms;       /* of the last to collect */

  PtFeedPulse pulse;
  PtFeedU64
      exit_cpu_ns; /* the process's CPU clock as it exits; only its parent can read that later */
} PtFeedHeader;

/* How often the tracer reads levels and counters, for monitors with this interval. */
#define PT_FEED_ROUNDS_PER_INTERVAL 4

static inline uint32_t
pt_feed_round_ms (uint32_t interval_ms)
{
  uint32_t round_ms = interval_ms / PT_FEED_ROUNDS_PER_INTERVAL;

  return round_ms < 50 ? 50 : round_ms > 250 ? 250 : round_ms;
}

typedef struct {
  PtFeedHeader header;
  PtFeedWarning warnings[PT_FEED_WARNINGS];
  PtFeedThread threads[PT_FEED_MAX_THREADS];
  PtFeedAccount accounts[PT_FEED_MAX_ACCOUNTS];
  PtFeedOutlet outlets[PT_FEED_MAX_PADS];
  PtFeedBlock blocks[PT_FEED_MAX_BLOCKS];
  PtFeedInlet inlets[PT_FEED_MAX_PADS];
} PtFeed;

_Static_assert(sizeof (PtFeedThread) == 128, "each busy thread has cache lines of its own");
_Static_assert(sizeof (PtFeed) == 41848920, "a new layout needs a new PT_FEED_VERSION");
