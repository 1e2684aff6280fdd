/* Launches that ran side by side, compared cell by cell.
 * A gain is the natural logarithm of a speed-up, so the mean of gains is the geometric mean of speed-ups. */
#ifndef TUNER_ANALYSIS_PAIRS_H
#define TUNER_ANALYSIS_PAIRS_H

#include "tuner/model/results.h"
#include "tuner/stats/statistics.h"

#define TIE_GAIN 0.04879016416943205  /* log 1.05: less is a tie, and ties go to the default */
#define HARM_LOSS 0.09531017980432493 /* log 1.10 */

struct pairs {
    const struct cells *cells; /* borrowed */
    size_t cell_count;
    size_t rounds;
    double *gains;      /* rounds x cell_count; NAN where a side has no timing */
    double *cell_gains; /* the median over the rounds, or NAN */
};

/* Pairs `candidate` with `reference` in the first `most_rounds` rounds of `stage` in which both were usable.
 * Free with pairs_clear(). */
struct pairs pairs_between(const struct results *results, const struct target *target, enum stage stage,
                           size_t reference, size_t candidate, size_t most_rounds);
/* Pairs each usable launch of a candidate with the one before it in its allocation: pure noise. */
struct pairs pairs_of_repeats(const struct results *results, const struct target *target, enum stage stage,
                              size_t candidate);
/* Pairs an algorithm with the library's own choice, within each algorithms round of `candidate`. `singly`
 * leaves out the launches that forced algorithms for other collectives too. */
struct pairs pairs_within(const struct results *results, const struct target *target, size_t candidate,
                          uint32_t algorithm, bool singly);

struct entrant {
    const struct target *target;
    size_t candidate;
};

/* Pairs two libraries of one shape in the rounds in which they took turns. */
struct pairs pairs_across(const struct results *results, struct entrant reference, struct entrant other);
/* Brings `cell_gains` up to date after a change to `gains`. */
void pairs_summarise(struct pairs *pairs);
/* Both are pairs of the same results. */
void pairs_add_rounds(struct pairs *pairs, const struct pairs *more);
void pairs_clear(struct pairs *pairs);

/* A mask has a flag for each cell, and NULL stands for all cells. The caller frees one. */
bool *mask_create(const struct pairs *pairs);
/* Sets the flags of the cells of a benchmark, or of all if it is NULL, within a range of sizes. */
void mask_mark(const struct pairs *pairs, bool *mask, const char *benchmark, struct size_range sizes,
               bool flag);
/* Takes the marked cells out of the pairs. */
void pairs_forget(struct pairs *pairs, const bool *mask);
size_t mask_count(const struct pairs *pairs, const bool *mask);

/* The mean of the cells' gains; NAN if there are none. */
double pairs_gain(const struct pairs *pairs, const bool *mask);

/* The share of a profiled run that the cells stand for; 0 without a profile. */
double pairs_weight(const struct pairs *pairs, const bool *mask);
/* Amdahl's law: the gain of a whole run, where a part with this share of it gains `gain`. */
double run_gain(double weight, double gain);

/* The mean of the gains within one round. */
double pairs_round_gain(const struct pairs *pairs, size_t round, const bool *mask);

struct estimate {
    struct interval gain; /* of the rounds' means over the cells */
    double spread;        /* of one round's mean */
    double wildness;      /* the same, or their root mean square if a few wild rounds make that larger */
    double best_round;
    size_t rounds;
    size_t cells;
};
struct estimate pairs_estimate(const struct pairs *pairs, const bool *mask, double error_rate);
/* About one standard error of its median. */
double estimate_doubt(struct estimate estimate);

enum direction { SLOWER = -1, FASTER = 1 };
/* A mask of the cells that are clearly over 10% slower, or faster, alone or with their neighbours in size.
 * The chance that noise marks any cell is at most about `error_rate`. */
bool *pairs_clear_changes(const struct pairs *pairs, enum direction direction, double error_rate);
/* The sizes at which the candidate gains: all, unless the rest plainly tie. */
struct size_range pairs_gaining_sizes(const struct pairs *pairs);

#endif
