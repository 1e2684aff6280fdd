/* A running sweep's hold on its directory: a lock for each of its node counts, and room for passing files. */
#ifndef TUNER_STORE_WORKROOM_H
#define TUNER_STORE_WORKROOM_H

#include "tuner/plan/plan.h"

/* All zeroes holds nothing. */
struct workroom {
    FILE *lock;
    char *lock_path;
    char *root;
    char *scratch; /* absolute, and inside the sweep directory, since every node can reach that */
};

/* Creates a missing directory. Fails if another sweep is measuring one of these node counts there.
 * Free with workroom_leave(), also after a failure. */
int workroom_enter(const char *directory, const struct counts *nodes, struct workroom *room,
                   struct error *err);
/* With `without_trace`, it also removes the lock file. */
void workroom_leave(struct workroom *room, bool without_trace);

#endif
