/* Which GPU a rank takes. It has to choose before MPI_Init, when it cannot yet ask the others. */
#ifndef BENCHMARKS_RANKS_GPU_CHOICE_H
#define BENCHMARKS_RANKS_GPU_CHOICE_H

#include "benchmarks/ranks/cpus.h"

#include <stdbool.h>
#include <stdint.h>

struct gpu_option {
    char address[32];
    bool is_near;
};

/* A rank among those of its job on its node. */
struct gpu_claimant {
    uint64_t job;    /* the same in all of them */
    int rank, ranks; /* 0 and 1 if the launcher does not say */
};

struct gpu_claimant gpu_claimant_of_process(void);
/* Whether sysfs, under `root`, lists any of the CPUs as local to that PCI address. */
bool gpu_is_near(const char *root, const char *address, const struct cpus *cpus);
/* The index of the nearest GPU that keeps the sharing even. The claim lasts as long as the process. Every
 * rank calls it, even with no options, since they choose in turn. */
int gpu_claim(const struct gpu_claimant *claimant, const struct gpu_option *options, int count);

#endif
