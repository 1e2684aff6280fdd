/* The best algorithm for each collective and range of sizes: the advised rules, and the search's findings
 * between them. */
#ifndef TUNER_ANALYSIS_BEST_ALGORITHMS_H
#define TUNER_ANALYSIS_BEST_ALGORITHMS_H

#include "tuner/analysis/advice.h"

struct best_algorithm {
    const char *collective;  /* borrowed */
    struct size_range sizes; /* from the first to the last that was measured */
    uint32_t algorithm;      /* DEFAULT_ALGORITHM where none clearly beats the library's own choice */
    const struct advised_setting *rule; /* borrowed; NULL if it is not advised */
    struct interval gain;               /* in the search, as estimate_bounds() gives it */
    struct strlist ties;                /* the other algorithms within 5% of it */
};

struct best_algorithms {
    struct best_algorithm *items;
    size_t count;
};

/* An algorithm that ever crashed, hung or computed wrongly is left out. Free with best_algorithms_clear(). */
struct best_algorithms best_algorithms_find(const struct results *results, const struct advice *advice);
void best_algorithms_clear(struct best_algorithms *best);

#endif
