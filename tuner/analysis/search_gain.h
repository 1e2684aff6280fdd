/* How a candidate did in the search. Unlike advice, this is not confirmed. */
#ifndef TUNER_ANALYSIS_SEARCH_GAIN_H
#define TUNER_ANALYSIS_SEARCH_GAIN_H

#include "tuner/judge/judge.h"

struct search_gain {
    struct interval gain; /* against the default; NAN where unknown */
    size_t rounds;        /* 0 if the launches were not paired, as in imported logs */
    enum finding finding;
    struct effects faster, slower;
};

/* Free with search_gain_clear(). */
struct search_gain search_gain_of(const struct results *results, const struct target *target,
                                  size_t candidate);
void search_gain_clear(struct search_gain *found);

#endif
