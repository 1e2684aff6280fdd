/* What advice for one shape says about another. */
#ifndef TUNER_ANALYSIS_CARRY_OVER_H
#define TUNER_ANALYSIS_CARRY_OVER_H

#include "tuner/analysis/advice.h"

/* 0 for equal shapes. It grows with the ratios of their counts. */
double shape_distance(const struct shape *a, const struct shape *b);
/* Leaves out of the recipe what suits the measured shape alone, and notes what else may not hold at `other`.
 */
void carry_over(struct advice *advice, const struct shape *other);

#endif
