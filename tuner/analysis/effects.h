/* Which benchmarks a change makes faster or slower, and at which sizes. */
#ifndef TUNER_ANALYSIS_EFFECTS_H
#define TUNER_ANALYSIS_EFFECTS_H

#include "tuner/analysis/pairs.h"

/* A benchmark's speed-up over some sizes. */
struct effect {
    const char *benchmark; /* borrowed */
    struct size_range sizes;
    double speedup;
};

/* Strongest first. */
struct effects {
    struct effect *items;
    size_t count;
};

/* The benchmarks with cells that are clearly faster, or slower. The caller frees `items`. */
struct effects effects_find(const struct pairs *pairs, enum direction direction, double error_rate);
void effects_sort(struct effects *effects);

#endif
