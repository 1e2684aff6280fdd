/* A start at an agreed time, after Hunold and Carpen-Amarie's "round-time" (CLUSTER 2018). */
#ifndef BENCHMARKS_RANKS_CLOCK_H
#define BENCHMARKS_RANKS_CLOCK_H

#include "benchmarks/ranks/team.h"

/* A team's shared time, which is member 0's MPI_Wtime(). It starts as all zeroes. */
struct clock {
    bool is_set;
    double offset_s; /* shared time less this member's */
    double notice_s; /* enough for all to learn a starting time */
    double set_at;   /* in shared time */
};

/* Agrees on a moment, and waits for it. Returns MPI_Wtime() at that moment: if this member hears of it too
 * late, the delay counts. */
double clock_start(struct clock *clock, const struct team *team);

#endif
