/* Reads how each thread spent the interval, the spell that it is still in included. */
#include "collectors/gstreamer/mirror.h"

/* A sampling thread moves its mark with each kernel tick, unless it is stuck. */
#define SAMPLING_GRACE_NS 30e6

static PtMirrorTimes
times_growth (PtFeedTimes before, PtFeedTimes after)
{
  return (PtMirrorTimes){ pt_growth (before.cpu_ns, after.cpu_ns),
                          pt_growth (before.off_ns, after.off_ns) };
}

static void
take_account (PtMirror *mirror, guint slot, const PtFeedAccount *record, PtFeedTimes open)
{
  PtMirrorAccount *account = pt_mirror_claim (mirror, PT_FEED_ACCOUNTS, slot, record->serial);

  if (!account || account->now.read)
    return;

  const PtMirrorThread *thread = pt_mirror_find (mirror, PT_FEED_THREADS, account->record.thread);
  PtFeedTimes total = { record->timed.cpu_ns + open.cpu_ns, record->timed.off_ns + open.off_ns };

  account->now.read = TRUE;
  account->now.times = times_growth (account->reported, total);
  account->now.sampled = times_growth (account->record.sampled, record->sampled);

  /* What was reported of an open spell is set against its booking, if that is still to come. */
  if (thread && thread->record.tid) {
    total.cpu_ns = MAX (total.cpu_ns, account->reported.cpu_ns);
    total.off_ns = MAX (total.off_ns, account->reported.off_ns);
  }
  account->reported = total;
  account->record = *record;
}

static PtFeedTimes
open_spell (const PtMirror *mirror, const PtMirrorThread *thread)
{
  double wall_ns = pt_growth (thread->record.mark_ns, mirror->end_ns);

  if (!thread->now.row || (thread->record.sampling && wall_ns < SAMPLING_GRACE_NS))
    return (PtFeedTimes){ 0, 0 };

  double cpu_ns =
      MIN (pt_growth (thread->record.cpu_booked_ns, thread->now.row->cpu_clock_ns), wall_ns);

  return (PtFeedTimes){ (guint64) cpu_ns, (guint64) (wall_ns - cpu_ns) };
}

/* Copies a thread together with the account that it is on, lest a spell that ends meanwhile be
 * counted both as open and as booked. */
static gboolean
read_thread_and_account (const PtMirror *mirror, guint slot, PtFeedThread *thread,
                         PtFeedAccount *account)
{
  const PtFeedThread *record = &mirror->feed->threads[slot];

  for (int attempt = 0; attempt < 16; attempt++) {
    if (!pt_read_record (thread, record, sizeof *thread))
      continue;
    account->serial = 0;
    if (!thread->account ||
        (pt_read_record (account, &mirror->feed->accounts[PT_FEED_SLOT (thread->account)],
                         sizeof *account) &&
         pt_acquire (record->sequence) == thread->sequence))
      return TRUE;
  }
  return FALSE;
}

G_STATIC_ASSERT (PT_FEED_MAX_ACCOUNTS == 1 << PT_FEED_SLOT_BITS);

static void
read_thread (PtMirror *mirror, guint slot, GHashTable *rows)
{
  PtMirrorThread *thread = &g_array_index (mirror->tables[PT_FEED_THREADS], PtMirrorThread, slot);
  PtFeedThread record;
  PtFeedAccount account;

  memset (&thread->now, 0, sizeof thread->now);
  if (!read_thread_and_account (mirror, slot, &record, &account) ||
      !pt_mirror_claim (mirror, PT_FEED_THREADS, slot, record.serial))
    return;
  thread->now.untimed = times_growth (thread->record.untimed, record.untimed);
  thread->now.unowned = times_growth (thread->record.unowned, record.unowned);
  thread->now.excess_ns = pt_growth (thread->record.excess_ns, record.excess_ns);
  thread->now.row =
      mirror->abandoned ? NULL : g_hash_table_lookup (rows, GUINT_TO_POINTER (record.tid));
  thread->record = record;
  if (account.serial && account.serial == record.account && account.thread == record.serial)
    take_account (mirror, PT_FEED_SLOT (account.serial), &account, open_spell (mirror, thread));
}

void
pt_mirror_read_times (PtMirror *mirror)
{
  GArray *accounts = mirror->tables[PT_FEED_ACCOUNTS];
  g_autoptr (GHashTable) rows = pt_mirror_index_threads (mirror);

  PT_EACH (PtMirrorAccount, account, accounts)
    memset (&account->now, 0, sizeof account->now);
  for (guint slot = 0; slot < mirror->tables[PT_FEED_THREADS]->len; slot++)
    read_thread (mirror, slot, rows);
  for (guint slot = 0; slot < accounts->len; slot++) {
    PtFeedAccount record;

    if (pt_read_record (&record, &mirror->feed->accounts[slot], sizeof record))
      take_account (mirror, slot, &record, (PtFeedTimes){ 0, 0 });
  }
}
