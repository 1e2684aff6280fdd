/* Finding the values of the thresholds. Each protocol is timed at all sizes. */
#ifndef TUNER_SEARCH_THRESHOLDS_H
#define TUNER_SEARCH_THRESHOLDS_H

#include "tuner/search/round.h"

/* An empty round for the curves. */
struct round thresholds_round(const struct candidate *base);
/* Adds to `next` while a curve is wanted. Once none is, it returns the threshold's best value that stops
 * short of the `spared` sizes, unless the one in force is as good. The caller clears it. */
struct candidate threshold_move(struct search *search, const struct offered_row *threshold,
                                const struct candidate *base, struct size_range spared, struct round *next);
/* Excludes the thresholds for which no value was raced, with the reason. */
void thresholds_exclude_unmoved(struct search *search);
/* The ends of a curve were launched to find a value, so the verdict has nothing to say of them. */
void thresholds_pass_over_ends(const struct search *search, struct verdict *verdict);

#endif
