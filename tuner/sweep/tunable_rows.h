/* Which rows of the tunables can act on a surveyed system. */
#ifndef TUNER_SWEEP_TUNABLE_ROWS_H
#define TUNER_SWEEP_TUNABLE_ROWS_H

#include "tuner/launch/bench_runner.h"
#include "tuner/search/space.h"

/* `space` holds the other settings, which may wake a row or vary its variable. The caller frees the obstacle.
 */
struct offered_row tunable_assess(const struct tunable *row, const struct bench_runner *surveyed,
                                  const struct space *space);

#endif
