/* A source of finished snapshots: a recording or a log. */
#pragma once

#include "model/snapshot.h"

typedef enum {
  PT_READ_SNAPSHOT,
  PT_READ_AGAIN, /* nothing more yet: wait for `fd`, or poll if that is -1 */
  PT_READ_END,
  PT_READ_ERROR,
} PtReadStatus;

typedef struct PtReader PtReader;

struct PtReader {
  /* Never waits. */
  PtReadStatus (*next) (PtReader *self, PtSnapshot **snapshot, GError **error);
  /* Makes the next snapshot the first at or after @time_s, or the last. NULL if it cannot seek. */
  gboolean (*seek) (PtReader *self, double time_s, GError **error);
  /* Lets the next call of `next`, up to this monotonic time, pass over snapshots whose findings
   * have the kinds and blocks of the last one's. NULL if that would be no faster than reading them.
   */
  void (*hurry) (PtReader *self, gint64 until_us);
  void (*free) (PtReader *self);
  int fd;                /* a pipe that sets the pace, or -1 */
  double end_s;          /* the last snapshot's time, or unknown */
  gboolean has_findings; /* if not, they are still to be derived */
};

static inline void
pt_reader_free (PtReader *reader)
{
  reader->free (reader);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PtReader, pt_reader_free)
