/* The judge's one input: for each round and cell, the logarithm of a reference's time over a candidate's. */
#ifndef TUNER_JUDGE_PAIRS_H
#define TUNER_JUDGE_PAIRS_H

#include "tuner/model/results.h"

/* Free with pairs_clear(). */
struct pairs {
    const struct cells *cells; /* borrowed */
    size_t cell_count;
    size_t rounds;
    double *gains;    /* rounds x cell_count; NAN where a side has no timing */
    bool is_lockstep; /* both sides of every round took turns */
    /* NULL, or for samples that were not taken side by side: those to be subtracted from these. Borrowed. */
    const struct pairs *baseline;
    const struct pairs *twins; /* NULL, or what equal settings showed. Borrowed */
};

/* The launches of a stage, among those from index `first` to before `end`. */
struct launch_span {
    enum stage stage;
    size_t first, end;
};

#define WHOLE_STAGE(stage) ((struct launch_span){ stage, 0, SIZE_MAX })

/* The rounds in which both were usable. */
struct pairs pairs_between(const struct results *results, const struct target *target,
                           struct launch_span span, size_t reference, size_t candidate);
/* Pure noise: the default against its twin or, in a race whose launches took no turns, its launch before. */
struct pairs pairs_of_twins(const struct results *results, const struct target *target);
/* The same, before the launch of this index. */
struct pairs pairs_of_twins_before(const struct results *results, const struct target *target, size_t end);
/* An algorithm against the library's own choice, in each round that timed algorithms under `candidate`. */
struct pairs pairs_within(const struct results *results, const struct target *target, size_t candidate,
                          uint32_t algorithm);

struct library_side {
    const struct target *target;
    size_t candidate;
};

/* Two libraries of one shape, in the rounds that they shared. */
struct pairs pairs_across(const struct results *results, struct library_side reference,
                          struct library_side other);
/* Appends a round without gains, and returns its row. */
double *pairs_add_round(struct pairs *pairs);
/* Appends the rounds of `more`, which has the same cells. */
void pairs_append(struct pairs *pairs, const struct pairs *more);
void pairs_clear(struct pairs *pairs);

/* A mask has a flag for each cell, and NULL stands for all cells. The caller frees one. */
bool *mask_create(const struct pairs *pairs);
/* Sets the flags of the cells of a benchmark, or of all if it is NULL, within a range of sizes. */
void mask_mark(const struct pairs *pairs, bool *mask, const char *benchmark, struct size_range sizes,
               bool flag);

/* The share of a profiled run that the timed cells stand for; 0 without a profile. */
double pairs_weight(const struct pairs *pairs, const bool *mask);
/* Amdahl's law: the gain of a whole run, where a part with this share of it gains `gain`. */
double run_gain(double weight, double gain);
bool pairs_have_cell(const struct pairs *pairs, size_t cell);
bool pairs_are_of_application(const struct pairs *pairs);

#endif
