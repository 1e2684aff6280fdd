/* Timing the collectives' algorithms under the leader of the race. */
#ifndef TUNER_SEARCH_ALGORITHMS_H
#define TUNER_SEARCH_ALGORITHMS_H

#include "tuner/search/round.h"

/* Fills `next` with the round that is wanted, if any. */
void algorithms_next(struct search *search, size_t leader, struct round *next);
/* Excludes the algorithms that no launch has timed. */
void algorithms_exclude_untried(struct search *search);

#endif
