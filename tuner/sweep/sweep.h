/* A plan being carried out on the nodes at hand: a search for each library and shape. */
#ifndef TUNER_SWEEP_SWEEP_H
#define TUNER_SWEEP_SWEEP_H

#include "tuner/search/search.h"
#include "tuner/store/sweep_lock.h"
#include "tuner/sweep/offers.h"

/* The pointers are borrowed. */
struct sweep_request {
    const struct plan *plan;
    const char *directory; /* NULL for a rehearsal, which leaves nothing behind */
    double budget_s;       /* per node count */
    int nodes;             /* only this node count; 0 for those of the plan */
    struct progress *progress;
};

struct sweep_library {
    struct toolchain toolchain;
    char *failure; /* why it cannot be used, or NULL */
};

/* One library at one shape. */
struct target_run {
    const char *mpi; /* borrowed */
    struct shape shape;
    struct bench_runner *runner;
    struct space space;
    double reserved_s; /* for its rounds beside the other libraries */
    char *failure;     /* why it cannot be measured, or NULL */
};

struct sweep {
    struct sweep_request request;
    char *rehearsal_directory;
    struct allocation allocation;
    struct counts nodes;
    struct sweep_lock lock;
    struct results *results;
    struct journal *journal;
    char *tuning_directory;
    struct launch_context context;
    struct sweep_library *libraries;  /* one for each of the plan's */
    ARRAY_OF(struct target_run) runs; /* by shape, then by library */
};

/* Surveys every library and shape, and stores the plan and the surveys. Returns NULL, with the directory as
 * it was, if it holds results of another plan or stack, or if no library works. Free with sweep_close(). */
struct sweep *sweep_open(const struct sweep_request *request, struct error *err);
void sweep_close(struct sweep *sweep);
/* Keeps the error as the `failure` of one library. Fails unless there are others to go on with. */
int sweep_keep_failure(const struct sweep *sweep, char **failure, const struct error *err);

/* The budget of its node count, divided among the runs that share it. */
double sweep_equal_share(const struct sweep *sweep, const struct target_run *run);
/* The search of a run that has not failed, with its share of the budget. It borrows from the sweep. */
struct search sweep_search(struct sweep *sweep, const struct target_run *run);
/* Fails as search_run() does, except that one library of several may fail alone. */
int sweep_run(struct sweep *sweep, struct error *err);

#endif
