/* One side against another, as a whole or cell by cell. The sides are paired launches, or imported logs. */
#ifndef TUNER_ANALYSIS_CONTRAST_H
#define TUNER_ANALYSIS_CONTRAST_H

#include "tuner/judge/judge.h"

/* With this many logs on each side, an interval exists. */
enum { ENOUGH_LOGS = 4 };

/* Free with contrast_clear(). */
struct contrast {
    struct estimate estimate;
    struct effects faster; /* clearly, by more than a tie */
    struct effects slower; /* clearly, by enough to harm */
    size_t shared_cells;   /* of logs: timed on both sides */
};

struct contrast contrast_of_pairs(const struct pairs *pairs);
/* A candidate's logs against the default's. The estimate is the mean over the cells that have an interval.
 * If none has, it is over all, and its ends are infinite. Its `rounds` is the fewest logs that one of those
 * cells has on a side. */
struct contrast contrast_of_logs(const struct results *results, const struct target *target,
                                 size_t candidate);
void contrast_clear(struct contrast *contrast);

struct cell_gain {
    struct estimate estimate; /* it has no rounds unless both sides timed the cell */
    struct interval bounds;   /* as estimate_bounds() gives them */
    bool is_tie;
};

struct cell_gain cell_gain_of(struct estimate estimate);
/* Each gives one for every cell of the results. The caller frees them. */
struct cell_gain *cell_gains_of_pairs(const struct pairs *pairs);
struct cell_gain *cell_gains_of_logs(const struct results *results, const struct target *target,
                                     size_t candidate);

#endif
