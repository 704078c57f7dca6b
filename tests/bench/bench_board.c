/* Prints the CPU time, in microseconds, that one tick of the board collector takes on all of its
 * threads. The ticks are a second apart, so that caches are as cold as in real use. */
#include "collectors/board/board.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define TICKS 15

static double
cpu_us (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int
main (void)
{
  g_autoptr (PtCollector) board = pt_board_collector_new ();
  double total_us = 0;

  for (int tick = 1; tick <= TICKS; tick++) {
    g_autoptr (PtSnapshot) snapshot = pt_snapshot_new ();

    sleep (1);
    snapshot->time_s = tick;
    pt_snapshot_add_process (snapshot, getpid (), "bench");
    total_us -= cpu_us ();
    board->collect (board, snapshot);
    total_us += cpu_us ();
  }
  printf ("%f\n", total_us / TICKS);
  return 0;
}
