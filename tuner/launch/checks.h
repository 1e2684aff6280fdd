/* Did each setting of a launch take effect? */
#ifndef TUNER_LAUNCH_CHECKS_H
#define TUNER_LAUNCH_CHECKS_H

#include "tuner/launch/bench_output.h"
#include "tuner/mpi/family.h"

/* A launch that ran to its end. Everything is borrowed. */
struct observation {
    struct mpi_launch launch;
    const struct mpi_family *family;
    const struct recipe *recipe;
    const char *tuning_directory;
    const struct rank_order *order; /* that the distribution "profile" stands for */
    const struct bench_output *output;
};

/* Adds a check to `launch` for each setting that the observation can speak for. */
void checks_make(const struct observation *seen, const struct candidate *candidate, struct launch *launch);
/* Why a variable would have had no effect on this launch, for the caller to free; or NULL. */
char *checks_bypass(const struct observation *seen, const struct setting *setting);
/* Equal for launches whose ranks had the same CPUs, GPUs and NICs. Never 0. */
uint64_t checks_placement_digest(const struct bench_output *output);

#endif
