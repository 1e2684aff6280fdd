/* Which of the many cells have changed, and how surely. */
#ifndef TUNER_JUDGE_CHANGES_H
#define TUNER_JUDGE_CHANGES_H

#include "tuner/judge/judge.h"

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

#endif
