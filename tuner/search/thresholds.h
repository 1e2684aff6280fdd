/* Finding the values of the thresholds. Each protocol is timed at all sizes. */
#ifndef TUNER_SEARCH_THRESHOLDS_H
#define TUNER_SEARCH_THRESHOLDS_H

#include "tuner/search/round.h"

/* Fills `next` while a curve is wanted. Otherwise it sets in `found` each threshold that looks better moved.
 */
void thresholds_next(struct search *search, const struct candidate *base, struct round *next,
                     struct candidate *found);
/* Excludes the thresholds for which no value was raced, with the reason. */
void thresholds_exclude_unmoved(struct search *search);
/* The ends of a curve were launched to find a value, so the verdict has nothing to say of them. */
void thresholds_pass_over_ends(const struct search *search, struct verdict *verdict);

#endif
