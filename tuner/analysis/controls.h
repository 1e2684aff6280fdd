/* Rules for collectives cannot change point-to-point times. So where two launches differ in rules alone,
 * those cells are controls: they show how much faster one launch was by luck. */
#ifndef TUNER_ANALYSIS_CONTROLS_H
#define TUNER_ANALYSIS_CONTROLS_H

#include "tuner/analysis/pairs.h"

/* As pairs_between(), with that luck taken out of the other cells if the candidates differ in rules alone. */
struct pairs pairs_controlled(const struct results *results, const struct target *target, enum stage stage,
                              size_t reference, size_t candidate, size_t most_rounds);

#endif
