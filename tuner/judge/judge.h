/* What paired rounds show. The race, confirmation, `compare`, the tables and the report all ask here.
 * The round is the unit of replication, and no figure is adjusted. */
#ifndef TUNER_JUDGE_JUDGE_H
#define TUNER_JUDGE_JUDGE_H

#include "tuner/judge/method.h"
#include "tuner/judge/pairs.h"

enum direction { SLOWER = -1, FASTER = 1 };

/* Indexes of cells. */
struct band {
    const uint32_t *cells;
    size_t count;
};

/* Under a profile, the gain is that in the time which the application spends in those cells. */
struct estimate judge_band(const struct pairs *pairs, struct band band);
struct estimate judge_gain(const struct pairs *pairs, const bool *mask);
struct estimate judge_cell(const struct pairs *pairs, uint32_t cell);
/* Sets the gain of each round that timed any of the cells, and returns their number. */
size_t judge_rounds(const struct pairs *pairs, const bool *mask, double *gains);
/* The median with its interval or, with too few rounds for one, with their whole range. */
struct interval estimate_bounds(struct estimate estimate);

enum finding {
    FINDING_NONE,
    FINDING_SLOWER,
    FINDING_LOOKS_SLOWER,
    FINDING_TIE,
    FINDING_LOOKS_FASTER,
    FINDING_FASTER
};

enum finding judge_finding(struct estimate estimate);
/* Holm's method: sets `passes` for the estimates that are above zero, at ERROR_RATE for them all. */
void judge_together(const struct estimate *estimates, size_t count, bool *passes);

/* What a band must show to count as changed. */
struct bar {
    double least;  /* its mean */
    double margin; /* that its mean is tested against */
    /* The chance that noise marks any cell; or 0 to test each band at ERROR_RATE, and check it again later.
     */
    double error_rate;
    bool doubts_lone_cells; /* without an error rate: those are tested at LONE_CELL_ERROR_RATE */
};

/* Tests each cell, each run of BAND_SIZES sizes and each benchmark. Returns a mask of the cells that take
 * part in a change. */
bool *judge_changes(const struct pairs *pairs, enum direction direction, struct bar bar);

/* Of a change by over BAND_CHANGE. It is shown if it is still there RECHECK_ROUNDS after it was suspected.
 * A loss is also shown by three times that, beyond the twins' spread, in LEAST_TESTED_VALUES of the rounds.
 */
enum evidence { EVIDENCE_NONE, EVIDENCE_SUSPECTED, EVIDENCE_SHOWN };

/* Under a profile there is none, since one application cares for its total alone. */
enum evidence judge_bands(const struct pairs *pairs, enum direction direction);
/* Where a change is shown, by benchmark. The caller frees `items`. */
struct effects judge_effects(const struct pairs *pairs, enum direction direction);
/* To explain a gain that is proven: the cells that gained twice BAND_CHANGE in every round. */
struct effects judge_steady_gains(const struct pairs *pairs);
/* Only the losses that are shown by their return. */
struct effects judge_recurring_losses(const struct pairs *pairs);
/* Where a gain that is too small for single bands may lie: the run of sizes over all benchmarks, or the whole
 * benchmark, that gains most beyond half a tie. Its `benchmark` is NULL for all. */
struct effect judge_best_region(const struct pairs *pairs);
/* Too few rounds for a test give a hint: the most that a run of sizes has changed in every round. */
double judge_extreme_band(const struct pairs *pairs, enum direction direction);

/* The deviation of one round's gain between equal settings; NAN for no rounds. */
double judge_noise(const struct pairs *twins);
/* The rounds that should show a gain through this noise. */
int judge_rounds_needed(double gain, double noise);
/* The gain that so many rounds would show nine times in ten. */
double judge_detectable_gain(double noise, size_t rounds);

#endif
