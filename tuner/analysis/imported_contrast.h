/* A candidate's logs against the default's. Logs were not made in turns, so they are two unpaired samples,
 * and all that one log holds of a cell counts once. */
#ifndef TUNER_ANALYSIS_IMPORTED_CONTRAST_H
#define TUNER_ANALYSIS_IMPORTED_CONTRAST_H

#include "tuner/analysis/advice.h"

/* With this many logs on each side, an interval exists. */
enum { ENOUGH_LOGS = 4 };

struct cell_gain {
    const struct cell *cell;
    struct interval gain;
    size_t logs; /* on the side that has fewer */
};

struct cell_gains {
    struct cell_gain *items;
    size_t count;
};

/* Of the cells timed on both sides, in sorted order. The caller frees the items. */
struct cell_gains cell_gains_over_default(const struct results *results, const struct target *target,
                                          size_t candidate);

struct contrast {
    size_t shared_cells; /* timed on both sides */
    /* Means over the cells that have an interval. If none has, over all, and the ends are infinite.
     * `rounds` is the fewest logs that one of those cells has on a side. */
    struct estimate estimate;
    struct effects faster; /* clearly, by more than a tie */
    struct effects slower; /* clearly, by enough to harm */
};

/* Free with contrast_clear(). */
struct contrast contrast_with_default(const struct results *results, const struct target *target,
                                      size_t candidate);
void contrast_clear(struct contrast *contrast);

#endif
