/* Jobs that run at once on the same nodes, and take turns. One measures a cell while the others sleep, so
 * that all meet the same machine. docs/architecture.md describes the protocol. */
#ifndef BENCHMARKS_RANKS_LOCKSTEP_H
#define BENCHMARKS_RANKS_LOCKSTEP_H

#include "benchmarks/ranks/progress.h"
#include "benchmarks/ranks/world.h"
#include "common/memory.h"
#include "common/roster.h"

/* All zeroes is a job that runs alone, for which lockstep_pass() and lockstep_leave() do nothing. */
struct lockstep {
    const struct world *world;
    struct progress *progress;
    const char *roster_path;
    int seat, seats;
    int turns;
    double asleep_s, busy_asleep_s; /* wall time between its turns, and CPU time within that */
    /* Sockets. A node's first rank has one to each other job there, or -1, and one to each of its own
     * node's ranks. Those have just the one to it. */
    int jobs[MOST_SEATS];
    ARRAY_OF(int) ranks;
    bool is_working[MOST_SEATS]; /* the other jobs that this rank waits for */
};

/* Every rank makes each call. A failure is the same on all. */

/* Waits until every job of the roster has started or is gone, and then for this one's first turn. */
int lockstep_join(struct lockstep *lockstep, const char *roster_path, int seat, const struct world *world,
                  struct progress *progress, struct error *err);
/* Ends this job's turn, and sleeps until its next. */
void lockstep_pass(struct lockstep *lockstep);
/* Whether some rank has a thread that goes on running between its turns, as one for progress does. */
bool lockstep_disturbs_others(const struct lockstep *lockstep);
/* Ends its last turn, and sleeps until the others have had theirs. */
void lockstep_leave(struct lockstep *lockstep);

#endif
