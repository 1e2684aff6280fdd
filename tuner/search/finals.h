/* With a profile and an application, the benchmarks make a shortlist and the application picks from it. */
#ifndef TUNER_SEARCH_FINALS_H
#define TUNER_SEARCH_FINALS_H

#include "tuner/search/search.h"

struct leader {
    size_t index; /* of a candidate, which may be the default */
    struct size_range scope;
    double gain;  /* on that scope */
    double noise; /* of one round */
};

/* Runs the application under the race's best few, and sets `winner`. */
int finals_run(struct search *search, struct leader *winner, struct error *err);

#endif
