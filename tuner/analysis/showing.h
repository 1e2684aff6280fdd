/* How a candidate or an algorithm showed in the search. Unlike advice, this is not confirmed. */
#ifndef TUNER_ANALYSIS_SHOWING_H
#define TUNER_ANALYSIS_SHOWING_H

#include "tuner/analysis/advice.h"

struct showing {
    struct interval gain; /* against the default; NAN where unknown */
    size_t rounds;        /* 0 if the launches were not paired, as in imported logs */
    bool is_firm;         /* there were rounds enough for a 95% interval */
    struct effects faster, slower;
};

/* Free with showing_clear(). */
struct showing showing_of(const struct results *results, const struct target *target, size_t candidate);
void showing_clear(struct showing *showing);
/* Within 5% of the default, or with rounds on both sides of it. */
bool showing_is_tie(const struct showing *showing);
/* The rounds' median and its 95% interval; with too few rounds for one, their whole range. */
struct interval gain_over_rounds(const struct pairs *pairs, const bool *mask);

#endif
