/* The race of launch-level settings. Each runs alone, and the better half of each knob's values gets another
 * round. The winner becomes the base, on which the other winners race again. */
#ifndef TUNER_SEARCH_RACE_H
#define TUNER_SEARCH_RACE_H

#include "tuner/judge/confirmation.h"
#include "tuner/search/round.h"

/* Returns the leader so far, as an index among the target's candidates; it holds nothing that is `barred`.
 * Fills `next` with the round that the race wants, if any. */
size_t race_judge(struct search *search, const struct confirmation *confirmation,
                  const struct candidate *barred, struct round *next);

#endif
