/* What a surveyed system offers to a search. */
#ifndef TUNER_SWEEP_OFFERS_H
#define TUNER_SWEEP_OFFERS_H

#include "tuner/launch/bench_runner.h"
#include "tuner/search/space.h"

/* Fails if the plan names an algorithm that the surveyed library lacks. */
int space_build(const struct plan *plan, const struct bench_runner *surveyed, struct space *space,
                struct error *err);

#endif
