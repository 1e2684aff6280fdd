/* Where a library is slower than it shows it could be, after the performance guidelines of Traff, Gropp and
 * Thakur (2010). Both sides come from the same launch, so no baseline is needed. */
#ifndef TUNER_ANALYSIS_CONTRADICTIONS_H
#define TUNER_ANALYSIS_CONTRADICTIONS_H

#include "tuner/model/results.h"

struct contradiction {
    const char *benchmark; /* borrowed */
    const char *than;      /* "reduce plus bcast", "a larger message" */
    struct size_range sizes;
    double slowdown; /* the greatest within those sizes */
};

/* The worst first. The owner frees `items`. */
struct contradictions {
    struct contradiction *items;
    size_t count;
};

/* Of the default. The chance that noise gives any is at most about 5%. */
struct contradictions contradictions_find(const struct results *results, const struct target *target);

#endif
