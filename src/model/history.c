#include "model/history.h"

void
pt_history_push (PtHistory *history, PtSnapshot *snapshot)
{
  g_clear_pointer (&history->snapshots[PT_HISTORY_LENGTH - 1], pt_snapshot_unref);
  for (guint age = PT_HISTORY_LENGTH - 1; age > 0; age--)
    history->snapshots[age] = history->snapshots[age - 1];
  history->snapshots[0] = pt_snapshot_ref (snapshot);
}

void
pt_history_clear (PtHistory *history)
{
  for (guint age = 0; age < PT_HISTORY_LENGTH; age++)
    g_clear_pointer (&history->snapshots[age], pt_snapshot_unref);
}
