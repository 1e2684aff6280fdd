/* One side against another, as a whole or cell by cell. The sides are paired launches, or imported logs. */
#ifndef TUNER_ANALYSIS_CONTRAST_H
#define TUNER_ANALYSIS_CONTRAST_H

#include "tuner/analysis/series.h"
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

/* An estimate for every cell of the results. It has no rounds unless both sides timed the cell. The caller
 * frees them. */
struct estimate *estimates_of_logs(const struct results *results, const struct target *target,
                                   size_t candidate);

struct cell_gain {
    uint32_t cell;
    struct estimate estimate;
    struct interval bounds; /* as estimate_bounds() gives them */
    bool is_tie;
};

/* The gains along one series, in the cells that both sides timed. */
struct gain_row {
    const struct series *series;
    const char *algorithm; /* borrowed; NULL unless the gains are those of one */
    ARRAY_OF(struct cell_gain) gains;
};

struct gain_rows {
    struct gain_row *items;
    size_t count;
};

/* Adds a gain to the last row or, if that is of another series or algorithm, to a new one. */
void gain_rows_add(struct gain_rows *rows, const struct series *series, const char *algorithm, uint32_t cell,
                   struct estimate estimate);
void gain_rows_add_pairs(struct gain_rows *rows, const struct series *series, const char *algorithm,
                         const struct pairs *pairs);
void gain_rows_clear(struct gain_rows *rows);

#endif
