/* Simulated ranks share one process, so they can combine values in its memory. As messages, the harness's
 * bookkeeping would cost the simulator far more than most of the calls that it times. */
#ifndef BENCHMARKS_RANKS_MEETING_H
#define BENCHMARKS_RANKS_MEETING_H

#include "benchmarks/ranks/team.h"

#if IS_SIMULATED
/* Every member calls it. The meeting lasts as long as the simulation. */
struct meeting *meeting_create(const struct team *team);
/* As team_combine(), in no simulated time beyond the wait for the last member. */
void meeting_combine(const struct team *team, enum team_operation operation, double *values, size_t count);
#endif

#endif
