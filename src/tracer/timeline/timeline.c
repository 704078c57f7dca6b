#include "tracer/timeline/timeline.h"

int pt_timeline_on;

void
pt_timeline_begin (PtThread *thread, guint64 now, const PtBlock *block, PtTimelineCall kind,
                   guint buffers, guint32 frame)
{
}
void
pt_timeline_end (PtThread *thread, guint64 now)
{
}
void
pt_timeline_work_for (PtThread *thread, guint64 now, const PtBlock *block, PtFeedAccountKind kind)
{
}
void
pt_timeline_thread_ends (PtThread *thread)
{
}
void
pt_timeline_tick (gboolean watched)
{
}
void
pt_timeline_forget (void)
{
}
