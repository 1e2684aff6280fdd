/* What the search needs of whatever makes its launches. Tests put synthetic timings behind it. */
#ifndef TUNER_MODEL_RUNNER_H
#define TUNER_MODEL_RUNNER_H

#include "tuner/model/results.h"

/* What one launch measures. */
struct workload {
    struct strlist benchmarks;
    struct sizes sizes;
    struct sizes rewritten_sizes; /* measured with the send buffers rewritten before each call */
    struct strlist algorithms;    /* "allreduce:ring", to be switched within the launch */
    bool forces;                  /* instead, each holds for the whole launch; at most one for a collective */
    double cell_time_s;
    bool is_application; /* the plan's, in place of all the above */
};

/* Everything is borrowed. */
struct trial {
    const struct candidate *candidate;
    const struct recipe *recipe;
    const struct workload *workload;
    bool is_first;  /* of its candidate, so that it is checked in full */
    double usual_s; /* how long the default takes over this workload; 0 if unknown */
};

struct runner {
    /* How to launch a candidate. Fails with EXIT_BAD_INPUT and the reason if it cannot be expressed. */
    int (*recipe)(struct runner *runner, const struct candidate *candidate, struct recipe *recipe,
                  struct error *err);
    /* Fills in what became of one launch. A candidate that crashes is a result; this fails only where the
     * sweep cannot go on. */
    int (*run)(struct runner *runner, const struct trial *trial, struct launch *launch, struct error *err);
};

#endif
