/* Which launch-level candidates to race next. */
#ifndef TUNER_SEARCH_HEAT_H
#define TUNER_SEARCH_HEAT_H

#include "tuner/analysis/standings.h"
#include "tuner/search/round.h"

/* A few challengers and the default, so that the launches to be compared stay close in time.
 * Empty once nothing more is worth learning. `launches_left` is what the race's budget still allows. */
struct field heat_choose(const struct search *search, const struct standings *standings,
                         double launches_left);

#endif
