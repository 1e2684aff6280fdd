/* How the launch-level candidates stand after the race so far. */
#ifndef TUNER_ANALYSIS_STANDINGS_H
#define TUNER_ANALYSIS_STANDINGS_H

#include "tuner/analysis/pairs.h"

/* Laxer than confirmation's: it is better to pass over a suspect in the race than to lose an attempt to it.
 */
#define RACE_HARM_RATE 0.2

enum { ROUNDS_TO_LEAD = 3, ROUNDS_TO_ADD = 5 };

struct standing {
    size_t launches;
    enum status status; /* the worst of its launches, or the fault of a candidate that it contains */
    const char *detail; /* borrowed; NULL if the status is ok */
    uint64_t placement;
    size_t same_as; /* a plainer candidate with the same variables and the same real placement; or itself */
    /* Against the default. The gains are NAN without a round. */
    size_t rounds;
    double gain; /* over all cells */
    double best_round;
    double best_benchmark;   /* the gain of the benchmark that it suits most */
    struct size_range scope; /* the sizes at which it gains */
    double scope_gain;
    bool harmful;
    bool advisable; /* none of its settings is excluded from advice */
};

struct standings {
    struct standing *items; /* by candidate */
    size_t count;
    double noise;    /* the spread of the gain between two launches of the default; NAN if unknown */
    double wildness; /* likewise, with wild launches counted in full */
    size_t noise_pairs;
};

struct standings standings_compute(const struct results *results, const struct target *target);
void standings_clear(struct standings *standings);

/* Whether it works, applies, and is no copy of another. */
bool standing_is_alive(const struct standings *standings, size_t candidate);
/* Whether it is alive, advisable and harmless. */
bool standing_is_eligible(const struct standings *standings, size_t candidate);
/* The best candidate that is worth advising, rid of settings that have failed to add anything in
 * ROUNDS_TO_ADD rounds; or the default. It is the one to go on racing. */
size_t standings_front_runner(const struct results *results, const struct target *target,
                              const struct standings *standings);
/* The same, but with only those settings that have been shown to add something. It is the one to confirm. */
size_t standings_leader(const struct results *results, const struct target *target,
                        const struct standings *standings);
/* Puts the candidates that hold a setting of `part` out of the running. */
void standings_bar(struct standings *standings, const struct target *target, const struct candidate *part);

#endif
