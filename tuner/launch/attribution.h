/* Whose doing a launch's timings and faults are: an algorithm's, or the candidate's. */
#ifndef TUNER_LAUNCH_ATTRIBUTION_H
#define TUNER_LAUNCH_ATTRIBUTION_H

#include "tuner/launch/bench_launch.h"

/* Blames a crash or a hang on the switched algorithm that was running, so that the others keep their timings.
 * Where the candidate has rules for that collective, it notes the cell. */
void attribute_to_step(struct results *results, const struct candidate *candidate,
                       const struct bench_result *result, struct launch *launch);
/* Credits each collective's cells to the algorithm that `forced` ("allreduce:ring") names for it. */
void attribute_to_forced(struct results *results, const struct strlist *forced,
                         const struct bench_result *result, struct launch *launch);
/* A fault in a cell without an algorithm is the whole launch's. */
void attribute_the_rest(const struct results *results, struct launch *launch);

#endif
