/* A running sweep's hold on its directory: a lock for each of its node counts, and a scratch directory. */
#ifndef TUNER_STORE_SWEEP_LOCK_H
#define TUNER_STORE_SWEEP_LOCK_H

#include "tuner/plan/plan.h"

/* All zeroes holds nothing. */
struct sweep_lock {
    FILE *file;
    char *path;
    char *root;
    char *scratch; /* absolute, and inside the sweep directory, since every node can reach that */
};

/* Creates a missing directory. Fails if another sweep is measuring one of these node counts there.
 * Free with sweep_lock_release(), also after a failure. */
int sweep_lock_take(const char *directory, const struct counts *nodes, struct sweep_lock *lock,
                    struct error *err);
/* Whether a sweep is measuring this node count there. A process that holds a lock on the directory would lose
 * it. */
bool sweep_lock_is_held(const char *directory, int nodes);
/* With `without_trace`, it also removes the lock file. */
void sweep_lock_release(struct sweep_lock *lock, bool without_trace);

#endif
