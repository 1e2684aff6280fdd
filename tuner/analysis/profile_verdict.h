/* What holds an application back, and how much launch settings could give. */
#ifndef TUNER_ANALYSIS_PROFILE_VERDICT_H
#define TUNER_ANALYSIS_PROFILE_VERDICT_H

#include "tuner/model/profile.h"

enum bottleneck { BOTTLENECK_COMPUTATION, BOTTLENECK_IMBALANCE, BOTTLENECK_COMMUNICATION, BOTTLENECK_FILES };

/* Indexed by bottleneck. */
extern const char *const bottleneck_names[];

/* Shares of the listed pairs' bytes that pass between nodes, with each node keeping its number of ranks. */
struct crossing {
    double bytes; /* of all those pairs; the shares are 0 without any */
    double now;
    double block;
    double cyclic;
};

struct profile_verdict {
    enum bottleneck bottleneck;
    /* These two and the parallel efficiency add up to 1. */
    double transfer_share;  /* of the elapsed time: what would go if MPI took no time */
    double imbalance_share; /* what would stay, as ranks wait for the work of others */
    double most_speedup;    /* infinite if nothing else would be left */
    bool can_gain;          /* that is more than a tie */
    int busiest_rank;
    /* Of the run, that a thread of this rank waited for a CPU; 0 unless that distorts the other figures. */
    double queued_share;
    int queued_rank;
    struct crossing crossing;
};

struct profile_verdict profile_judge(const struct profile *profile);

#endif
