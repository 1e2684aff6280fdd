/* What advice for one shape says about another. */
#ifndef TUNER_ANALYSIS_CARRY_OVER_H
#define TUNER_ANALYSIS_CARRY_OVER_H

#include "tuner/analysis/advice.h"

/* 0 for equal shapes. It grows with the ratios of their counts. */
double shape_distance(const struct shape *a, const struct shape *b);
/* Adds a sentence for each part of the advice that may not hold for the `other` shape. */
void carry_over_doubts(const struct advice *advice, const struct shape *other, struct strlist *doubts);

#endif
