/* Did a proposal beat the default in fresh launches, and if not, which part is to blame? */
#ifndef TUNER_ANALYSIS_CONFIRMATION_H
#define TUNER_ANALYSIS_CONFIRMATION_H

#include "tuner/analysis/pairs.h"

#define CONFIDENCE 0.95
/* The two attempts share the error rate. */
#define ATTEMPT_ERROR_RATE ((1 - CONFIDENCE) / MOST_ATTEMPTS)

/* With fewer rounds, no interval at that rate exists. From USUAL_ROUNDS on, one wild round is tolerated. */
enum { LEAST_ROUNDS = 7, USUAL_ROUNDS = 10, MOST_ROUNDS = 64 };

struct dropped_part {
    struct candidate settings;
    enum status status;
    char *detail;
    bool harmful;
};

enum outcome { OUTCOME_UNFINISHED, OUTCOME_FAILED, OUTCOME_PASSED };

struct confirmation {
    enum outcome outcome;
    struct pairs pairs;              /* the proposal against the default */
    struct pairs launch_level_pairs; /* the same, less what its rules did */
    struct estimate whole;           /* on the cells that its parts are judged on */
    bool is_unsafe;                  /* something crashed, did not apply, or was slowed */
    bool whole_holds;                /* it is safe and faster as it stands, though a part may add nothing */
    ARRAY_OF(struct dropped_part) dropped;
    struct candidate survivors; /* after a failure: what another attempt may propose */
};

enum stage attempt_stage(size_t attempt);
/* Judges the proposal of an attempt, counted from 0. Free with confirmation_clear(). */
struct confirmation confirmation_judge(const struct results *results, const struct target *target,
                                       size_t attempt);
void confirmation_clear(struct confirmation *confirmation);
/* The cells that a candidate is judged on: those of its rules, and `scope` if it has other settings. */
bool *confirmation_cells(const struct pairs *pairs, const struct candidate *candidate,
                         struct size_range scope);

/* The rounds that should show a gain of this size through this noise. */
int confirmation_rounds(double gain, double noise);
/* The gain that so many rounds would confirm nine times in ten. */
double confirmation_detectable_gain(double noise, size_t rounds);

#endif
