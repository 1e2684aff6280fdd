/* What the search needs of whatever makes its launches. Tests put synthetic timings behind it. */
#ifndef TUNER_MODEL_RUNNER_H
#define TUNER_MODEL_RUNNER_H

#include "tuner/model/results.h"

/* What one launch measures. */
struct workload {
    struct strlist benchmarks;
    struct sizes sizes;
    struct sizes rewritten_sizes; /* measured with the send buffers rewritten before each call */
    struct strlist only;          /* "alltoall:2048": of those benchmarks and sizes just these, if any */
    struct strlist algorithms;    /* "allreduce:ring", to be switched within the launch */
    bool forces;                  /* instead, each holds for the whole launch; at most one for a collective */
    double cell_time_s;
    bool is_application;       /* the plan's, in place of all the above */
    bool is_conformance;       /* likewise, the pass that times nothing */
    struct strlist thresholds; /* for that: "allreduce:4096", or ":4096" for every collective */
};

/* One launch to be made. The pointers are borrowed. */
struct trial {
    struct runner *runner;
    enum stage stage;
    const struct candidate *candidate;
    const struct recipe *recipe;
    const struct workload *workload;
    bool is_first;  /* of its candidate, so that it is checked in full */
    double usual_s; /* how long the default takes over this workload; 0 if unknown */
    double most_s;  /* for its whole group, before the budget is overrun; 0 for no limit */

    struct launch launch; /* what became of it */
    bool is_void;         /* it failed through no fault of its settings, and counts for nothing */
    bool is_overdue;      /* the run failed because `most_s` had passed */
};

struct runner {
    /* How to launch a candidate. Fails with EXIT_BAD_INPUT and the reason if it cannot be expressed. */
    int (*recipe)(struct runner *runner, const struct candidate *candidate, struct recipe *recipe,
                  struct error *err);
    /* Runs the first trials in lockstep, as many as can share the nodes, and sets `count` to their number.
     * They measure the same cells, and may be of several libraries. A candidate that crashes is a result;
     * this fails only where the sweep cannot go on. */
    int (*run)(struct trial *trials, size_t *count, struct error *err);
    size_t seats;      /* the most jobs that can share the nodes, as far as is known */
    char *seats_limit; /* why those are fewer than is usual, or NULL */
};

#endif
