/* The clocks' part of threads.h: what a spell of time was, and which spells to time. */
#include "tracer/threads.h"

#include "feed/clock.h"
#include "tracer/timeline/timeline.h"

enum {
  CHECK_EVERY_NS = 2000000, /* short sleeps stay unnoticed for no longer than this */
  WINDOW_NS = 100000000,    /* the rate of pushes is judged over this long */
  TIMED_PER_CPU_S = 6000, /* how many pushes a sampling thread times: few enough to cost nothing, */
  TIMED_PER_S = 1000,     /* and enough to tell its time apart */
  MIN_RATIO = 3,
  MAX_RATIO = 48,
  BURST_PUSHES = 24,
  STEADY_PUSHES = 512, /* between two looks at the rate while all pushes are timed */
};

/* A spell this long spans two ticks of the coarse clock, so it cannot go unnoticed. */
static guint64
long_spell_ns (void)
{
  static guint32 length_ns;
  struct timespec tick = { 0, 10000000 };

  if (G_UNLIKELY (!pt_load (length_ns))) {
    clock_getres (CLOCK_MONOTONIC_COARSE, &tick);
    pt_store (length_ns, (guint32) tick.tv_nsec * 5 / 2);
  }
  return pt_load (length_ns);
}

/* Ends the spell that began at the thread's mark. Its record is open for writing. */
static PtFeedTimes
end_spell (PtThread *thread, guint64 now, guint64 patience_ns)
{
  PtFeedThread *feed = thread->feed;
  guint64 wall_ns = now - MIN (feed->mark_ns, now), cpu_ns = wall_ns;

  feed->mark_ns = now;
  thread->pushes_at_mark = thread->pushes;
  thread->unchecked_ns += wall_ns;
  if (wall_ns <= patience_ns && thread->unchecked_ns <= CHECK_EVERY_NS) {
    feed->cpu_booked_ns += wall_ns;
  } else {
    guint64 clock_ns = pt_clock_ns (CLOCK_THREAD_CPUTIME_ID);

    cpu_ns = MIN (clock_ns - MIN (feed->cpu_booked_ns, clock_ns), wall_ns);
    feed->excess_ns += feed->cpu_booked_ns - MIN (feed->cpu_booked_ns, clock_ns);
    feed->cpu_booked_ns = clock_ns;
    thread->unchecked_ns = 0;
  }
  return (PtFeedTimes){ cpu_ns, wall_ns - cpu_ns };
}

static void
add_times (PtFeedTimes *sum, PtFeedTimes times)
{
  sum->cpu_ns += times.cpu_ns;
  sum->off_ns += times.off_ns;
}

static void
credit (PtThread *thread, PtFeedTimes times, gboolean is_sample)
{
  PtAccount *account = thread->account;

  /* A worker may outlive its block, whose accounts then go to others. */
  if (!account->feed || pt_load (account->thread) != thread) {
    if (is_sample)
      add_times (&thread->feed->unowned, times);
    return;
  }
  pt_write_begin (&account->feed->sequence);
  add_times (&account->feed->timed, times);
  if (is_sample)
    add_times (&account->feed->sampled, times);
  pt_write_end (&account->feed->sequence);
}

guint64
pt_thread_book (PtThread *thread)
{
  guint64 now = pt_clock_ns (CLOCK_MONOTONIC);

  pt_write_begin (&thread->feed->sequence);

  PtFeedTimes times = end_spell (thread, now, thread->account->patience_ns);

  credit (thread, times, thread->ratio > 0 && times.cpu_ns + times.off_ns < long_spell_ns ());
  pt_write_end (&thread->feed->sequence);
  return now;
}

/* Books untimed pushes. If they took long, the last pass but one was a tick ago at most, and so all
 * but the usual cost of those pushes was spent on the current account. */
static guint64
book_untimed (PtThread *thread)
{
  guint64 now = pt_clock_ns (CLOCK_MONOTONIC);
  guint32 pushes = thread->pushes - thread->pushes_at_mark;

  pt_write_begin (&thread->feed->sequence);

  PtFeedTimes times = end_spell (thread, now, 0);

  if (times.cpu_ns + times.off_ns >= long_spell_ns ()) {
    guint64 usual_ns = MIN (MIN (pushes * thread->push_ns, long_spell_ns ()), times.cpu_ns);

    credit (thread, (PtFeedTimes){ times.cpu_ns - usual_ns, times.off_ns }, FALSE);
    times = (PtFeedTimes){ usual_ns, 0 };
  } else if (pushes >= BURST_PUSHES) {
    thread->push_ns = times.cpu_ns / pushes;
  }
  add_times (&thread->feed->untimed, times);
  pt_write_end (&thread->feed->sequence);
  return now;
}

static void
judge_rate (PtThread *thread, guint64 now)
{
  if (pt_load (pt_timeline_on)) {
    thread->ratio = 0;
  } else if (now - thread->window_ns >= WINDOW_NS) {
    guint64 cpu_ns = thread->feed->cpu_booked_ns - thread->cpu_at_window_ns;
    double to_time =
        MAX ((double) cpu_ns * TIMED_PER_CPU_S, (double) (now - thread->window_ns) * TIMED_PER_S) /
        1e9;
    guint64 ratio = (guint64) ((thread->pushes - thread->pushes_at_window) / to_time);

    thread->ratio = ratio <= MIN_RATIO ? 0 : (guint) MIN (ratio - 1, MAX_RATIO);
    thread->window_ns = now;
    thread->cpu_at_window_ns = thread->feed->cpu_booked_ns;
    thread->pushes_at_window = thread->pushes;
  }
}

static void
set_sampling (PtThread *thread, gboolean sampling, guint32 pushes)
{
  thread->sampling = sampling;
  thread->pushes_at_turn = thread->pushes;
  thread->turn_at = thread->pushes + pushes;
  thread->coarse = pt_coarse_clock ();
  pt_store (thread->feed->sampling, (guint32) sampling);
}

void
pt_thread_book_tick (PtThread *thread)
{
  thread->coarse = pt_coarse_clock ();
  judge_rate (thread, book_untimed (thread));
  if (thread->ratio == 0)
    set_sampling (thread, FALSE, STEADY_PUSHES);
}

guint64
pt_thread_turn (PtThread *thread)
{
  if (thread->sampling) {
    book_untimed (thread);
    set_sampling (thread, FALSE, BURST_PUSHES);

    /* The system call just made must not weigh on the first block of each burst. */
    guint64 now = pt_clock_ns (CLOCK_MONOTONIC);

    pt_write_begin (&thread->feed->sequence);
    add_times (&thread->feed->untimed, end_spell (thread, now, CHECK_EVERY_NS));
    pt_write_end (&thread->feed->sequence);
    return now;
  }

  guint64 now = pt_thread_book (thread);

  judge_rate (thread, now);
  if (thread->ratio == 0) {
    set_sampling (thread, FALSE, STEADY_PUSHES);
    return now;
  }

  /* Of random length, so that no pattern in the stream stays hidden between bursts. */
  guint32 mean = MIN (thread->pushes - thread->pushes_at_turn, PT_FEED_MAX_BLOCKS) * thread->ratio;

  set_sampling (thread, TRUE, mean / 2 + pt_dice_roll (&thread->dice, mean + 1));
  return 0;
}
